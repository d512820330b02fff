# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# known_instructions [ARGUMENT...]: how many instructions "known_count ARGUMENT..." executes.
# shellcheck disable=SC2120
known_instructions()
{
	echo $((2500 + 200000 * ($# + 1)))
}
