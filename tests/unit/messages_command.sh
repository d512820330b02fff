# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# "armscope messages" on files that are built here from the manual's description
# of the format, which must therefore stay readable.

. "$TESTS/lib/tap.sh"

words()
{
	local word shift byte

	for word; do
		for shift in {0..56..8}; do
			printf -v byte '\\x%02x' $((word >> shift & 255))
			printf %b "$byte"
		done
	done
}

# chunk TYPE WORD...: of device 0.
chunk()
{
	local first=$(($1 | ($# - 1) * 8 << 32)) sum word

	sum=$((~first))
	for word in "${@:2}"; do
		sum=$(((sum << 7 | sum >> 57 & 127) + word * 0x9e3779b97f4a7c15))
	done
	words $first $sum "${@:2}"
}

# header VERSION
header()
{
	echo ARMSMSG
	words "$1"
}

# message TIME: 64 bytes on ASN 5, from f1.sw2.3 to f1.hw4.0.
message()
{
	chunk 2 0x500200002 "$1" 0x2000100000040 0x100000400010003
}

# The process is called "a", ESC, "[2J", and the accelerator "echo".
sample()
{
	header 1
	chunk 1 0x30657265766572 0 0 0 0 0
	chunk 2 0x500600004 7 0x20000002a 1 0x4a325b1b61 0 0 0 0x6f686365 0 0 0
	message 1000000000
	message 1000001000
	chunk 2 0x200003 1000002000 9 0
	chunk 3
}

test_dump()
{
	assert_eq "$(sample | armscope messages dump -)" "\
0.000000007 revere0 path asn 5 a\x1b[2J[42] -> echo
1.000000000 revere0 message asn 5 f1.sw2.3 -> f1.hw4.0 64 bytes
1.000001000 revere0 message asn 5 f1.sw2.3 -> f1.hw4.0 64 bytes
1.000002000 revere0 lost 9 messages"
}

test_report()
{
	sample >messages.data
	assert_eq "$(armscope messages report | tr -s ' ')" "\
 messages bytes messages/s MB/s ASN path
 2 128 1000000 64.00 5 revere0: a\x1b[2J[42] -> echo
 2 128 total
 9 - lost"
}

test_cut_file_gives_what_it_has()
{
	local status=0

	sample | head -c -70 >short
	armscope messages report short >output 2>errors || status=$?
	assert_eq $status 3
	assert_contains "$(tr -s ' ' <output)" " 1 64 total"
	assert_contains "$(<errors)" "short: truncated at byte"
}

test_unreadable_files_name_the_cause()
{
	: >empty
	echo hello >foreign
	header 2 >newer
	{ header 1 && words 0xfffffff800000002 0; } >huge

	assert_fails "empty: the file is empty" armscope messages report empty
	assert_fails "not a file from 'armscope messages record'" armscope messages dump foreign
	assert_fails "format version 2" armscope messages report newer
	assert_fails "at byte 16 has an impossible size" armscope messages report huge
	assert_fails "messages.data: No such file" armscope messages report
	assert_fails "Is a directory" armscope messages report .
}

test_usage()
{
	assert_contains "$(armscope messages record --help)" "--ring-size"
	assert_fails "unknown action 'recrod'" armscope messages recrod
	assert_fails "a power of two" armscope messages record --ring-size 100 -- true
	assert_fails Usage armscope messages dump one two
}

run_tests
