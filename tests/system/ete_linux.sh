# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# lab: --cpus 2
#
# Linux's own drivers and perf on the lab's CPU units, one host thread for each CPU.

. "$TESTS/lib/tap.sh"
. "$TESTS/lib/perf_trace.sh"

modprobe -a coresight-etm4x coresight-trbe

PROGRAM=$(command -v known_count)

test_linux_finds_every_unit()
{
	assert_eq "$(cd /sys/bus/coresight/devices && echo *)" "ete0 ete1 trbe0 trbe1"
	assert_contains "$(dmesg)" "Activity Monitors Unit (AMU) on CPU0-1"
}

test_count_is_exact_with_every_option()
{
	record -e cs_etm/timestamp,contextid,cycacc,retstack/u known_count
	assert_known_count
	record -e cs_etm/branch_broadcast/u known_count
	assert_known_count
}

# perf cannot read a per-thread recording that spans two CPUs.
test_address_filters()
{
	taskset -p 1 $BASHPID
	record --per-thread -e cs_etm//u --filter "filter straight @ $PROGRAM" known_count
	assert_eq "$(samples 1 ip,sym | cut -d ' ' -f 2 | uniq -c | xargs)" "1766 straight"
	record --per-thread -e cs_etm//u \
		--filter "start page_faults @ $PROGRAM, stop straight @ $PROGRAM" known_count
	assert_eq "$(samples 1 ip | wc -l)" $((324 + 1 + 1766))
}

# Each task's instructions must carry its PID and CPU, and lie within its life.
test_contexts_and_timestamps_match_the_kernels_records()
{
	record -e cs_etm//u -- busybox sh -c 'taskset 1 known_count & taskset 2 known_count; wait'
	samples 5000 pid,cpu,time,ip,sym --ns --show-task-events >decoded
	awk '
		/COMM exec: known_count/ { born[$1] = $3 + 0 }
		/RECORD_EXIT/ { died[$1] = $3 + 0 }
		$5 ~ /^(branches|leaf|table)$/ {
			if (!count[$1]++)
				first[$1] = $3 + 0
			last[$1] = $3 + 0
			on[$1 $2]++
			cpu[$1] = $2
		}
		END {
			for (pid in count)
				print cpu[pid], (count[pid] >= 38 && on[pid cpu[pid]] == count[pid]),
					(born[pid] && born[pid] < last[pid] && first[pid] < last[pid] &&
					 last[pid] < died[pid])
		}' decoded | sort >tasks
	assert_eq "$(xargs <tasks)" "[000] 1 1 [001] 1 1"
}

test_a_cpu_that_was_off_traces_again()
{
	echo 0 >/sys/devices/system/cpu/cpu1/online
	echo 1 >/sys/devices/system/cpu/cpu1/online
	taskset -p 2 $BASHPID
	record -e cs_etm//u known_count
	assert_known_count
}

run_tests
