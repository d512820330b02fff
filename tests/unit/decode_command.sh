# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# armscope ranges and armscope report, on the bundled sample and a tiny snapshot.

. "$TESTS/lib/tap.sh"

SAMPLE=$ROOT/Documentation/sample
OBJCOPY=aarch64-linux-gnu-objcopy

# Keep the user's build-id cache out of it.
export HOME=/nonexistent

# status_of COMMAND...: its output goes to the files out and err.
status_of()
{
	local status=0

	"$@" >out 2>err || status=$?
	echo "$status"
}

# report_json SYMFS FILTER
report_json()
{
	armscope report "$SAMPLE/perf.data" --symfs "$1" --json | jq -c "$2"
}

# Two instructions at 0x1000, the second a branch that is taken twice.
make_snapshot()
{
	mkdir snapshot
	printf '\x1f\x20\x03\xd5\xff\xff\xff\x17' >snapshot/code.bin
	printf '\0\0\0\0\0\0\0\0\0\0\0\x80\x01\0\x04\x82\0\x08\0\0\x30\xdb' >snapshot/trace.bin
	printf '%s\n' '[device_list]' device0=cpu.ini device1=ete.ini '[trace]' \
		metadata=trace.ini >snapshot/snapshot.ini
	printf '%s\n' '[device]' name=cpu '[dump]' file=code.bin address=0x1000 >snapshot/cpu.ini
	printf '%s\n' '[device]' name=ete type=ETE '[regs]' 'TRCTRACEIDR(id:0x10)=0x1a' \
		TRCCONFIGR=1 TRCIDR0=0x2801cea1 TRCIDR2=0x1088 >snapshot/ete.ini
	printf '%s\n' '[trace_buffers]' buffers=b '[b]' name=ETB file=trace.bin \
		format=source_data '[source_buffers]' ete=ETB '[core_trace_sources]' \
		cpu=ete >snapshot/trace.ini
}

SNAPSHOT_RANGES=$'1a 1000 1008\n1a 1000 1008'

test_sample_report()
{
	assert_eq "$(status_of armscope report "$SAMPLE/perf.data" --symfs "$SAMPLE" --top 2)" 0
	assert_eq "$(<err)" ""
	assert_contains "$(grep -m 1 ' workload ' out)" collatz_steps
	assert_contains "$(tail -n 1 out)" "in 6 more"
	assert_eq "$(report_json "$SAMPLE" '[.version, .complete, .losses, .objects[0].name]')" \
		'[1,true,[],"/workload"]'
}

# These functions have no branch that depends on data, so the source gives their counts.
test_sample_counts_follow_from_its_code()
{
	local size

	size=$(aarch64-linux-gnu-nm -S "$SAMPLE/workload" | awk '$4 == "next_random" { print $2 }')
	assert_eq "$(report_json "$SAMPLE" '.functions[] | select(.name == "next_random").instructions')" \
		$((300 * 0x$size / 4))
}

test_ranges_add_up_to_the_report()
{
	local total

	total=$(armscope ranges "$SAMPLE/perf.data" --symfs "$SAMPLE" |
		perl -ane '$n += (hex($F[2]) - hex($F[1])) / 4; END { print $n }')
	assert_eq "$(report_json "$SAMPLE" '[.instructions, ([.functions[].instructions] | add)]')" \
		"[$total,$total]"
}

test_range_across_a_function_boundary_is_split()
{
	local start

	# Shrink the symbol of a function without inner branches to two instructions.
	start=$(aarch64-linux-gnu-nm "$SAMPLE/workload" | awk '$3 == "next_random" { print $1 }')
	cp "$SAMPLE/workload" .
	perl -0777 -pi -e 'BEGIN { $start = pack "Q<", hex shift }
		s/(\x02\0..\Q$start\E).{8}/$1 . pack "Q<", 8/se or die' "$start" workload
	assert_eq "$(report_json . '.functions[] | select(.name == "next_random").instructions')" 600
	assert_eq "$(report_json . '[.instructions, (.functions[] | select(.name == "[unknown]") | true)]')" \
		"[$(report_json "$SAMPLE" .instructions),true]"
}

