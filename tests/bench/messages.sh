#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How fast "armscope messages report" reads a file in the page cache, and in how
# much memory. The size of the messages does not matter to it.

set -euo pipefail

file=$(mktemp)
trap 'rm -f "$file"' EXIT

printf '%10s %9s %18s %15s\n' records sessions 'million a second' 'peak memory, KiB'
for sessions in 1 256; do
	for records in 1000000 10000000; do
		messages-file $records $sessions >"$file"
		read -r microseconds memory < <(best-of 5 armscope messages report "$file")
		printf '%10u %9u %18u %16u\n' $records $sessions $((records / microseconds)) "$memory"
	done
done
