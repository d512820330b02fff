# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# lab: --cpus 1 --icount --set armscope-cpu.trbe-irq-latency=10000
#
# arm_trbe_aux when the buffer wraps, with each interrupt 10,000 instructions late.

. "$TESTS/lib/tap.sh"
. "$TESTS/lib/perf_trace.sh"
. "$TESTS/lib/cpu_drivers.sh"

modprobe arm_trbe_aux

# The reader shares the CPU, and keeps up only if it preempts.
test_the_buffer_wraps_without_loss()
{
	record --realtime 1 --mmap-pages ,64K -e cs_etm//u known_count 1 2 3 4
	assert_eq "$(decoded '.instructions, .complete, .trace_bytes > 2 * 65536' | xargs)" \
		"$(known_instructions 1 2 3 4) true true" "count, completeness and two wraps"
	samples 2500 ip,sym,symoff >decoded
	assert_eq "$(wc -l <decoded)" $(($(known_instructions 1 2 3 4) / 2500)) samples
	assert_contains "$(tail -n 1 decoded)" " _start+0x30"
}

test_a_stopped_reader_gets_a_flagged_gap_and_then_the_rest()
{
	# shellcheck disable=SC2016
	record --realtime 1 --mmap-pages ,64K -e cs_etm//u -- busybox sh -c \
		'kill -STOP $PPID; known_count 1 2 3 4 5; kill -CONT $PPID; exec gzip --version'
	assert_contains "$(perf script -i perf.data --no-itrace 2>&1)" "AUX data lost 1 times"
	assert_between "$(decoded_in known_count)" 0 "$(known_instructions 1)" "before the gap"
	assert_between "$(decoded_in gzip)" 100 100000 "after the gap"
}

test_kernel_trace_wraps_without_a_gap()
{
	record --realtime 1 --mmap-pages ,64K -e cs_etm// known_count 1
	assert_eq "$(gaps)" 0
	assert_between "$(decoded .trace_bytes)" $((2 * 65536)) 10000000
	assert_eq "$(decoded_in known_count)" "$(known_instructions 1)"
}

# Nothing switches this event out, so only the driver's timer can resume it.
test_a_cpu_is_traced_again_once_there_is_room()
{
	# shellcheck disable=SC2016
	record --realtime 1 --mmap-pages ,128K -a -e cs_etm//u -- busybox sh -c \
		'kill -STOP $PPID; gzip </bin/gzip; kill -CONT $PPID; sleep 0.01; known_count'
	assert_eq "$(gaps)" 1
	assert_eq "$(decoded_in known_count)" "$(known_instructions)"
}

run_tests
