# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# lab: host
#
# The PARTID and PMG that the PF's driver sets label all the DMA of each VF.

. "$TESTS/lib/tap.sh"

test_two_vfs_keep_their_labels()
{
	"$ROOT/tools/lab/run" --cpus 1 --set revere.dma-log=dma.log -- '
		modprobe revere && cd /sys/class/revere/revere0 &&
		echo 100 >vf1/partid && echo 5 >vf1/pmg &&
		echo 200 >vf2/partid && echo 6 >vf2/pmg &&
		echo 2 >device/sriov_numvfs &&
		revere-invert -d revere1 -n 50 && revere-invert -d revere2 -n 50'
	assert_eq "$(cut -d ' ' -f 1-3 dma.log | LC_ALL=C sort -u | xargs)" \
		'function=0 partid=0 pmg=0 function=1 partid=100 pmg=5 function=2 partid=200 pmg=6'
}

run_tests
