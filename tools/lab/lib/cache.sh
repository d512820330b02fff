# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Slow steps: their progress, their logs and the cache of their results.

CACHE=${ARMSCOPE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/armscope}
CACHE=$(realpath -m "$CACHE")
CACHE_UNUSED_DAYS=14

say()
{
	echo "lab: $*" >&2
}

die()
{
	say "$@"
	exit 125
}

# digest: a short hash of standard input.
digest()
{
	sha256sum | cut -c 1-12
}

# Print the time so far and ninja's count, if there is one, until killed.
show_progress()
{
	local log=$1 start=$SECONDS interval=30 count sleeper

	[[ -t 2 ]] && interval=1
	trap 'kill "$sleeper" 2>/dev/null; exit' TERM
	while kill -0 $$ 2>/dev/null; do
		sleep "$interval" &
		sleeper=$!
		wait "$sleeper"
		count=$(tail -n 1 "$log" | grep -o '^\[[0-9]*/[0-9]*\]' || true)
		if [[ -t 2 ]]; then
			printf '     %d s %s\e[K\r' $((SECONDS - start)) "$count" >&2
		else
			printf '     %d s %s\n' $((SECONDS - start)) "$count" >&2
		fi
	done
}

# step DESCRIPTION LOG COMMAND...: run COMMAND into LOG, and stop if it fails.
step()
{
	local description=$1 log=$2 progress status

	shift 2
	say "$description"
	: >"$log"
	show_progress "$log" >/dev/null 8>&- 9>&- &
	progress=$!
	# As the condition of an "if", COMMAND would run without errexit.
	set +e
	(
		set -e
		"$@"
	) >"$log" 2>&1 </dev/null
	status=$?
	kill "$progress"
	wait "$progress"
	set -e
	[[ -t 2 ]] && printf '\e[K' >&2
	((status)) || return 0

	if ! grep -E -m 8 -A 3 '^E: |[Ee]rror:|ERROR|FAILED|undefined reference' "$log" >&2; then
		tail -n 15 "$log" >&2
	fi
	die "failed: $description; the log is $log"
}

# cached FOLDER DESCRIPTION FUNCTION: have FUNCTION fill FOLDER, its working
# directory, unless it has done so before. FOLDER is $CACHE/NAME-KEY. What an
# interrupted call left stays in place, for FUNCTION to go on from.
cached()
{
	local folder=$1 description=$2 fill=$3

	if [[ ! -e $folder/.done ]]; then
		mkdir -p "$folder"
		(
			flock -n 9 || { say "waiting for another run: $description" && flock 9; }
			[[ -e $folder/.done ]] && exit
			cd "$folder" || exit
			step "$description" "$folder/log" "$fill"
			touch .done
		) 9>"$folder/.lock"
		remove_unused "${folder%-*}"
	fi
	touch "$folder/.done"
}

# remove_unused PREFIX: drop the results for inputs that nobody has any more.
remove_unused()
{
	find "$1"-???????????? -maxdepth 1 -name .done -mtime "+$CACHE_UNUSED_DAYS" \
		-printf '%h\0' | xargs -0 -r rm -rf
}

# once NAME COMMAND...: a part of a cached step that need not be run again.
once()
{
	local stamp=$PWD/.done-$1

	shift
	[[ -e $stamp ]] && return
	"$@"
	touch "$stamp"
}
