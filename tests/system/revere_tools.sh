# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# perf and "armscope messages record" on Revere, as users and accidents drive them.

. "$TESTS/lib/tap.sh"
. "$TESTS/lib/revere.sh"

test_plain_perf_stat_counts_each_message_once()
{
	revere-invert -n 5
	assert_contains "$(perf stat -e $PF/messages/ revere-invert -n 400 2>&1 | tr -s ' ')" \
		" 800 $PF/messages/"
}

test_every_counter()
{
	perf stat -x ';' -o counts -e "$PF/tx_digest_changes/,$PF/rx_digest_changes/" \
		-e "$PF/stalled_cycles/,$PF/event=0x1/,$PF/messages,asn=2/" \
		revere-check back-pressure $PF

	assert_between "$(count counts $PF/tx_digest_changes/)" 2 32
	assert_between "$(count counts $PF/rx_digest_changes/)" 2 32
	assert_between "$(count counts $PF/stalled_cycles/)" 200000000 60000000000
	assert_eq "$(count counts $PF/event=0x1/)" 1024
	assert_eq "$(count counts $PF/messages,asn=2/)" 0
	assert_contains "$(perf stat -e $PF/event=0x1f/ true 2>&1 || true)" "not supported"
}

test_stall_that_goes_on_is_counted()
{
	start_check stall $PF
	perf stat -x ';' -o counts -e $PF/stalled_cycles/ sleep 0.5
	kill $!
	wait $! || true
	assert_between "$(count counts $PF/stalled_cycles/)" 200000000 60000000000
}

test_small_ring_loses_nothing()
{
	armscope messages record -d $PF --ring-size 64 -- revere-invert -n 30000
	armscope messages report >paths
	assert_eq "$(reported paths 'total$|lost$')" "60000 3840000"
}

# shellcheck disable=SC2016
test_stopped_recorder_gets_counted_loss()
{
	local kept lost

	armscope messages record -d $PF --ring-size 64 -- \
		sh -c 'kill -STOP $PPID; revere-invert -n 10000; kill -CONT $PPID' 2>errors
	armscope messages report >paths
	read -r kept _ < <(reported paths total)
	read -r lost _ < <(reported paths 'lost$')

	assert_between "$lost" 10000 20000
	assert_eq $((kept + lost)) 20000
	assert_contains "$(<errors)" "$lost more were lost"
}

test_killed_recorder_frees_the_traffic()
{
	local recorder

	armscope messages record -d $PF --ring-size 64 &
	recorder=$!
	wait_for test -s messages.data
	assert_fails "another process is tracing" armscope messages record -o other -- true
	kill -STOP $recorder
	revere-invert -n 10000 &
	kill -KILL $recorder
	wait $!
	assert_fails truncated armscope messages report
}

test_recording_without_a_command_ends_on_a_signal()
{
	armscope messages record -d $PF &
	wait_for test -s messages.data
	revere-invert -n 3
	kill -TERM $!
	wait $!
	armscope messages dump | cut -d ' ' -f 2- >records
	assert_eq "$(grep -c "^$PF message asn 1 f0.sw0.0 -> f0.hw0.0 64 bytes" records)" 3
	assert_eq "$(grep -c "^$PF message asn 2 f0.hw0.0 -> f0.sw0.0 64 bytes" records)" 3
}

test_vf_traces_only_while_allowed()
{
	assert_fails "has not allowed this VF" armscope messages record -d $VF -- true
	echo 1 >"$PF_SYSFS/vf1/trace_allowed"
	assert_fails "ended early: the PF has not allowed" armscope messages record -d $VF -- \
		sh -c "echo 0 >$PF_SYSFS/vf1/trace_allowed; revere-invert -d $VF"
}

test_failures_keep_the_old_recording_and_the_status()
{
	local status=0

	echo precious >messages.data
	assert_fails "cannot run absent" armscope messages record -- absent
	assert_fails "no such Revere device" armscope messages record -d revere9 -- true
	assert_fails "not a Revere device" armscope messages record -d /dev/null -- true
	assert_eq "$(<messages.data)" precious

	assert_fails "No space left" armscope messages record -o /dev/full -- revere-invert
	armscope messages record -- sh -c 'exit 42' || status=$?
	assert_eq $status 42
	armscope messages report
}

test_sixteen_vfs()
{
	rmmod armscope_sim
	set_vfs 0
	set_vfs 16
	assert_eq "$(</sys/class/revere/revere16/function)" 16
	revere-invert -d revere16
	assert_eq "$(revere-check exhaust revere16)" \
		"$(<"$PF_SYSFS/vf16/quota_inverter"): this VF has used up its quota"
	set_vfs 0
}

test_machine_without_the_device()
{
	rmmod revere
	echo 1 >"/sys/bus/pci/devices/$PF_ADDRESS/remove"
	dmesg -c >/dev/null
	insmod "$(modinfo -n revere)"
	assert_eq "$(dmesg | wc -l)" 1
	assert_contains "$(dmesg)" "this machine has no Revere device"

	modprobe armscope_sim
	assert_fails "no such Revere device" revere-invert
	rmmod armscope_sim
	modprobe armscope_sim revere_vfs=1
	assert_eq "$(</sys/class/revere/revere1/simulated)" 1
	revere-invert -d revere1
}

load_revere
run_tests
