# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# lab: --kernel stock
# lab: --kernel debug --cpus 1
#
# Sessions, counters and traces on the PF, a VF and the simulated device, and
# their removal while in use.

. "$TESTS/lib/tap.sh"
. "$TESTS/lib/revere.sh"

test_payloads_trace_and_counters_agree()
{
	local device

	echo 1 >"$PF_SYSFS/vf1/trace_allowed"
	perf stat -x ';' -o counts -e "$PF/messages/,$PF/bytes/,$PF/messages,asn=1/" \
		-e "$VF/messages/,$VF/bytes/,$SIM/messages/,$SIM/bytes/" \
		armscope messages record -- sh -ec "
			revere-invert -d $PF -n 3000
			revere-invert -d $PF -n 50 -s 2048 -b 1
			revere-invert -d $VF -n 700 -s 128
			revere-invert -d $SIM -n 500 -b 7"
	echo 0 >"$PF_SYSFS/vf1/trace_allowed"
	armscope messages report >paths

	assert_eq "$(reported paths "$PF: revere-invert.* -> inverter")" \
		$'3000 192000\n50 102400'
	assert_eq "$(reported paths "$PF: inverter -> revere-invert")" $'3000 192000\n50 102400'
	assert_eq "$(reported paths "$VF: ")" $'700 89600\n700 89600'
	assert_eq "$(reported paths "$SIM: ")" $'500 32000\n500 32000'
	assert_eq "$(reported paths 'lost$')" ""
	assert_eq "$(grep simulated paths)" "$SIM is simulated."

	for device in $PF $VF $SIM; do
		assert_eq "$(count counts "$device/messages/") $(count counts "$device/bytes/")" \
			"$(reported paths "$device: " | awk '{ m += $1; b += $2 } END { print m, b }')"
	done
	assert_eq "$(count counts "$PF/messages,asn=1/")" 3050
}

test_sessions()
{
	local device scenario

	for device in $PF $VF $SIM; do
		for scenario in chains back-pressure edge-triggered; do
			revere-check $scenario "$device"
		done
	done
	revere-check bad-calls $PF
}

test_dma_and_tracing_need_privilege()
{
	assert_eq "$(stat -c %a /dev/$PF)" 600
	chmod 666 /dev/$PF
	revere-check unprivileged $PF
	chmod 600 /dev/$PF
}

test_quota_holds_and_dying_frees_all()
{
	local original

	original=$(<"$PF_SYSFS/vf1/quota_amis")
	echo 3 >"$PF_SYSFS/vf1/quota_amis"
	start_check hold $VF
	assert_eq "$(revere-check exhaust $VF)" "1: this VF has used up its quota"
	kill -KILL $!
	wait $! || true
	assert_eq "$(revere-check exhaust $VF)" "3: this VF has used up its quota"
	echo "$original" >"$PF_SYSFS/vf1/quota_amis"
}

# expect_holder DEVICE PID MESSAGE
expect_holder()
{
	wait "$2"
	assert_eq "$(tail -n 1 "$1.out")" "$3"
}

test_function_level_reset_in_use()
{
	local on_pf on_vf

	start_check hold $PF && on_pf=$!
	start_check hold $VF && on_vf=$!
	echo 1 >/sys/class/revere/$VF/device/reset
	expect_holder $VF "$on_vf" "the device failed or was reset"
	kill -0 "$on_pf"

	start_check hold $VF && on_vf=$!
	echo 1 >"$PF_SYSFS/device/reset"
	expect_holder $PF "$on_pf" "the device failed or was reset"
	expect_holder $VF "$on_vf" "the device failed or was reset"
	revere-invert -d $PF -n 10
	revere-invert -d $VF -n 10
}

test_vfs_removed_in_use()
{
	start_check hold $VF
	set_vfs 0
	expect_holder $VF $! "the device has been removed"
	assert_eq "$(find /dev /sys/kernel/debug/revere -name $VF)" ""
	set_vfs 1
	revere-invert -d $VF -n 10
}

test_simulator_unloaded_in_use()
{
	start_check hold $SIM
	rmmod armscope_sim
	expect_holder $SIM $! "the device has been removed"
}

# An event outlives the device, and goes on counting with the next one.
test_unbind_while_mapped_traced_and_counted()
{
	local on_pf on_vf status=0

	start_check hold $VF && on_vf=$!
	perf stat -x ';' -o counts -e $PF/messages/ armscope messages record -d $PF -- sh -ec "
		revere-invert -n 100
		echo $PF_ADDRESS >$DRIVER/unbind
		echo $PF_ADDRESS >$DRIVER/bind
		revere-invert -n 11" 2>errors || status=$?
	expect_holder $VF "$on_vf" "the device has been removed"
	assert_contains "$(<errors)" "the trace of $PF ended early: the device has been removed"
	assert_eq "$(count counts $PF/messages/)" 222

	armscope messages report >paths 2>errors || status=$?
	assert_eq $status 3
	assert_eq "$(reported paths total)" "200 12800"
	assert_contains "$(<errors)" "ended early"

	start_check hold $PF && on_pf=$!
	echo "$PF_ADDRESS" >$DRIVER/unbind
	expect_holder $PF "$on_pf" "the device has been removed"
}

test_unloads_without_a_complaint()
{
	rmmod revere
	assert_eq "$(find /dev /sys/bus/event_source/devices -name 'revere*')" ""
	assert_eq "$(dmesg | grep -c 'revere-sim.*violation' || true)" 0
}

load_revere
run_tests
