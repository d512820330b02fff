# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# The public ETE and ETMv4 traces, which are not part of this repository.

. "$TESTS/lib/tap.sh"

TRACES=$SHARED/traces

test_every_trace_gives_its_expected_ranges()
{
	local expected case count=0

	[[ -d $TRACES ]] || skip "there is no $TRACES"
	for expected in "$TRACES"/*/*/expected-ranges.xz; do
		case=${expected%/*}
		armscope ranges "$case" --buffer "$(<"$case/expected-buffer")" >actual
		xz -dc "$expected" | cmp - actual || fail "$case differs"
		count=$((count + 1))
	done
	assert_between "$count" 25 1000 "cases"
}

test_cc1_has_its_known_count()
{
	[[ -d $TRACES ]] || skip "there is no $TRACES"
	armscope report "$TRACES/etmv4/bugfix-exact-match" --json >json
	assert_eq "$(jq .instructions json)" 7581461
}

# The counts are those of OpenCSD's overflow and missing-memory elements.
test_juno_states_what_is_missing()
{
	[[ -d $TRACES ]] || skip "there is no $TRACES"
	armscope report "$TRACES/etmv4/juno-uname-002" --json >json
	assert_eq "$(jq -c '[.complete, (.losses[] | .kind, .count)]' json)" \
		'[false,"overflow",43,"unmapped_code",15974]'
}

run_tests
