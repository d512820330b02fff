#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Guest instructions that the CPU drivers and their peers add to a context switch
# and to a read, above the same run with as many dummy events.

set -euo pipefail

# cost ACTION PMU CONFIG...: above the perf core's own share.
cost()
{
	local software=1 dummies=() total base

	while ((${#dummies[@]} < $# - 2)); do
		dummies+=(9)
	done
	total=$(perf_cost "$1" "$(<"/sys/bus/event_source/devices/$2/type")" "${@:3}")
	base=$(perf_cost "$1" $software "${dummies[@]}")
	echo $((total - base))
}

# row WORK OURS PEER PEER-NAME
row()
{
	printf '%-36s %6d %6d %5d%%  %s\n' "$1" "$2" "$3" $((100 * $2 / $3)) "$4"
}

measure()
{
	# Cycles, instructions and the two stall events; then perf's timestamp and contextid.
	local pmu_events=(0x11 0x08 0x23 0x24) trace_options=$((1 << 28 | 1 << 14)) action ours peer

	set -e
	shopt -s inherit_errexit
	printf '%-36s %6s %6s %6s  %s\n' "Guest instructions" Ours Peer Share Peer

	modprobe arm_amu_pmu
	for action in switch read; do
		ours=$(cost $action amu 0 1 2 3)
		peer=$(cost $action armv8_pmuv3 "${pmu_events[@]}")
		row "amu: $action a group of 4" "$ours" "$peer" arm_pmuv3
	done

	modprobe arm_trbe_aux
	ours=$(cost trace cs_etm $trace_options)
	rmmod arm_trbe_aux
	modprobe -a coresight-etm4x coresight-trbe
	peer=$(cost trace cs_etm $trace_options)
	row "cs_etm: switch a traced task" "$ours" "$peer" "coresight-etm4x + coresight-trbe"
}

"$ROOT/tools/lab/run" --cpus 1 --icount -- "$(declare -f cost row measure); measure"
