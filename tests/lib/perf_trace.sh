# shellcheck shell=bash disable=SC2119
# SPDX-License-Identifier: GPL-2.0
#
# For suites that record a trace and let perf decode it.

. "$TESTS/lib/known_count.sh"

# record PERF-ARGUMENT...: into perf.data.
record()
{
	perf record --quiet --no-buildid --no-bpf-event -o perf.data "$@" >/dev/null
}

# samples PERIOD FIELDS [PERF-ARGUMENT...]: every PERIOD-th instruction of perf.data.
samples()
{
	perf script -i perf.data --itrace="i$1i" -F "$2" "${@:3}" | awk '{ $1 = $1; print }'
}

# perf is slow in the guest. If a period that divides the known count gives the
# right number of samples, and the last is the exit's SVC, the count is exact.
assert_known_samples()
{
	assert_eq "$(wc -l <"$1")" $(($(known_instructions) / 2500)) samples
	assert_contains "$(tail -n 1 "$1")" " _start+0x30"
}

assert_known_count()
{
	samples 2500 ip,sym,symoff >decoded
	assert_known_samples decoded
}
