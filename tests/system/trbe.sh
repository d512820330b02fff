# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# lab: --cpus 2
#
# arm_trbe_aux under stock perf: each way to record, and what it refuses.

. "$TESTS/lib/tap.sh"
. "$TESTS/lib/perf_trace.sh"
. "$TESTS/lib/cpu_drivers.sh"

assert_exact()
{
	assert_eq "$(decoded_in known_count)" "$1" instructions
}

# assert_refused REASON COMMAND...
assert_refused()
{
	dmesg -c >/dev/null
	! "${@:2}" 2>/dev/null || fail "'${*:2}' succeeded"
	assert_contains "$(dmesg)" "$1"
}

test_loads_by_insmod_and_never_by_itself()
{
	assert_eq "$(modinfo -F depends arm_trbe_aux)$(modinfo -F alias arm_trbe_aux)" ""
	assert_eq "$(log_of insmod "$(modinfo -n arm_trbe_aux)")" "" log
	has_pmu cs_etm
}

test_perf_decodes_the_default_recording()
{
	record -e cs_etm//u known_count
	assert_known_count
}

test_every_option_keeps_the_count()
{
	record -e cs_etm/cycacc,cc_threshold=100,retstack/u known_count
	assert_known_count
	record -e cs_etm/branch_broadcast/u known_count
	assert_exact "$(known_instructions)"
}

test_children_have_their_own_pid_cpu_and_time()
{
	record -e cs_etm//u -- busybox sh -c 'taskset 2 known_count; taskset 1 known_count 1'
	assert_exact $(($(known_instructions) + $(known_instructions 1)))
	assert_eq "$(gaps)" 0 gaps

	# perf sorts by the trace's timestamps, so the second CPU comes first.
	samples 20000 pid,cpu,ip,dso | awk '/known_count/ { print $1, $2 }' | uniq >tasks
	assert_eq "$(cut -d ' ' -f 2 tasks | xargs)" "[001] [000]"
	assert_eq "$(cut -d ' ' -f 1 tasks | sort -u | wc -l)" 2 PIDs
}

test_a_thread_takes_its_buffer_to_other_cpus()
{
	record --per-thread -e cs_etm//u -- taskset 1 taskset 2 known_count
	assert_exact "$(known_instructions)"
	assert_between "$(samples 2500 ip,dso | grep -c known_count)" 81 81 "perf's samples"
}

test_system_wide()
{
	record -a -e cs_etm//u -- taskset 2 known_count
	assert_exact "$(known_instructions)"
}

test_kernel_and_user_space_together()
{
	record --kcore -e cs_etm// known_count
	assert_exact "$(known_instructions)"
	assert_eq "$(decoded '.functions[] | select(.name == "__arm64_sys_getpid") |
		.instructions % 100')" 0 "what is left over from 100 equal system calls"
}

test_a_user_traces_only_their_own_code()
{
	unprivileged perf record -q -N -o perf.data -e cs_etm//u known_count
	chown 0 perf.data
	assert_exact "$(known_instructions)"
	perf report -i perf.data -D | grep -i 'addr=0x' >addresses
	assert_between "$(wc -l <addresses)" 1000 100000 "packets with an address"
	assert_eq "$(grep -ci 'addr=0xffff' addresses)" 0 "kernel addresses"

	assert_fails perf_event_paranoid unprivileged perf record -o k.data -e cs_etm//k true
}

test_what_is_not_supported_is_refused()
{
	assert_refused "snapshot mode" record -S -e cs_etm//u true
	assert_fails "event filter" perf record -o perf.data -e cs_etm//u \
		--filter "filter leaf @ $(command -v known_count)" true
	assert_refused "outside this namespace" \
		unshare -pfm --mount-proc perf record -o perf.data -e cs_etm//u true
}

test_a_task_is_traced_across_hotplug()
{
	local online=/sys/devices/system/cpu/cpu1/online

	record -e cs_etm//u -- busybox sh -c \
		"taskset 2 known_count; echo 0 >$online; echo 1 >$online; taskset 2 known_count"
	assert_exact $((2 * $(known_instructions)))
}

test_a_cpu_that_leaves_a_system_wide_recording_is_a_gap()
{
	record -C 1 -e cs_etm//u -- busybox sh -c "echo 0 >/sys/devices/system/cpu/cpu1/online"
	[[ ! -e $PMUS/cs_etm/cpu1 ]]
	set_online 1 1
	assert_eq "$(gaps)" 1
}

test_coresight_and_this_driver_take_turns()
{
	local ours

	ours=$(cd $PMUS/cs_etm && grep . cpu1/{trcidr/trcidr{0,1,2,8},mgmt/trc{devarch,authstatus}})
	rmmod arm_trbe_aux
	modprobe -a coresight-etm4x coresight-trbe
	assert_eq "$ours" "$(cd $PMUS/cs_etm && cut -d : -f 1 <<<"$ours" | xargs grep .)" "ID registers"
	assert_eq "$(log_of modprobe arm_trbe_aux)" \
		"arm_trbe_aux: CoreSight is loaded and has the PMU name cs_etm; unload it first"
	assert_fails busy modprobe arm_trbe_aux

	rmmod coresight-trbe coresight-etm4x coresight
	modprobe arm_trbe_aux
	record -e cs_etm//u known_count
	assert_exact "$(known_instructions)"
}

run_tests
