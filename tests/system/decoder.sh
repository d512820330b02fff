# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# armscope report on recordings of real programs, as stock perf writes them.
#
# lab: --cpus 2

. "$TESTS/lib/tap.sh"

modprobe arm_trbe_aux

# record PERF_ARGUMENT...: leaves armscope's report in the file json.
record()
{
	perf record -q -o perf.data "$@" >/dev/null
	armscope report perf.data --json >json
}

count_of()
{
	jq --arg name "$1" '[.functions[] | select(.name == $name).instructions] | add // 0' json
}

# A wrong choice of program would show as a loss: missing code, or trace that contradicts it.
test_follows_fork_and_exec_into_the_vdso()
{
	record -e cs_etm//u -- bash -c 'echo a | gzip; exec env date'
	assert_eq "$(jq -c .losses json)" "[]"
	assert_contains "$(jq -r '.objects[].name' json)" /gzip
	assert_contains "$(jq -r '.objects[].name' json)" "[vdso]"

	# Debian strips gzip.
	assert_contains "$(jq -r '.functions[] | select(.object | endswith("/gzip")).name' json)" sub_
	assert_between "$(count_of read@plt)" 4 1000
}

test_finds_the_exec_without_timestamps()
{
	record --per-thread -e cs_etm//u -- env env known_count
	assert_eq "$(jq -c .losses json)" "[]"
	assert_eq "$(jq '.objects[] | select(.name | endswith("/known_count")).instructions' json)" \
		"$(perf record -q -o alone.data -e cs_etm//u known_count &&
			armscope report alone.data --json | jq .instructions)"
}

test_tells_libraries_at_one_address_apart()
{
	record -e cs_etm//u -- swap_library
	assert_eq "$(jq -c .losses json)" "[]"
	assert_between "$(count_of lzma_version_string)" 2 4
	assert_between "$(count_of zlibVersion)" 2 4

	record --per-thread -e cs_etm//u -- swap_library
	assert_contains "$(jq -c .losses json)" "[replaced code]"
	record --per-thread --timestamp -e cs_etm//u -- swap_library
	assert_eq "$(jq -c .losses json)" "[]"
}

test_refuses_pipe_and_compressed_files()
{
	perf record -q -o - -e cs_etm//u known_count >pipe.data
	assert_fails "pipe format" armscope report pipe.data
	perf record -q -z -o compressed.data -e cs_etm//u known_count
	assert_fails "compressed perf.data" armscope report compressed.data
}

test_kernel_from_kcore()
{
	record --kcore --per-thread -e cs_etm// -- known_count
	assert_eq "$(jq -c .losses json)" "[]"
	assert_between "$(count_of el0_svc)" 10 100000
}

run_tests