test_names_are_demangled_and_stay_text()
{
	local hostile=$'a"\\\e[2J\n\xc2\x9b\xe2\x80\xae\xff\xc3\xa9'

	$OBJCOPY --redefine-sym "is_prime=$hostile" --redefine-sym crc32_word=_ZN3crc4wordEjj \
		"$SAMPLE/workload" workload
	armscope report "$SAMPLE/perf.data" --symfs . >table
	assert_contains "$(<table)" 'crc::word(unsigned int, unsigned int)'
	assert_contains "$(<table)" 'a"\\x1b[2J\x0a\xc2\x9b\xe2\x80\xae\xffé'

	armscope report "$SAMPLE/perf.data" --symfs . --json >json
	iconv -f UTF-8 -t UTF-8 json >/dev/null
	assert_eq "$(jq -r '.functions[2].name' json)" "${hostile/$'\xff'/'\xff'}"
}

test_missing_and_wrong_binaries_are_not_guessed()
{
	assert_eq "$(status_of armscope report "$SAMPLE/perf.data" --symfs .)" 0
	assert_contains "$(<out)" "0 instructions"
	assert_contains "$(<err)" "no code for /workload: cannot use ./workload: No such file"
	assert_contains "$(<err)" "--symfs"

	$OBJCOPY --remove-section .note.gnu.build-id "$SAMPLE/workload" workload 2>/dev/null
	assert_eq "$(report_json . '[.instructions, .complete, .losses[0].kind]')" \
		'[0,false,"missing_code"]'
	assert_contains "$(report_json . '.losses[0].what')" "build id is absent"
}

test_symfs_of_symbolic_links()
{
	local whole root

	whole=$(report_json "$SAMPLE" '[.complete, .instructions]')
	mkdir -p farm copy/opt/v1 climbing/opt loop
	ln -s "$SAMPLE/workload" farm
	# A copy of a root has links that hold only inside it.
	cp "$SAMPLE/workload" copy/opt/v1/real
	ln -s /opt/current/real copy/workload
	ln -s ../opt/./v1 copy/opt/current
	cp "$SAMPLE/workload" climbing/opt/real
	ln -s ../../opt/real climbing/workload
	for root in farm copy copy/ climbing; do
		assert_eq "$(report_json "$root" '[.complete, .instructions]')" "$whole" "$root"
	done

	ln -s workload loop/workload
	assert_contains "$(report_json loop '.losses[0].what')" "loop/workload: Too many levels"
}

test_debug_file_behind_a_link_inside_the_symfs()
{
	local id folder

	id=$(aarch64-linux-gnu-readelf -n "$SAMPLE/workload" | sed -n 's/.*Build ID: //p')
	folder=usr/lib/debug/.build-id/${id:0:2}
	mkdir -p "$folder"
	$OBJCOPY --strip-all "$SAMPLE/workload" workload
	$OBJCOPY --only-keep-debug "$SAMPLE/workload" usr/lib/debug/workload.debug
	ln -s /usr/lib/debug/workload.debug "$folder/${id:2}.debug"
	assert_eq "$(report_json . '.functions[0].name')" '"collatz_steps"'
}

test_truncated_file_gives_a_part_and_status_3()
{
	local whole

	whole=$(report_json "$SAMPLE" .instructions)
	head -c 12000 "$SAMPLE/perf.data" >perf.data
	assert_eq "$(status_of armscope report perf.data --symfs "$SAMPLE" --json)" 3
	assert_between "$(jq .instructions out)" 100000 $((whole - 1))
	assert_contains "$(<err)" "truncated (at offset 12000)"
	assert_eq "$(status_of armscope ranges perf.data --symfs "$SAMPLE")" 3
}

test_bad_input_is_named()
{
	touch empty
	mkfifo fifo
	assert_eq "$(status_of armscope report absent)" 1
	assert_fails "absent: No such file" armscope report absent
	assert_fails 'a\x1bb: No such file' armscope report $'a\eb'
	assert_fails "empty: the file is empty" armscope report empty
	assert_fails "neither a perf.data nor" armscope ranges "$SAMPLE/workload"
	assert_fails "neither a snapshot.ini" armscope ranges .
	assert_fails "pipe is not supported" armscope ranges fifo
	assert_fails "empty: not a folder" armscope ranges "$SAMPLE/perf.data" --symfs empty
	assert_fails "only a snapshot" armscope ranges "$SAMPLE/perf.data" --buffer ETB
}

