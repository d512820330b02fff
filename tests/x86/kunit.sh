# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
#
# On a machine without Arm's hardware, each driver explains itself in one line,
# and still passes its KUnit suites. The output is KTAP, with cases one level down.

set -e

# says_once MODULE TEXT
says_once()
{
	modprobe "$1"
	said=$(dmesg | grep "^$1" | grep -v 'taints kernel' || true)
	if [ "$(echo "$said" | wc -l)" = 1 ] && echo "$said" | grep -q "$1: .*$2"; then
		echo "    ok 1 $1_logs_one_line"
	else
		echo "$said" | sed 's/^/    # /'
		echo "    not ok 1 $1_logs_one_line"
	fi
}

says_once arm_amu_pmu 'no Arm activity monitors'
says_once arm_trbe_aux 'no Arm trace unit'
says_once revere 'no Revere device'

for module in /lib/modules/*/*_kunit.ko; do
	module=$(basename "$module" .ko)
	# That one is about the lab's arm64 CPUs, and is empty here.
	[ "$module" = lab_cpu_kunit ] && continue
	modprobe "$module"
	cat /sys/kernel/debug/kunit/*/results
	rmmod "$module"
done
