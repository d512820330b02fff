# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# TAP output for shell suites, on the host and in the lab's guest. A suite
# defines functions named test_*, and ends with run_tests.

# fail MESSAGE: end this test as failed.
fail()
{
	echo "$*" >&2
	exit 1
}

# skip REASON: end this test as skipped.
skip()
{
	echo "$*" >&2
	exit 77
}

# assert_eq ACTUAL EXPECTED [WHAT]
assert_eq()
{
	[[ $1 == "$2" ]] || fail "${3:-value}: got '$1', expected '$2'"
}

# assert_between ACTUAL LOW HIGH [WHAT]: integers, both ends included.
assert_between()
{
	if [[ ! $1 =~ ^-?[0-9]+$ ]] || (($1 < $2 || $1 > $3)); then
		fail "${4:-value}: got '$1', expected $2 to $3"
	fi
}

# assert_contains TEXT PART
assert_contains()
{
	[[ $1 == *"$2"* ]] || fail "no '$2' in: $1"
}

# assert_fails PART COMMAND...: COMMAND must fail, with PART in its output.
assert_fails()
{
	local part=$1 output

	shift
	if output=$("$@" 2>&1); then
		fail "'$*' succeeded: $output"
	fi
	assert_contains "$output" "$part"
}

# Each test runs in a subshell with errexit and pipefail, in an empty folder,
# in the order of the file. Its output is shown only if it fails.
run_tests()
{
	local tests name scratch status number=0

	set +e
	mapfile -t tests < <(sed -n 's/^test_\([[:alnum:]_]*\)().*/\1/p' "$0")
	echo "1..${#tests[@]}"
	for name in "${tests[@]}"; do
		scratch=$(mktemp -d)
		(
			set -eEuo pipefail
			trap 'echo "line $LINENO: $BASH_COMMAND: status $?" >&2' ERR
			cd "$scratch"
			"test_$name"
		) >"$scratch.log" 2>&1
		status=$?
		number=$((number + 1))
		case $status in
		0) echo "ok $number $name" ;;
		77) echo "ok $number $name # SKIP $(tail -n 1 "$scratch.log")" ;;
		*)
			tail -n 60 "$scratch.log" | sed 's/^/# /'
			echo "not ok $number $name"
			;;
		esac
		rm -rf "$scratch" "$scratch.log"
	done
}
