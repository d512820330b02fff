# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# "armscope messages" on files that are built here from the manual's description
# of the format, which must therefore stay readable.

. "$TESTS/lib/tap.sh"

# query FILTER FILE: from 1.7 on, jq keeps a number's spelling unless it has computed with it.
query()
{
	jq -c "$1"' | walk(if type == "number" then . + 0 else . end)' "$2"
}

words()
{
	local word shift byte

	for word; do
		for shift in {0..56..8}; do
			printf -v byte '\\x%02x' $((word >> shift & 255))
			printf %b "$byte"
		done
	done
}

# chunk TYPE WORD...: of device 0.
chunk()
{
	local first=$(($1 | ($# - 1) * 8 << 32)) sum word

	sum=$((~first))
	for word in "${@:2}"; do
		sum=$(((sum << 7 | sum >> 57 & 127) + word * 0x9e3779b97f4a7c15))
	done
	words $first $sum "${@:2}"
}

# header VERSION
header()
{
	echo ARMSMSG
	words "$1"
}

# message TIME: 64 bytes on ASN 5, from f1.sw2.3 to f1.hw4.0.
message()
{
	chunk 2 0x500200002 "$1" 0x2000100000040 0x100000400010003
}

# The process is called "a", ESC, "[2J", and the accelerator "echo".
sample()
{
	header 1
	chunk 1 0x30657265766572 0 0 0 0 0
	chunk 2 0x500600004 7 0x20000002a 1 0x4a325b1b61 0 0 0 0x6f686365 0 0 0
	message 1000000000
	message 1000001000
	chunk 2 0x200003 1000002000 9 0
	chunk 3
}

test_dump()
{
	assert_eq "$(sample | armscope messages dump -)" "\
0.000000007 revere0 path asn 5 a\x1b[2J[42] -> echo
1.000000000 revere0 message asn 5 f1.sw2.3 -> f1.hw4.0 64 bytes
1.000001000 revere0 message asn 5 f1.sw2.3 -> f1.hw4.0 64 bytes
1.000002000 revere0 lost 9 messages"
}

test_report()
{
	sample >messages.data
	assert_eq "$(armscope messages report | tr -s ' ')" "\
 messages bytes messages/s MB/s stalled ASN path
 2 128 1000000 64.00 - 5 revere0: a\x1b[2J[42] -> echo
 2 128 total
 9 - lost

These records have no latencies or stalls."
}

# timed ASN TIME LATENCY STALL [BODY]: 64 bytes, of which BODY is the first 8.
timed()
{
	local body=(${5:+"$5" 0 0 0})

	chunk 2 $(($1 << 32 | (64 + 8 * ${#body[@]}) << 16 | 2)) "$2" 64 0 \
		0 $(($4 << 32 | $3)) $((${#body[@]} * 2)) 0 "${body[@]}"
}

# Process 42 sends through "echo" on ASNs 1 and 2. Its name is '"', '\', ESC and byte 0xff.
# Process 43, "b", has a loopback on ASN 3. perf's clock is 5 s ahead.
# Paths are described in any order.
timed_sample()
{
	header 1
	chunk 1 0x30657265766572 0 0 0 0 0 0
	chunk 5 7 5000000007
	chunk 2 0x200600004 7 0x10000002a 0x100000001 0x6f686365 0 0 0 0xff1b5c22 0 0 0
	chunk 2 0x300600004 7 0x2b 2 0x62 0 0 0 0x62 0 0 0
	chunk 2 0x100600004 7 0x20000002a 1 0xff1b5c22 0 0 0 0x6f686365 0 0 0
	timed 1 1000 0 900000 0x0807060504030201
	timed 2 1100 100 0
	timed 1 2000 0 600
	timed 3 2100 0 0
	timed 1 2200 0 0
	timed 2 2250 250 0
	timed 2 2300 100 0
	chunk 3
}

test_report_gives_latency_and_bottleneck()
{
	assert_eq "$(timed_sample | armscope messages report - | tr -s ' #')" \
		' messages bytes messages/s MB/s stalled ASN path
 3 192 1666667 106.67 50.0% 1 revere0: "\\x1b\xff[42] -> echo
 3 192 1666667 106.67 0.0% 2 revere0: echo -> "\\x1b\xff[42]
 1 64 - - - 3 revere0: b[43] -> b[43]
 7 448 total

Latency through echo on revere0, in ns:
 min 100 mean 150 p50 100 p90 250 p99 250 p99.9 250 max 250
 64 - 127 2 #
 128 - 255 1 #

Bottleneck: echo on revere0 had no room for messages 50.0% of the time (ASN 1).
 Spread the work over more sessions, or send fewer, larger messages.'
}

test_report_as_json()
{
	timed_sample | armscope messages report --json - >report.json
	assert_eq "$(jq -r '.paths[0].name' report.json)" $'"\\\e\\xff[42] -> echo'
	assert_eq "$(query '[.messages, .bytes, .lost, [.paths[].stalled_percent]]' report.json)" \
		'[7,448,0,[50,0,0]]'
	assert_eq "$(query '.accelerators[] | [.name, .latency_ns.p50, .histogram]' report.json)" \
		'["echo",100,[0,0,0,0,0,0,0,2,1]]'
	assert_eq "$(query '.bottlenecks[] | [.name, .cause, .percent]' report.json)" \
		'["echo","slow_accelerator",50]'
}

# expect_selection "TIME..." OPTION...: all three actions pick the messages of those times.
expect_selection()
{
	local times=$1 count

	shift
	count=$(wc -w <<<"$times")
	assert_eq "$(armscope messages dump "$@" | sed -n 's/^.\.0*\([0-9]*\).* message .*/\1/p' |
		xargs)" "$times" "dump $*"
	assert_eq "$(armscope messages report --json "$@" | jq .messages)" "$count" "report $*"
	[[ $* == *--clock* ]] || set -- --clock raw "$@"
	assert_eq "$(armscope messages timeline "$@" |
		jq '[.traceEvents[] | select(.name == "message")] | length')" "$count" "timeline $*"
}

test_filters()
{
	timed_sample >messages.data
	expect_selection "1000 1100 2000 2100 2200 2250 2300" -d /dev/revere0
	expect_selection "2100" --pid 43
	expect_selection "1000 1100 2000 2200 2250 2300" --accelerator echo
	expect_selection "" --accelerator b
	expect_selection "1100 2250 2300" --asn 2
	expect_selection "2250" --min-latency 101
	expect_selection "2000 2100" --time 0.000002,.0000022
	expect_selection "2250 2300" --clock perf --time 5.00000225,
	expect_selection "1000" --pid 42 --time ,0.0000011
	assert_fails "revere1 was not recorded" armscope messages report -d revere1
	assert_contains "$(armscope messages report --asn 1)" "echo on revere0 or a later hop"
}

test_dump_gives_timing_and_body()
{
	assert_eq "$(timed_sample | armscope messages dump --time ,0.000002 - | tail -n 3)" "\
0.000001000 revere0 message asn 1 f0.sw0.0 -> f0.sw0.0 64 bytes stalled 900000 ns
	0000: 01020304 05060708
0.000001100 revere0 message asn 2 f0.sw0.0 -> f0.sw0.0 64 bytes latency 100 ns"
}

test_peer_does_not_get_the_pid_of_the_sender()
{
	assert_eq "$({
		sample | head -c 80
		chunk 2 0x500600004 7 0x40000002a 1 0x61 0 0 0 0x62 0 0 0
		chunk 3
	} | armscope messages dump -)" "0.000000007 revere0 path asn 5 a[42] -> b"
}

# events NAME FIELDS: of timeline.json.
events()
{
	query "[.traceEvents[] | select(.name == \"$1\") | $2]" timeline.json
}

test_timeline()
{
	timed_sample | armscope messages timeline - >timeline.json
	assert_eq "$(jq -r .otherData.clock timeline.json)" perf
	assert_eq "$(events process_name .args.name)" '["revere0"]'
	assert_eq "$(events thread_name .args.name | jq -r '.[1]')" \
		$'ASN 2: echo -> "\\\e\\xff[42]'
	# The third reply entered before the second left, and their slices must not overlap.
	assert_eq "$(events message 'select(.dur) | [.ts, .dur, .args.latency_ns]')" \
		'[[5000001,0.1,100],[5000002,0.25,250],[5000002.25,0.05,100]]'
	assert_eq "$(events stalled '[.ts, .dur]')" '[[4999101,900],[5000001.4,0.6]]'
}

test_timeline_of_an_old_cut_file_is_whole()
{
	local status=0

	sample | head -c -1 | armscope messages timeline - >timeline.json 2>errors || status=$?
	assert_eq $status 3
	assert_contains "$(<errors)" "perf record -k monotonic_raw"
	assert_eq "$(events message .ts) $(events lost .args.messages)" '[1000000,1000001] [9]'
}

test_memory_does_not_grow_with_the_file()
{
	local action copies=()

	timed 2 5000 100 0 >records
	for _ in {1..14}; do
		cat records records >twice && mv twice records
	done
	for _ in {1..64}; do
		copies+=(records)
	done
	# 80 MB of records, in 48 MB of address space.
	for action in report "dump --asn 1" "timeline --asn 1"; do
		# shellcheck disable=SC2086
		{ timed_sample | head -c -16 && cat "${copies[@]}" && chunk 3; } |
			(ulimit -v 49152 && armscope messages $action -) >"${action%% *}.out"
	done
	assert_contains "$(tr -s ' ' <report.out)" " $((7 + (64 << 14))) "
}

test_cut_file_gives_what_it_has()
{
	local status=0

	sample | head -c -70 >short
	armscope messages report short >output 2>errors || status=$?
	assert_eq $status 3
	assert_contains "$(tr -s ' ' <output)" " 1 64 total"
	assert_contains "$(<errors)" "short: truncated at byte"
}

test_unreadable_files_name_the_cause()
{
	: >empty
	echo hello >foreign
	header 2 >newer
	{ header 1 && words 0xfffffff800000002 0; } >huge

	assert_fails "empty: the file is empty" armscope messages report empty
	assert_fails "not a file from 'armscope messages record'" armscope messages dump foreign
	assert_fails "format version 2" armscope messages report newer
	assert_fails "at byte 16 has an impossible size" armscope messages report huge
	assert_fails "messages.data: No such file" armscope messages report
	assert_fails "Is a directory" armscope messages report .
}

test_usage()
{
	local period

	assert_contains "$(armscope messages record --help)" "--ring-size"
	assert_fails "unknown action 'recrod'" armscope messages recrod
	assert_fails "a power of two" armscope messages record --ring-size 100 -- true
	assert_fails Usage armscope messages dump one two
	assert_fails "exclude each other" armscope messages record --body --external -- true
	assert_fails "from 1 to" armscope messages record --body-size 0 -- true
	assert_fails "from 1 to" armscope messages dump --pid -1
	assert_fails "only once" armscope messages dump --asn 1 --asn 2
	assert_fails "perf or raw" armscope messages dump --clock wall
	assert_fails "only report" armscope messages dump --json
	for period in 1 2,1 1,x '1.2.3,' '99999999999999999999,'; do
		assert_fails START,STOP armscope messages report --time $period
	done
	assert_contains "$(armscope revere --help)" "--interval"
	assert_fails "above 0" armscope revere -i 0
	: >plain
	assert_fails "./plain: not a Revere device" armscope revere ./plain
}

run_tests
