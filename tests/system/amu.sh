# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# lab: --cpus 2 --icount
#
# arm_amu_pmu under stock perf, judged by Linux's driver for QEMU's own PMU.

. "$TESTS/lib/tap.sh"
. "$TESTS/lib/cpu_drivers.sh"

FIXED=amu/cpu_cycles/,amu/const_cycles/,amu/inst_retired/,amu/mem_stall/
REFERENCE=armv8_pmuv3/inst_retired/
mapfile -t WORK < <(echo known_count && seq 100)

# assert_close ACTUAL EXPECTED WHAT: to 0.1%.
assert_close()
{
	assert_between "$1" $(($2 - $2 / 1000)) $(($2 + $2 / 1000)) "$3"
}

test_loads_by_insmod_and_says_nothing()
{
	assert_eq "$(modinfo -F depends arm_amu_pmu)" "" dependencies
	assert_eq "$(log_of insmod "$(modinfo -n arm_amu_pmu)")" "" log
	assert_eq "$(cd $PMUS/amu/events && echo *)" \
		"aux0 aux1 aux3 const_cycles cpu_cycles inst_retired mem_stall"
}

# In the lab an instruction takes a cycle and a nanosecond, and stalls add cycles.
test_a_task_and_its_children_count_as_on_the_pmu()
{
	local instructions

	# QEMU's PMU counts every CPU's instructions, so the other one must go.
	set_online 1 0
	count -e $FIXED,amu/aux1/,$REFERENCE -- busybox sh -c "${WORK[*]}; ${WORK[*]}; true"
	set_online 1 1
	instructions=$(counted $REFERENCE)
	assert_between "$instructions" 40000000 60000000 reference
	assert_close "$(counted amu/inst_retired/)" "$instructions" inst_retired
	assert_close "$(counted amu/const_cycles/)" "$instructions" const_cycles
	assert_between "$(counted amu/mem_stall/)" 1000 "$instructions" mem_stall
	assert_close "$(counted amu/cpu_cycles/)" $((instructions + $(counted amu/mem_stall/))) cycles
	assert_between "$(counted amu/aux1/)" $((instructions / 4)) $((instructions / 2)) branches
}

test_each_cpu_counts_its_own_work()
{
	count -a -A -e "{$FIXED}" -- taskset 2 "${WORK[@]}"
	assert_between "$(counted amu/inst_retired/ 1)" 20000000 25000000 "the busy CPU"
	assert_between "$(counted amu/inst_retired/ 0)" 1 5000000 "the other CPU"
}

test_many_events_are_never_multiplexed()
{
	count -e "$FIXED,$FIXED,{$FIXED},{$REFERENCE,$FIXED}" "${WORK[@]}"
	assert_eq "$(grep -c '^[1-9][0-9]*,.*,100.00,' counts)" 17 "events that ran all the time"
}

test_a_sampling_leader_reads_the_counters()
{
	perf record -q -o perf.data -k mono -c 1000000 -e '{cpu-clock,amu/inst_retired/}:S' "${WORK[@]}"
	perf script -i perf.data -F event,period | awk '/amu/ { print $1 }' | sort -n >periods
	assert_between "$(wc -l <periods)" 19 23 samples
	assert_close "$(sed -n 10p periods)" 1000000 "instructions between samples"
}

test_what_cannot_be_counted_is_refused()
{
	count -e amu/counter=18/,amu/cpu_cycles/u,amu/const_cycles/k,amu/mem_stall/I,amu/aux1/H true
	assert_eq "$(grep -c '^<not supported>' counts)" 4
	assert_between "$(counted amu/aux1/H)" 1000 10000000 "with exclude_guest"
	assert_contains "$(dmesg)" "cannot use counter 18 on CPU 0: it is not implemented"
}

test_counting_needs_privilege()
{
	assert_fails perf_event_paranoid unprivileged perf stat -e amu/inst_retired/ true
}

test_a_task_counts_on_across_hotplug()
{
	local online=/sys/devices/system/cpu/cpu1/online

	count -e amu/inst_retired/,$REFERENCE -- busybox sh -c \
		"taskset 2 ${WORK[*]}; echo 0 >$online; echo 1 >$online; taskset 2 ${WORK[*]}"
	assert_between "$(counted amu/inst_retired/)" $(($(counted $REFERENCE) * 9 / 10)) \
		"$(counted $REFERENCE)" "this task's share of all CPUs' instructions"
}

test_a_cpu_that_comes_after_loading_counts()
{
	rmmod arm_amu_pmu
	set_online 1 0
	modprobe arm_amu_pmu
	set_online 1 1
	count -C 1 -e amu/inst_retired/ -- taskset 2 "${WORK[@]}"
	assert_between "$(counted amu/inst_retired/)" 20000000 25000000
}

run_tests
