# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# perf, "armscope messages" and "armscope revere" on Revere, as users and accidents drive them.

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

test_hangup_under_nohup_is_ignored()
{
	(trap '' HUP && exec armscope messages record -d $PF) &
	wait_for test -s messages.data
	kill -HUP $!
	revere-invert -n 3
	kill -TERM $!
	wait $!
	assert_eq "$(armscope messages report --json | jq .messages)" 6
}

test_bodies_stay_private_and_can_be_cut()
{
	(umask 0 && : >messages.data)
	armscope messages record -d $PF --body-size 8 -- revere-invert -n 2 -b 1
	assert_eq "$(stat -c %a messages.data)" 600
	assert_eq "$(armscope messages dump --asn 2 | grep 0000: | xargs)" \
		"0000: ffffffff ffffffff 0000: ffffffff ea83b580"
}

test_external_sink_or_fall_back()
{
	local output

	output=$(armscope messages record --external -d $PF -d $SIM -- \
		sh -c "revere-invert -d $PF -n 5 && revere-invert -d $SIM -n 7" 2>&1)
	assert_contains "$output" "the records of $PF went to its external sink"
	assert_contains "$output" "$SIM has no external sink"
	armscope messages report >paths
	assert_eq "$(reported paths total)" "14 896"
	assert_contains "$(<paths)" "$PF sent its records to its external sink"
}

# shellcheck disable=SC2016
test_flight_recorder_keeps_the_newest()
{
	local kept lost

	armscope messages record -d $PF --overwrite --ring-size 64 -- sh -c '
		revere-invert -n 10 -s 128
		kill -USR2 $PPID
		until armscope messages dump 2>&1 | grep -q "128 bytes"; do sleep 0.05; done
		revere-invert -n 5000 && revere-invert -n 3 -s 256' 2>errors
	armscope messages report >paths
	read -r kept _ < <(reported paths total)
	read -r lost _ < <(reported paths 'lost$')

	assert_between "$kept" 256 2048
	assert_eq $((kept + lost)) 10026
	assert_contains "$(<errors)" "$lost older ones were overwritten"
	assert_eq "$(armscope messages dump | grep -c '128 bytes')" 20 "saved by the snapshot"
	assert_eq "$(armscope messages dump | tail -n 6 | grep -c '256 bytes')" 6 "the newest"
}

test_report_finds_a_slow_reader_and_an_accelerators_delay()
{
	armscope messages record -d $PF -- revere-check back-pressure $PF
	assert_eq "$(armscope messages report --json | jq -r '.bottlenecks[].cause')" slow_process

	armscope messages record -d $PF -- revere-check chains $PF
	assert_between "$(armscope messages report --json -a delay |
		jq '.accelerators[] | select(.name == "delay") | .latency_ns.min')" 10000 10100
}

# perf_times FILE: of the sender's events, in nanoseconds.
perf_times()
{
	perf script -i "$1" -c revere-invert --ns -F time | tr -d .: | xargs
}

# message_times OPTION...: in nanoseconds.
message_times()
{
	armscope messages timeline "$@" |
		jq '.traceEvents[] | select(.name == "message") | .ts * 1000 | round' | xargs
}

# Two perfs, one on each clock, see the sender start and end.
test_timeline_is_on_the_clock_of_perf()
{
	local record=(perf record -q -B -N --no-bpf-event -e sched:sched_process_exec
		-e syscalls:sys_enter_exit_group)
	local perf raw ours ours_raw error other

	armscope messages record -d $PF -- "${record[@]}" -k monotonic_raw -o raw.data \
		"${record[@]}" revere-invert -n 1
	read -r -a perf < <(perf_times perf.data)
	read -r -a raw < <(perf_times raw.data)
	read -r -a ours < <(message_times)
	read -r -a ours_raw < <(message_times --clock raw)

	assert_between "${ours[0]}" "${perf[0]}" "${perf[1]}"
	assert_between "${ours[1]}" "${ours[0]}" "${perf[1]}"
	# The host may pause the guest between two readings, but hardly at both events.
	error=$((ours[0] - ours_raw[0] - perf[0] + raw[0])) error=${error#-}
	other=$((ours[0] - ours_raw[0] - perf[1] + raw[1])) other=${other#-}
	assert_between $((error < other ? error : other)) 0 1000000 "error of the offset"
}

test_listing_shows_live_rates()
{
	local stalled busy

	start_check stall $PF && stalled=$!
	start_check hold $VF && busy=$!
	armscope revere -i 0.5 --json >listing
	armscope revere -i 0.01 $SIM $PF >text
	kill "$stalled" "$busy"
	wait || true

	assert_eq "$(jq -c '[.device, .function, .simulated, [.sessions[].pid]]' listing | xargs)" \
		"[$PF,0,false,[$stalled]] [$VF,1,false,[$busy,$busy]] [$SIM,0,true,[]]"
	assert_between "$(jq -s '.[0].sessions[0].hops[0].stalled_percent | round' listing)" 70 100
	assert_eq "$(jq -s '.[1].sessions[0].hops[1].messages_per_second + 0' listing)" 0 "idle"
	# It sends at most one message in 20 ms.
	assert_between "$(jq -s '.[1].accelerators[0].messages_per_second | ceil' listing)" 1 55
	assert_eq "$(jq -cs '[.[1].accelerators[].sessions]' listing)" '[2,0,0,0]'
	assert_contains "$(<text)" "$PF: PF at $PF_ADDRESS"
	assert_contains "$(<text)" "revere-check -> revere-check"
	assert_fails "revere9: no such Revere device" armscope revere -i 0.01 $PF revere9
}

test_watching_repeats_the_listing()
{
	{ armscope revere --watch -i 0.01 --json $SIM || true; } | head -n 3 >listing
	assert_eq "$(jq -r .device listing | xargs)" "$SIM $SIM $SIM"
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

# shellcheck disable=SC2119
load_revere
run_tests
