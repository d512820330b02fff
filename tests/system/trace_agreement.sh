# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# lab: host
#
# Two drivers record the same programs, and two decoders read each recording.

. "$TESTS/lib/tap.sh"
. "$TESTS/lib/known_count.sh"

RECORDINGS=$(mktemp -d)
trap 'rm -rf "$RECORDINGS"' EXIT
SYMFS=$("$ROOT/tools/lab/prepare" --print-root)

# In the guest. Without ASLR, the program takes the same path each time.
record_with_both_drivers()
{
	. "$TESTS/lib/perf_trace.sh"
	set -e
	echo 0 >/proc/sys/kernel/randomize_va_space
	seq 100 >numbers
	for driver in linux ours; do
		if [[ $driver == linux ]]; then
			modprobe -a coresight-etm4x coresight-trbe
		else
			rmmod coresight-trbe coresight-etm4x coresight
			modprobe arm_trbe_aux
		fi
		record -e cs_etm//u known_count
		cp perf.data "/mnt/$driver-known.data"
		# The vDSO, which newer C libraries call, reaches the host in the build-id cache.
		perf --buildid-dir /mnt/binaries record --quiet --no-bpf-event -o perf.data \
			-e cs_etm//u gzip --stdout numbers >/dev/null
		cp perf.data "/mnt/$driver-gzip.data"
		perf --buildid-dir /mnt/binaries script -i perf.data --itrace=b -F ip,addr >branches
		cp branches "/mnt/$driver-gzip.perf"
	done
}

# Read "KIND ADDRESS", for a run's start, its last instruction or its end, and
# print each step that does not lead to the next instruction.
jumps()
{
	local kind address from=0

	while read -r kind address; do
		address=$((16#$address))
		case $kind in
		last) from=$address ;;
		end) from=$((address - 4)) ;;
		start) ((address == from + 4)) || printf '%x %x\n' "$from" "$address" ;;
		esac
	done
}

# perf shows a visit to the kernel as a branch to 0 and a branch from 0.
jumps_by_perf()
{
	awk '$1 != "0" { print "last", $1 } $3 != "0" { print "start", $3 }' \
		"$RECORDINGS/$1-gzip.perf" | jumps
}

jumps_by_armscope()
{
	armscope ranges "$RECORDINGS/$1-gzip.data" --buildid-dir "$RECORDINGS/binaries" |
		awk '{ print "start", $2; print "end", $3 }' | jumps
}

test_both_drivers_record()
{
	"$ROOT/tools/lab/run" --cpus 1 --share "$RECORDINGS" -- \
		"$(declare -f record_with_both_drivers); record_with_both_drivers"
}

test_all_four_decodings_have_the_same_branches()
{
	jumps_by_perf linux >expected
	assert_between "$(wc -l <expected)" 10000 1000000 branches
	jumps_by_perf ours | cmp expected -
	jumps_by_armscope linux | cmp expected -
	jumps_by_armscope ours | cmp expected -
}

test_the_known_count_is_exact_from_both()
{
	local driver

	for driver in linux ours; do
		armscope report "$RECORDINGS/$driver-known.data" --symfs "$SYMFS" --json >json
		assert_eq "$(jq .instructions json)" "$(known_instructions)" "$driver"
	done
}

run_tests
