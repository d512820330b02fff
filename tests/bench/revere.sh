#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What Revere's messages and their trace cost in the guest, and what a priority
# gains. messages.sh measures the host's side.

set -euo pipefail

"$ROOT/tools/lab/run" --cpus 1 --icount --append iomem=relaxed -- 'modprobe revere && revere-bench'
