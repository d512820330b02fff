# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# A million messages over four VFs at once, seen three ways.

. "$TESTS/lib/tap.sh"
. "$TESTS/lib/revere.sh"

# The shares differ, so that what is counted for the wrong VF shows.
SHARES=([1]=249000 249500 250500 251000)

test_payloads_trace_and_counters_agree()
{
	local vf hops devices=() events=() senders='' expected=''

	for vf in "${!SHARES[@]}"; do
		echo 1 >"$PF_SYSFS/vf$vf/trace_allowed"
		devices+=(-d "revere$vf")
		events+=(-e "revere$vf/messages/,revere$vf/bytes/,revere$vf/trace_records/")
		senders+="revere-invert -d revere$vf -n ${SHARES[vf]} & "
		expected+="revere$vf $((2 * SHARES[vf])) $((128 * SHARES[vf]))"$'\n'
	done
	perf stat -x ';' -o counts -e $PF/messages/ "${events[@]}" \
		armscope messages record --body "${devices[@]}" -- sh -c "$senders wait" >replies

	assert_eq "$(awk '/came back inverted/ { n += $1 } END { print n }' replies)" 1000000
	assert_eq "$(revere-audit <messages.data)" "${expected%$'\n'}" "the trace's bodies"
	armscope messages report >paths
	for vf in "${!SHARES[@]}"; do
		hops=$((2 * SHARES[vf]))
		assert_eq "$(reported paths "revere$vf: " | uniq -c | xargs)" \
			"2 ${SHARES[vf]} $((64 * SHARES[vf]))" "the report"
		assert_eq "$(count counts "revere$vf/messages/")" $hops
		assert_eq "$(count counts "revere$vf/trace_records/")" $hops
		assert_eq "$(count counts "revere$vf/bytes/")" $((64 * hops))
	done
	assert_eq "$(count counts $PF/messages/)" 0
}

modprobe revere
echo 4 >"$PF_SYSFS/device/sriov_numvfs"
run_tests
