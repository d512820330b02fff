# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# What the build says when it cannot build, and the lab's cache of slow steps.

. "$TESTS/lib/tap.sh"

fake_kernel()
{
	mkdir -p kernel/include/generated
	echo "#define UTS_RELEASE \"$1\"" >kernel/include/generated/utsrelease.h
}

# cached_step BODY: run a cached step whose function is BODY.
cached_step()
{
	ARMSCOPE_CACHE=$PWD/cache bash -c ". '$ROOT/tools/lab/lib/lab.sh'
		fill() { $1; }
		cached \"\$CACHE/thing-000000000000\" 'making a thing' fill"
}

test_old_kernel_builds_the_tools_and_says_why()
{
	local output

	fake_kernel 6.8.0-45-generic
	output=$(make -C "$ROOT" KDIR="$PWD/kernel" 2>&1)
	assert_contains "$output" 'need Linux 6.12 or later'
	assert_contains "$output" 6.8.0-45-generic
	assert_fails 'need Linux 6.12' make -C "$ROOT" modules KDIR="$PWD/kernel"
}

test_missing_headers_are_named()
{
	assert_contains "$(make -C "$ROOT" KDIR="$PWD/absent" 2>&1)" 'has no kernel headers'
}

test_new_kernels_are_accepted()
{
	local release

	for release in 6.12.0 6.12.107+deb13-arm64 6.100.0 7.3.11-rc1; do
		fake_kernel "$release"
		printf 'modules:\n\techo reached Kbuild; false\n' >kernel/Makefile
		assert_fails 'reached Kbuild' \
			make -C "$ROOT" modules KDIR="$PWD/kernel" MODULES="$PWD/modules"
	done
}

test_missing_libraries_are_fetched_without_root()
{
	# A compiler that has the libraries only where it is told to look.
	printf '#!/bin/bash\n[[ $* != *-linih* || $* == *-L* ]] && exec cc "$@"\n' >bare-cc
	chmod +x bare-cc
	if ! make -C "$ROOT" tools BUILD="$PWD/build" CC="$PWD/bare-cc" CFLAGS=-O0 >log 2>&1; then
		grep -q 'Failed to fetch' log && skip "Debian's archive is out of reach"
		fail "$(<log)"
	fi
	assert_contains "$(ldd build/bin/armscope)" "$PWD/build/libraries/"
	build/bin/armscope report "$ROOT/Documentation/sample/perf.data" \
		--symfs "$ROOT/Documentation/sample" | grep collatz_steps
}

test_failed_step_names_its_cause_and_log()
{
	local output

	output=$(cached_step 'echo "error: no disk"; false; touch went-on' 2>&1) && fail "it passed"
	assert_contains "$output" 'error: no disk'
	assert_contains "$output" "failed: making a thing; the log is $PWD/cache/thing-"
	[[ ! -e cache/thing-000000000000/went-on ]]
}

test_interrupted_step_resumes()
{
	local first='once first eval "echo x >>../first"'

	cached_step "$first; kill -KILL \$BASHPID" && fail "it passed"
	cached_step "$first; echo x >>../second"
	cached_step false
	assert_eq "$(cat cache/first cache/second)" $'x\nx' "runs of each part"
}

run_tests
