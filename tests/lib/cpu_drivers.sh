# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# For the suites of arm_amu_pmu and arm_trbe_aux, in the guest.

. "$TESTS/lib/known_count.sh"

PMUS=/sys/bus/event_source/devices

# count PERF-ARGUMENT...: run perf stat, for counted.
count()
{
	perf stat -x , -o counts "$@" >/dev/null
}

# counted EVENT [CPU]: what the last count found.
counted()
{
	grep -F ",$1," counts | sed -n "s/^${2:+CPU$2,}\([^,]*\),.*/\1/p"
}

# decoded FILTER: apply a jq filter to armscope's report on perf.data.
decoded()
{
	armscope report perf.data --json 2>/dev/null | jq -r "$1"
}

# decoded_in PROGRAM: how many of that file's instructions perf.data has.
decoded_in()
{
	decoded "[.objects[] | select(.name | endswith(\"/$1\")).instructions] | add // 0"
}

# How many AUX records of perf.data are flagged as truncated.
gaps()
{
	decoded '[.losses[] | select(.kind == "buffer_full").count] | add // 0'
}

# unprivileged COMMAND...: as a user who may profile only their own user space.
unprivileged()
{
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	chmod 777 .
	HOME=$PWD nsenter -S 1000 -G 1000 "$@"
}

# set_online CPU 0|1
set_online()
{
	echo "$2" >"/sys/devices/system/cpu/cpu$1/online"
}

has_pmu()
{
	[[ -e $PMUS/$1 ]]
}

# log_of COMMAND...: what it adds to the kernel's log, whether it works or not.
log_of()
{
	dmesg -c >/dev/null
	"$@" >/dev/null 2>&1 || true
	dmesg | sed '/taint/d; s/^\[[^]]*\] //'
}