test_usage()
{
	local arguments

	for arguments in "" nonsense report "report a b" "ranges a --json" "report a --top x"; do
		# shellcheck disable=SC2086
		assert_eq "$(status_of armscope $arguments)" 2 "status of '$arguments'"
		[[ -s err && ! -s out ]]
	done
	assert_contains "$(armscope --help)" ranges
	assert_contains "$(armscope report --help)" --json
	assert_contains "$(armscope help report)" --json
	assert_fails "--symfs is empty" armscope report "$SAMPLE/perf.data" --symfs ""
}

test_failed_write_is_an_error()
{
	local command

	for command in ranges report; do
		assert_fails "cannot write the output: No space" \
			bash -c '"$@" >/dev/full' - armscope "$command" "$SAMPLE/perf.data" --symfs "$SAMPLE"
	done
}

# A decode that stopped early cannot know its losses.
test_failed_write_is_the_only_message()
{
	head -c 12000 "$SAMPLE/perf.data" >perf.data
	assert_eq "$(status_of bash -c '"$@" >/dev/full' - armscope ranges perf.data --symfs "$SAMPLE")" 1
	assert_eq "$(<err)" "armscope: cannot write the output: No space left on device"
}

test_snapshot_as_editors_save_it()
{
	make_snapshot
	assert_eq "$(armscope ranges snapshot)" "$SNAPSHOT_RANGES"
	mkdir snapshot/bin
	mv snapshot/code.bin snapshot/bin
	sed -i 's/^file=code/file=bin\\code/; s/=/ = /; s/^/  /; s/$/ \r/; 1s/^/\xef\xbb\xbf/' snapshot/*.ini
	assert_eq "$(armscope ranges snapshot --buffer ETB)" "$SNAPSHOT_RANGES"

	sed -i 's/= \(.*\) \r/= "\1" # why\r/' snapshot/*.ini
	perl -pi -e 's/\n//' snapshot/*.ini
	assert_eq "$(armscope ranges snapshot)" "$SNAPSHOT_RANGES"
}

# The trace is of Non-secure EL0.
test_snapshot_dump_is_seen_only_from_its_space()
{
	make_snapshot
	echo space=EL1N >>snapshot/cpu.ini
	assert_eq "$(armscope ranges snapshot)" "$SNAPSHOT_RANGES"
	sed -i s/EL1N/EL2/ snapshot/cpu.ini
	assert_eq "$(armscope ranges snapshot)" ""
}

test_kernel_addresses_print_in_full()
{
	make_snapshot
	printf '\x85\0\x08\0\0\0\x80\xff\xff\x31\xf7' >>snapshot/trace.bin
	printf '%s\n' '[dump]' file=code.bin address=0xffff800000001000 >>snapshot/cpu.ini
	assert_eq "$(armscope ranges snapshot)" \
		"$SNAPSHOT_RANGES"$'\n1a ffff800000001000 ffff800000001008'
}

test_snapshot_errors_name_the_place()
{
	make_snapshot
	assert_fails "no buffer is named 'X'; it has ETB" armscope ranges snapshot --buffer X
	sed -i 's/0x1000/0x10g0/' snapshot/cpu.ini
	assert_fails "cpu.ini:5: address is '0x10g0'" armscope ranges snapshot
	sed -i 's/name=cpu/name=other/' snapshot/cpu.ini
	assert_fails "trace.ini:10: no device in snapshot.ini is named 'cpu'" armscope ranges snapshot
	sed -i '/TRCIDR0/d' snapshot/ete.ini
	assert_fails "ete.ini: [regs] has no TRCIDR0" armscope ranges snapshot
	sed -i 's/=ETE/=PTM/' snapshot/ete.ini
	assert_fails "no ETE or ETM4 source (it has PTM)" armscope ranges snapshot
	sed -i 's/source_data/dstream_coresight/' snapshot/trace.ini
	assert_fails "'dstream_coresight' is not supported" armscope ranges snapshot
}

run_tests
