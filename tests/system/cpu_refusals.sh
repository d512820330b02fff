# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# lab: --append machine=bare --set armscope-cpu.amu=off --set armscope-cpu.trace=off
# lab: --append machine=withheld --set armscope-cpu.amu-firmware=off --set armscope-cpu.trbe-firmware-owned=on
# lab: --append 'machine=partial kpti=1' --set armscope-cpu.amu-fixed-enabled=7 --set armscope-cpu.amu-aux-hidden=on
#
# Where a CPU driver cannot work, one line in the kernel's log says why.

. "$TESTS/lib/tap.sh"
. "$TESTS/lib/cpu_drivers.sh"

MACHINE=$(sed 's/.*machine=\([a-z]*\).*/\1/' /proc/cmdline)

# assert_declines MODULE PMU LOADS REASON
assert_declines()
{
	local log

	log=$(log_of insmod "$(modinfo -n "$1")")
	assert_eq "$(wc -l <<<"$log")" 1 "lines in '$log'"
	assert_contains "$log" "$1: $4"
	! has_pmu "$2" || fail "there is a PMU $2"
	assert_eq "$(grep -c "^$1 " /proc/modules)" "$3" "loaded"
	((!$3)) || rmmod "$1"
}

test_amu()
{
	case $MACHINE in
	bare) assert_declines arm_amu_pmu amu 1 "these CPUs have no Arm activity monitors" ;;
	withheld) assert_declines arm_amu_pmu amu 1 "firmware keeps all activity monitors off" ;;
	*)
		modprobe arm_amu_pmu
		count -e amu/cpu_cycles/,amu/mem_stall/,amu/counter=16/ true
		assert_between "$(counted amu/cpu_cycles/)" 1 100000000000
		assert_eq "$(counted amu/mem_stall/)" "<not supported>"
		assert_eq "$(counted amu/counter=16/)" "<not supported>"
		assert_contains "$(dmesg)" "counter 3 on CPU 0: firmware left it off"
		assert_contains "$(dmesg)" "counter 16 on CPU 0: firmware hides it"
		;;
	esac
}

test_trace()
{
	case $MACHINE in
	bare) assert_declines arm_trbe_aux cs_etm 1 "these CPUs have no Arm trace unit" ;;
	withheld) assert_declines arm_trbe_aux cs_etm 0 "cannot trace CPU 0-1: a higher exception" ;;
	*) assert_declines arm_trbe_aux cs_etm 0 KPTI ;;
	esac
}

run_tests
