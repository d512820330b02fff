# shellcheck shell=bash disable=SC2016
# SPDX-License-Identifier: GPL-2.0
# lab: host
#
# What the lab's Revere device tells the host: violations, its DMA log and external trace.

. "$TESTS/lib/tap.sh"

# with_vfio COMMAND [OPTION...]
with_vfio()
{
	"$ROOT/tools/lab/run" --icount --cpus 1 "${@:2}" -- \
		". /tests/lib/revere_vfio.sh && bind_revere_to_vfio && $1"
}

test_dma_log_and_external_trace()
{
	local records

	records=$(with_vfio 'revere_vfio vfs && revere_vfio external-trace' \
		--set revere.dma-log=dma.log --set revere.trace-file=trace.bin)
	assert_eq "$(cut -d ' ' -f 1-3 dma.log | LC_ALL=C sort -u | xargs)" \
		'function=0 partid=0 pmg=0 function=1 partid=100 pmg=5 function=16 partid=200 pmg=6'
	assert_eq "$(grep fault dma.log)" 'function=1 partid=100 pmg=5 write 0x800000 8 fault'

	assert_eq "$records" 5 "records counted by the device"
	assert_eq "$(stat -c %s trace.bin)" $((5 * 128)) "size of the trace"
	assert_eq "$(od -A n -t u1 -j $((4 * 128 + 64)) -N 3 trace.bin | xargs)" '4 5 6' "last body"
}

test_a_mistake_fails_the_run()
{
	assert_fails 'function 0: no register to write at 0x8' \
		with_vfio 'revere_vfio write-read-only'
}

run_tests
