# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# lab: host

. "$TESTS/lib/tap.sh"

test_shows_all_three_drivers_and_ends_with_the_hottest_functions()
{
	"$ROOT/tools/lab/demo" >output 2>&1 || fail "$(<output)"
	grep -qE '^ +20000 +revere0/messages/' output
	assert_eq "$(grep -cE '^ +[1-9][0-9]{5,} +amu/' output)" 4 "AMU counts"
	tail -n 12 output | grep -q 'libsqlite3.* sqlite3VdbeExec$'
	assert_eq "$(grep -c incomplete output)" 0 "complaints of the decoder"
}

test_its_recordings_decode_on_the_host()
{
	local command

	cd "$ROOT" || return
	armscope report build/demo/perf.data --symfs build/lab/root --json |
		jq -e '.instructions > 10000000'
	command=(armscope ranges build/demo/perf.data --buildid-dir build/demo/binaries)
	assert_between "$("${command[@]}" | wc -l)" 1000000 20000000 ranges
	assert_eq "$(armscope messages dump build/demo/messages.data | grep -c ' message ')" 20000
}

run_tests
