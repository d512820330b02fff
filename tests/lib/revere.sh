# shellcheck shell=bash disable=SC2034
# SPDX-License-Identifier: GPL-2.0
#
# For the Revere driver's suites in the guest.

PF=revere0 VF=revere1 SIM=revere2
PF_SYSFS=/sys/class/revere/$PF
DRIVER=/sys/bus/pci/drivers/revere

# load_revere [SIM-PARAMETER...]: gives the three devices above, and sets PF_ADDRESS.
load_revere()
{
	modprobe revere
	PF_ADDRESS=$(basename "$(readlink "$PF_SYSFS/device")")
	set_vfs 1
	modprobe armscope_sim revere=1 "$@"
}

set_vfs()
{
	echo "$1" >"/sys/bus/pci/devices/$PF_ADDRESS/sriov_numvfs"
}

# wait_for COMMAND...: until it succeeds.
wait_for()
{
	local deadline=$((SECONDS + 30))

	until "$@"; do
		((SECONDS < deadline)) || fail "timed out waiting for: $*"
		sleep 0.1
	done
}

# start_check SCENARIO DEVICE: sets $! and returns once it is ready. It prints to DEVICE.out.
start_check()
{
	: >"$2.out"
	revere-check "$@" >"$2.out" &
	wait_for grep -q ready "$2.out"
}

# count FILE EVENT: from the output of "perf stat -x ';'".
count()
{
	awk -F ';' -v event="$2" '$3 == event { print $1 }' "$1"
}

# reported FILE PATTERN: "MESSAGES BYTES" of each row of a report's table that matches.
reported()
{
	awk -v pattern="$2" '!NF { exit } $0 ~ pattern { print $1, $2 }' "$1"
}
