# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# lab: --kernel debug --cpus 2
#
# Both CPU drivers under KASAN and lockdep.

. "$TESTS/lib/tap.sh"
. "$TESTS/lib/perf_trace.sh"
. "$TESTS/lib/cpu_drivers.sh"

ONLINE=/sys/devices/system/cpu/cpu1/online

test_load_and_unload()
{
	modprobe -a arm_amu_pmu arm_trbe_aux
	rmmod arm_amu_pmu arm_trbe_aux
	if has_pmu amu || has_pmu cs_etm; then
		fail "a PMU outlived its module"
	fi
	modprobe -a arm_amu_pmu arm_trbe_aux
}

test_count_across_fork_and_hotplug()
{
	count -e '{amu/inst_retired/,amu/aux0/}' -- busybox sh -c \
		"echo 0 >$ONLINE; echo 1 >$ONLINE; ! rmmod arm_amu_pmu && taskset 2 known_count"
	assert_between "$(counted amu/inst_retired/)" "$(known_instructions)" 100000000000
}

test_trace_across_fork_and_hotplug()
{
	record -e cs_etm//u -- busybox sh -c \
		"echo 0 >$ONLINE; echo 1 >$ONLINE; ! rmmod arm_trbe_aux && taskset 2 known_count"
	assert_eq "$(decoded_in known_count)" "$(known_instructions)"
}

test_trace_the_kernel_into_a_full_buffer()
{
	record --synth no --mmap-pages ,16K -e cs_etm// known_count
	assert_between "$(gaps)" 1 100000
	rmmod arm_amu_pmu arm_trbe_aux
}

run_tests
