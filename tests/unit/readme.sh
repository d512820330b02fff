# shellcheck shell=bash disable=SC2016
# SPDX-License-Identifier: GPL-2.0
#
# What the README shows is what a user gets.

. "$TESTS/lib/tap.sh"

test_the_sample_command_prints_what_is_shown()
{
	local command

	command=$(grep -m 1 '^    build/bin/armscope report' "$ROOT/README.md")
	(cd "$ROOT" && eval "$command") >output
	sed -n '/^```$/,/^```$/p' "$ROOT/README.md" | grep -vx '```\|\.\.\.' >shown
	assert_between "$(wc -l <shown)" 3 20 "lines shown"
	assert_eq "$(grep -vxFf output shown)" '' "lines that the command does not print"
}

test_links_lead_to_files()
{
	local link links

	links=$(grep -o '](\([^)]*\))' "$ROOT/README.md" | tr -d ']()')
	for link in $links; do
		[[ -e $ROOT/$link ]] || fail "there is no $link"
	done
}

run_tests
