# shellcheck shell=bash disable=SC2016
# SPDX-License-Identifier: GPL-2.0
# lab: host
#
# The PARTID and PMG that the PF's driver sets, as the model logs them for each DMA.

. "$TESTS/lib/tap.sh"

# labels FUNCTION BYTES: of each DMA of that size, with their numbers.
labels()
{
	awk -v fn="function=$1" -v size="$2" '$1 == fn && $6 == size { print $2, $3, $4, $7 }' \
		dma.log | LC_ALL=C sort | uniq -c | xargs
}

test_each_vf_has_its_own_labels()
{
	local output

	output=$("$ROOT/tools/lab/run" --cpus 1 --set revere.dma-log=dma.log -- '
		set -e
		modprobe revere
		cd /sys/class/revere
		echo 100 >revere0/vf1/partid
		echo 5 >revere0/vf1/pmg
		echo 200 >revere0/vf2/partid
		echo 6 >revere0/vf2/pmg
		echo 2 >revere0/device/sriov_numvfs
		revere-invert -d revere1 -n 10 -s 256 >/dev/null
		revere-invert -d revere2 -n 20 -s 256 >/dev/null
		revere-invert -d revere0 -n 30 -s 256 >/dev/null

		echo 300 >revere0/vf2/partid
		revere-invert -d revere2 -n 40 -s 512 >/dev/null
		(echo 1 >revere1/partid) 2>/dev/null || echo refused
		cat revere1/partid revere1/pmg revere2/partid revere2/pmg')

	assert_eq "$(xargs <<<"$output")" "refused 100 5 300 6"
	assert_eq "$(labels 1 256)" "10 partid=100 pmg=5 read ok 10 partid=100 pmg=5 write ok"
	assert_eq "$(labels 2 256)" "20 partid=200 pmg=6 read ok 20 partid=200 pmg=6 write ok"
	assert_eq "$(labels 2 512)" "40 partid=300 pmg=6 read ok 40 partid=300 pmg=6 write ok"
	# Management rings and index tables carry them too.
	assert_eq "$(cut -d ' ' -f 1-3 dma.log | LC_ALL=C sort -u)" "\
function=0 partid=0 pmg=0
function=1 partid=100 pmg=5
function=2 partid=200 pmg=6
function=2 partid=300 pmg=6"
}

run_tests
