# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# lab: --kernel stock
# lab: --kernel debug --cpus 1
#
# Sessions, counters and traces on the PF, a VF and the simulated device, and
# their removal while in use.

. "$TESTS/lib/tap.sh"
. "$TESTS/lib/revere.sh"

DEBUGFS=/sys/kernel/debug/revere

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
		for scenario in chains back-pressure edge-triggered peers thresholds overwriting \
			buffers; do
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
	chmod 666 /dev/$VF
	revere-check exclusive $VF
	chmod 600 /dev/$VF
}

test_priority_and_external_trace_apply_to_a_live_session()
{
	revere-check live-changes $PF
	assert_contains "$(grep TRACE_EXTERNAL "$DEBUGFS/$PF/registers")" 0x0000000000000001
}

test_tracepoints()
{
	local tracing=/sys/kernel/tracing

	echo 1 >$tracing/events/revere/enable
	revere-invert -d $PF -n 20
	revere-invert -d $VF -n 7
	armscope messages record -d $PF -- revere-invert -d $PF -n 3
	echo 0 >$tracing/events/revere/enable
	assert_eq "$(grep -c "revere_message: $PF .* revere-invert -> inverter" $tracing/trace)" 23
	assert_eq "$(grep -c revere_ $tracing/trace)" 46
	assert_eq "$(cut -d ' ' -f 1 "$DEBUGFS/$PF/rings" | xargs)" "command response exception"

	# A session that is switched off leaves a gap.
	echo >$tracing/trace
	echo 1 >$tracing/events/revere/enable
	revere-check gap $PF
	echo 0 >$tracing/events/revere/enable
	assert_eq "$(grep -o 'revere_lost.*' $tracing/trace)" "revere_lost: $PF asn=1 count=1"

	perf record -a -q -B -N --no-bpf-event -e 'revere:*' -- revere-invert -d $PF -n 50
	assert_eq "$(perf script | grep -c 'inverter -> revere-invert')" 50
}

# put FILE VALUE
put()
{
	echo "$2" >"$1"
}

test_a_vf_reads_its_qos_and_cannot_set_it()
{
	local setting

	for setting in partid pmg priority reserved_credits rate_limit_mbps; do
		put "$PF_SYSFS/vf1/$setting" 7
		assert_fails denied put /sys/class/revere/$VF/$setting 8
		assert_eq "$(</sys/class/revere/$VF/$setting) $(<"$PF_SYSFS/$setting")" "7 0"
		put "$PF_SYSFS/vf1/$setting" 0
	done
	assert_fails range put "$PF_SYSFS/priority" 16
	assert_fails Invalid put "$PF_SYSFS/counter_overflow" maybe
	put "$PF_SYSFS/counter_overflow" report
	assert_eq "$(<"$PF_SYSFS/counter_overflow")" report
}

test_the_pf_counts_a_vf_that_it_monitors()
{
	put "$PF_SYSFS/vf1/monitor" pf
	perf stat -x ';' -o counts -e "$PF/messages/,$PF/link_cycles/,$VF/messages/" \
		revere-invert -d $VF -n 30
	put "$PF_SYSFS/vf1/monitor" vf
	assert_eq "$(count counts "$PF/messages/") $(count counts "$VF/messages/")" \
		"60 <not supported>"
	assert_eq "$(count counts "$PF/link_cycles/")" $((60 * 8))
}

test_debugfs_shows_a_session()
{
	start_check stall $PF
	assert_contains "$(<"$DEBUGFS/$PF/sessions")" "pid=$! flags=0x0 size=64"
	assert_contains "$(<"$DEBUGFS/$PF/rings")" ".tx slots=8 read=8 write=16"
	assert_contains "$(<"$DEBUGFS/$PF/errors")" "timeouts 0"
	kill $!
	wait $! || true
}

test_a_vf_works_under_vfio()
{
	local address

	address=$(basename "$(readlink /sys/class/revere/$VF/device)")
	modprobe -a vfio_iommu_type1 vfio-pci
	put $DRIVER/unbind "$address"
	put "/sys/bus/pci/devices/$address/driver_override" vfio-pci
	put /sys/bus/pci/drivers_probe "$address"
	revere_vfio inverter 3 0 0 "$address"
	revere_vfio dma 3 0 0 "$address"
	set_vfs 0
	set_vfs 1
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
	assert_eq "$(find /dev $DEBUGFS -name $VF)" ""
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

# shellcheck disable=SC2119
load_revere
run_tests
