# shellcheck shell=bash disable=SC2119
# SPDX-License-Identifier: GPL-2.0
# lab: --cpus 1 --icount
#
# Linux's own trace drivers and perf, against QEMU's count of instructions.

. "$TESTS/lib/tap.sh"
. "$TESTS/lib/perf_trace.sh"

modprobe -a coresight-etm4x coresight-trbe

test_qemu_agrees_on_the_known_count()
{
	perf stat -x , -o counted -e instructions:u known_count
	assert_contains "$(<counted)" $'\n'"$(known_instructions),"
}

# The PMU's interrupts arrive in the middle of what would be blocks.
test_count_is_exact_between_interrupts()
{
	record -e cs_etm//u -e cycles/period=1009/u known_count
	samples 2500 event,ip,sym,symoff >all
	assert_between "$(grep -c '^cycles' all)" 100 300 interrupts
	grep '^instructions' all >decoded
	assert_known_samples decoded
}

test_a_real_program_has_as_many_instructions_as_the_pmu_counts()
{
	local counted

	# perf record would add this to the environment, and so to the loader's work.
	export DEBUGINFOD_URLS=
	perf stat -x , -o counted -e instructions:u gzip --version >/dev/null
	counted=$(awk -F , '/instructions/ { print $1 }' counted)
	record -e cs_etm//u gzip --version
	samples 50 ip,dso >decoded
	assert_between $((50 * $(wc -l <decoded))) $((counted - 100)) $((counted + 100))
	grep -q libc.so.6 decoded
}

test_kernel_trace_follows_each_system_call()
{
	record --kcore -e cs_etm//k known_count
	perf script -i perf.data --itrace=be -F ip,sym,addr >calls
	assert_eq "$(grep -c 'invoke_syscall =>.* __arm64_sys_getpid$' calls)" 100
	assert_eq "$(grep -c 'trace error' calls)" 0
	assert_eq "$(grep -c ' 400[0-9a-f]\{3\} ' calls)" 0 "user addresses"
}

# What Linux's driver keeps depends on when perf runs, so perf goes first.
test_a_small_buffer_interrupts_and_goes_on()
{
	record --realtime 1 -e cs_etm//u --mmap-pages ,64K known_count 1 2 3
	perf script -i perf.data --itrace=i10000i -F ip,sym >decoded 2>warnings
	assert_between "$(awk '/arm_trbe/ { print $2 }' /proc/interrupts)" 1 1000 interrupts
	assert_between "$(grep -c branches decoded)" 20 80 samples
}

run_tests
