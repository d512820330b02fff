#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What Revere's messages and their trace cost in the guest, and how fast
# "armscope messages report" reads on the host.

set -euo pipefail

RECORDS=10000000

"$ROOT/tools/lab/run" --cpus 1 --icount --append iomem=relaxed -- 'modprobe revere && revere-bench'

file=$(mktemp)
trap 'rm -f "$file"' EXIT
for paths in 2 512; do
	messages-file $RECORDS $paths >"$file"
	best=
	for _ in 1 2 3; do
		start=${EPOCHREALTIME/[.,]/}
		armscope messages report "$file" >/dev/null
		took=$((${EPOCHREALTIME/[.,]/} - start))
		best=$((took < ${best:-took} ? took : ${best:-took}))
	done
	echo "armscope messages report, $paths paths: $((RECORDS / best)) million records a second"
done
