# shellcheck shell=bash disable=SC2016
# SPDX-License-Identifier: GPL-2.0
# lab: host
#
# The lab itself: every other system test trusts what it reports.

. "$TESTS/lib/tap.sh"

lab()
{
	"$ROOT/tools/lab/run" "$@"
}

test_passes_everything_through()
{
	local status=0

	mkdir 'a, b'
	head -c 300000 /dev/urandom >'a, b/in'
	lab --cpus 3 --share 'a, b' --append 'lab.marker=7' -- '
		cat /mnt/in
		echo "$(nproc) $(id -u) $(uname -m)" >/dev/stderr
		perf record -q true && perf script >/dev/null
		cp /proc/cmdline /mnt/cmdline
		cut -d " " -f 1 /proc/modules >/mnt/modules
		sleep 1000 &
		exit 42' >out 2>err || status=$?
	assert_eq "$status" 42 "exit status"
	cmp out 'a, b/in'
	assert_eq "$(grep -v '^lab: \|^ ' err)" '3 0 aarch64' "standard error"
	assert_contains "$(<'a, b/cmdline')" lab.marker=7
	assert_eq "$(grep -cE 'coresight|revere|arm_|armscope' 'a, b/modules')" 0 "modules loaded"
}

test_icount_repeats_exactly()
{
	local command='perf stat -x, -e instructions,cpu-clock -a gzip -c /bin/bash 2>&1 >/dev/null
		head -c 16 /dev/urandom | md5sum; cat /proc/uptime /proc/interrupts'

	lab --icount -- "$command" >first
	lab --icount -- "$command" >second
	grep -qE '^[1-9][0-9]{6,},,instructions' first
	diff first second
}

test_shell_without_a_command()
{
	local status=0

	mkfifo keys
	lab <keys >screen &
	exec 3>keys
	until grep -q 'lab:~#' screen; do
		kill -0 $!
		sleep 0.2
	done
	echo 'echo $((6 * 7))x; exit 5' >&3
	wait $! || status=$?
	assert_eq "$status" 5 "exit status"
	grep -q 42x screen
}

test_panic_fails_the_run()
{
	assert_fails 'kernel reported a fault' lab --console log -- 'echo c >/proc/sysrq-trigger'
	grep -q 'Kernel panic' log
}

test_warning_fails_the_run()
{
	assert_fails 'kernel reported a fault' lab --console log -- \
		'echo "<4>WARNING: CPU: 0 PID: 1 at test.c:1" >/dev/kmsg'
}

test_hang_fails_the_run()
{
	assert_fails 'the guest hung' lab --console log --timeout 2 -- 'sleep 1000'
}

test_bad_arguments_are_named()
{
	assert_fails "not 'new'" lab --kernel new -- true
	assert_fails "not '0'" lab --cpus=0 -- true
	assert_fails "'absent' is not a folder" lab --share absent -- true
	assert_fails '--append needs a value' lab --append
	assert_fails "a command goes after '--'" lab uname
}

run_tests
