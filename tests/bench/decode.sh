#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The decoder beside OpenCSD's library: on the public trace of cc1, and on lab
# recordings of programs that it was not tuned on. See decode.c.

set -euo pipefail

CC1=$SHARED/traces/etmv4/bugfix-exact-match
RECORDINGS=$ROOT/build/bench/recordings

# Runs in the guest. perf's build-id cache takes the binaries to the host.
record_all()
{
	local record=(perf --buildid-dir /mnt/.debug record -q -m ',64M' -e cs_etm//u)

	modprobe arm_trbe_aux
	"${record[@]}" -o /mnt/sqlite3.data -- sqlite3 :memory: '
		CREATE TABLE t AS WITH RECURSIVE n(i) AS (VALUES(1) UNION ALL SELECT i + 1 FROM n
			WHERE i < 4000) SELECT i, hex(i * 7919 % 10007) AS text FROM n;
		CREATE INDEX by_text ON t(text);
		SELECT count(*) FROM t a JOIN t b ON a.text = b.text'
	"${record[@]}" -o /mnt/jq.data -- \
		jq -n '[range(600) | {key: tostring, value: (. * 7919 % 1009)}] | group_by(.value) | length'
	chmod -R a+rX /mnt
}

echo "CPU time of a cold decode, the least of several; the last column compares with OpenCSD"
if [[ -d $CC1 ]]; then
	decode "cc1 (ETMv4 in frames)" "$CC1"
else
	echo "cc1: skipped, because there is no $CC1"
fi

rm -rf "$RECORDINGS"
mkdir -p "$RECORDINGS"
"$ROOT/tools/lab/run" --cpus 1 --icount --share "$RECORDINGS" -- \
	"set -e; $(declare -f record_all); record_all" >/dev/null
for program in sqlite3 jq; do
	decode "$program (ETE, from the lab)" "$RECORDINGS/$program.data" "$RECORDINGS"
done
