# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Faults that hit a process with its rings mapped, on PCI and in the simulated device:
# it gets an error code, no DMA memory leaks, and the function works again.

. "$TESTS/lib/tap.sh"
. "$TESTS/lib/revere.sh"

KNOBS=/sys/kernel/debug/armscope_sim
SIM_VF=revere3
FAILED='the device failed or was reset'

dma_mappings()
{
	grep -c -E 'dma_vmap_noncontiguous|backend_alloc' /proc/vmallocinfo
}

nothing_leaked()
{
	[[ $(dma_mappings) == "$idle_mappings" ]]
}

# hold DEVICE...: starts a user of each, whose sessions have the AMIs 0 and 1.
hold()
{
	local device

	declare -gA holders=()
	for device; do
		start_check hold "$device"
		holders[$device]=$!
	done
}

# expect_recovery MESSAGE: what each user was told.
expect_recovery()
{
	local device

	for device in "${!holders[@]}"; do
		wait_for grep -qv ready "$device.out"
		wait "${holders[$device]}"
		assert_eq "$(tail -n 1 "$device.out")" "$1" "on $device"
		revere-invert -d "$device" -n 10
	done
	wait_for nothing_leaked
}

test_error_state_of_a_vf()
{
	hold $VF
	echo 2 >"$LAB/function1/error_state"
	expect_recovery "$FAILED"
}

test_error_state_of_the_pf()
{
	hold $PF $VF
	echo 0x1000 >"$LAB/function0/error_state"
	expect_recovery "$FAILED"
}

test_ring_faults()
{
	hold $VF
	echo 0 >"$LAB/function1/tx_ring_fault"
	echo 0x10000 >"$LAB/function1/rx_ring_fault"
	expect_recovery "$FAILED"

	hold $PF
	echo 0 >"$LAB/function0/invalid_vector"
	echo 1 >"$LAB/function0/invalid_vector"
	expect_recovery "$FAILED"
}

# bad_response DEVICE KNOB VALUE: the user that holds sessions hears what the opener does.
bad_response()
{
	local said

	hold "$1"
	echo "$3" >"$LAB/$2"
	said=$(revere-invert -d "$1" -n 1 2>&1) && fail "$2 went unnoticed"
	[[ $said != *"$FAILED" ]] || fail "$2 has no error code of its own"
	expect_recovery "${said##*: }"
}

test_bad_responses()
{
	bad_response $PF function0/no_response 1
	bad_response $PF function0/late_response 30000000
	bad_response $VF function1/wrong_response 99
	bad_response $VF function1/wild_index 1
}

test_refused_command()
{
	echo 1 >"$LAB/function0/status"
	assert_fails "$FAILED" revere-invert -d $PF -n 1
	revere-invert -d $PF -n 10
	wait_for nothing_leaked
}

test_pci_errors()
{
	hold $PF $VF
	echo 1 >"$LAB/pci_error"
	expect_recovery "$FAILED"

	echo 0 >"$LAB/pci_error"
	revere-invert -d $PF -n 10
	revere-invert -d $VF -n 10
}

# The lab has nothing to wake it, so the kernel turns back once all devices are suspended.
test_system_suspend()
{
	echo 0 >/sys/module/suspend/parameters/pm_test_delay
	echo devices >/sys/power/pm_test
	hold $PF $VF
	echo freeze >/sys/power/state
	expect_recovery "$FAILED"
}

test_simulated_device()
{
	hold $SIM_VF
	echo 7 >$KNOBS/revere/function1/error_state
	expect_recovery "$FAILED"

	hold $SIM $SIM_VF
	echo 1 >$KNOBS/revere/function0/reset
	expect_recovery "$FAILED"

	hold $SIM
	echo 1 >$KNOBS/revere/suspend
	assert_fails "$FAILED" revere-invert -d $SIM_VF -n 1
	echo 0 >$KNOBS/revere/suspend
	expect_recovery "$FAILED"

	hold $SIM_VF
	echo 0 >$KNOBS/revere/function1/bind
	echo 1 >$KNOBS/revere/function1/bind
	expect_recovery 'the device has been removed'
}

test_knobs_refuse_what_they_cannot_do()
{
	assert_fails 'out of range' bash -c "echo 4 >$LAB/function0/wild_index"
	assert_fails 'busy' bash -c "echo 1 >$KNOBS/revere/function1/bind"
	echo "$PF_ADDRESS" >$DRIVER/unbind
	assert_fails 'No such device' bash -c "echo 1 >$LAB/function0/error_state"
	rmmod armscope_sim revere
	assert_eq "$(dma_mappings || true)" 0
	assert_eq "$(dmesg | grep -c 'revere-sim.*violation' || true)" 0
}

load_revere revere_vfs=1
LAB=$KNOBS/$PF_ADDRESS
idle_mappings=$(dma_mappings)
run_tests
