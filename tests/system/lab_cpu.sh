# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# lab: --kernel debug --cpus 1 --icount --set armscope-cpu.trbe-irq-latency=200000
#
# The register-level tests of the lab's CPU units again, where time is exact.

. "$TESTS/lib/tap.sh"

test_latency_and_counts_under_icount()
{
	local results

	modprobe lab_cpu_kunit irq_latency=200000
	results=$(cat /sys/kernel/debug/kunit/lab_cpu/results)
	assert_contains "$results" "fail:0 skip:0"
}

run_tests
