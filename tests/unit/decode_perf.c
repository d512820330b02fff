// SPDX-License-Identifier: GPL-2.0
/* Reading perf.data. The programs /a and /b differ in where their first branch is. */
#include <sys/stat.h>

#include "input/perf_file.h"
#include "support/perf_rig.h"

#define BASE		0x10000
#define ENTRY		(BASE + PROGRAM_ENTRY)
#define LIBRARY		0x20000
#define RAN_A		"10100-10104"
#define RAN_B		"10100-10108"
#define TIMED		(ETE_TRCCONFIGR_CID | ETE_TRCCONFIGR_TS)

static const struct armscope_options options = { .symfs = "." };

static void write_programs(void)
{
	struct bytes *a = bytes_new(), *b = bytes_new();

	PUT_CODE(a, B(2), NOP, SVC, B(0));
	PUT_CODE(b, NOP, B(1), SVC, B(0));
	write_program("a", 0xaa, a);
	write_program("b", 0xbb, b);
}

/* Process 100 runs /a. */
static void start(struct recording *recording, u64 trcconfigr)
{
	write_programs();
	recording_start(recording, trcconfigr);
	record_build_id(recording, "/a", 0xaa);
	record_build_id(recording, "/b", 0xbb);
	record_exec(recording);
	record_mmap(recording, "/a", BASE);
}

/* Thread @tid runs up to the first branch at @pc; @time is 0 for no timestamp. */
static struct bytes *run(struct bytes *trace, u32 tid, u64 pc, u64 time)
{
	if (!trace) {
		trace = bytes_new();
		put_sync(trace);
	}
	put_resume(trace, pc, ETE_CONTEXT_AARCH64, tid);
	put_atoms(trace, "E");
	if (time)
		put_timestamp(trace, time);
	return trace;
}

static struct decoded *decode_file(const struct bytes *file)
{
	write_file("perf.data", file);
	return decode_path("perf.data", &options);
}

static struct decoded *check(const struct recording *recording, const char *ranges,
			     const char *losses)
{
	struct decoded *decoded = decode_file(recording_file(recording));

	assert_string_equal(decoded->error.message, "");
	assert_string_equal(decoded->ranges, ranges);
	assert_losses(decoded, losses);
	return decoded;
}

static void test_fork_threads_and_exec(void **state)
{
	struct recording recording = {};

	start(&recording, TIMED);
	record_fork(&recording, 100, 101);
	record_fork(&recording, 200, 200);
	recording.cpu = 1;
	record_trace(&recording, run(NULL, 200, ENTRY, 0), AUX_RAW);
	recording.pid = 200;
	recording.tid = 200;
	record_exec(&recording);
	record_mmap(&recording, "/b", BASE);
	recording.cpu = 0;
	record_trace(&recording, run(run(NULL, 200, ENTRY, recording.time), 101, ENTRY, 0),
		     AUX_RAW);
	record_trace(&recording, run(NULL, 999, ENTRY, 0), AUX_RAW);
	check(&recording, "1:" RAN_A " 0:" RAN_B " " RAN_A, "unmapped_code=1");
}

static void test_reused_pid(void **state)
{
	struct recording recording = {};

	start(&recording, TIMED);
	record_fork(&recording, 200, 200);
	record_trace(&recording, run(NULL, 200, ENTRY, 0), AUX_RAW);
	record_mmap(&recording, "/b", BASE);
	record_fork(&recording, 200, 200);
	record_trace(&recording, run(NULL, 200, ENTRY, 0), AUX_RAW);
	check(&recording, "0:" RAN_A " " RAN_B, "");
}

/* Both programs are at one address, and one AUX record spans the exec. */
static void test_exec_without_timestamps(void **state)
{
	struct recording recording = { .per_thread = true };
	struct bytes *trace = trace_from(ENTRY);

	start(&recording, 0);
	record_exec(&recording);
	record_mmap(&recording, "/b", BASE);

	/* A fault at the entry point comes back there too, but is no exec. */
	put_exception(trace, ENTRY);
	run(trace, 0, ENTRY, 0);
	put_exception(trace, ENTRY + 12);
	record_trace(&recording, run(trace, 0, ENTRY, 0), AUX_RAW);
	check(&recording, "0:" RAN_A " 10108-1010c " RAN_B, "");
}

static void replace_library(struct recording *recording, bool timestamps)
{
	struct bytes *trace;

	start(recording, timestamps ? TIMED : 0);
	record_mmap(recording, "/a", LIBRARY);
	trace = run(NULL, 100, LIBRARY + PROGRAM_ENTRY, timestamps ? recording->time : 0);
	recording->time += 10;
	record_mmap(recording, "/b", LIBRARY);

	/* Another thread did that, so this one never enters the kernel. */
	if (timestamps)
		put_timestamp(trace, recording->time);
	put_address(trace, LIBRARY + PROGRAM_ENTRY);
	put_atoms(trace, "E");
	record_trace(recording, run(trace, 100, ENTRY, 0), AUX_RAW);
}

static void test_replaced_mapping(void **state)
{
	struct recording timed = {}, untimed = { .per_thread = true };

	replace_library(&timed, true);
	check(&timed, "0:20100-20104 20100-20108 " RAN_A, "");
	replace_library(&untimed, false);
	check(&untimed, "0:" RAN_A, "missing_code=2");
}

static void test_build_id_decides(void **state)
{
	struct recording recording = {};
	const struct armscope_loss *loss;
	char path[128] = "";

	start(&recording, TIMED);
	record_trace(&recording, run(NULL, 100, ENTRY, 0), AUX_RAW);
	assert_int_equal(rename("a", "saved") || rename("b", "a"), 0);
	loss = find_loss(check(&recording, "", "missing_code=1"), "missing_code");
	assert_string_equal(loss->object, "/a");
	assert_non_null(strstr(loss->what, "build id is bb00"));

	for (const char * const *part = (const char * const[]){
		     ".debug/", ".build-id/", "aa/", "00000000000000000000000000000000000000/", NULL
	     }; *part; part++)
		assert_int_equal(mkdir(strcat(path, *part), 0700), 0);
	assert_int_equal(rename("saved", strcat(path, "elf")), 0);
	check(&recording, "0:" RAN_A, "");
}

static void test_vdso_is_found_only_by_build_id(void **state)
{
	struct recording recording = {};
	struct decoded *decoded;

	start(&recording, TIMED);
	record_mmap(&recording, "[vdso]", LIBRARY);
	record_trace(&recording, run(NULL, 100, LIBRARY, 0), AUX_RAW);
	decoded = check(&recording, "", "missing_code=1");
	assert_non_null(strstr(find_loss(decoded, "missing_code")->fix, "--no-buildid"));

	record_build_id(&recording, "[vdso]", 0xcc);
	decoded = check(&recording, "", "missing_code=1");
	assert_non_null(strstr(find_loss(decoded, "missing_code")->fix, "--buildid-dir"));
}

static void test_frames_use_announced_ids(void **state)
{
	struct recording recording = { .system_wide = true };
	struct bytes *frames = bytes_new();
	struct bytes *sources[] = { run(NULL, 100, ENTRY, 0), run(NULL, 100, ENTRY + 12, 0) };

	start(&recording, TIMED);
	put_frames(frames, sources, (const u8[]){ 5, 0x10 }, 2);
	record_trace(&recording, frames, 0);
	/* Without an announcement, the IDs are the ones that perf assumed. */
	check(&recording, "0:1010c-10110", "unknown_source=30");

	record_hw_id(&recording, 4, 7);
	recording.cpu = 1;
	record_hw_id(&recording, 5, 7);
	check(&recording, "1:" RAN_A, "unknown_source=30");
	record_hw_id(&recording, 5, 8);
	check(&recording, "", "unknown_source=60");
}

static void test_lost_trace_is_stated(void **state)
{
	struct recording recording = {};
	struct bytes *trace = run(NULL, 100, ENTRY, 0), *lost = bytes_new();

	start(&recording, TIMED);
	record_trace(&recording, trace, AUX_RAW | PERF_AUX_FLAG_COLLISION);
	record_aux(&recording, trace->size, 0, AUX_RAW | PERF_AUX_FLAG_TRUNCATED);
	PUT(lost, 0xf7, 0xf7, ETE_PKT_IGNORE);
	record_aux_copy(&recording, lost);
	record_aux(&recording, 4096, 50, AUX_RAW);
	lost = bytes_new();
	PUT_CODE(lost, 0, 0, 7, 0);
	record(&recording, PERF_RECORD_LOST, 0, lost);
	check(&recording, "0:" RAN_A,
	      "buffer_full=1 buffer_stopped=1 lost_records=7 absent_trace=50 unclaimed_trace=2");
}

/* In snapshot mode, an AUX record gives its end, and only the newest trace is copied. */
static void test_snapshot_mode(void **state)
{
	struct recording recording = { .per_thread = true, .aux_heads = { 1000 } };
	struct bytes *trace = run(NULL, 100, ENTRY, 0);

	start(&recording, 0);
	record_aux(&recording, 900, 900, AUX_RAW | PERF_AUX_FLAG_OVERWRITE);
	record_aux(&recording, 1000 + trace->size, 100 + trace->size,
		   AUX_RAW | PERF_AUX_FLAG_OVERWRITE);
	record_aux_copy(&recording, trace);
	check(&recording, "0:" RAN_A, "absent_trace=1000");
}

static void test_relocated_vmlinux(void **state)
{
	static const char source[] = ".globl _text\n_text: nop\nnop\nb _text\n";
	const u64 address = 0xffff800012340000;
	struct bytes *body = bytes_new(), *trace = bytes_new();
	struct recording recording = {};
	struct decoded *decoded;

	write_file("vmlinux.s", &(struct bytes){ (u8 *)source, strlen(source) });
	assert_int_equal(system("aarch64-linux-gnu-gcc -nostdlib -static -e _text vmlinux.s"), 0);

	start(&recording, TIMED);
	put_number(body, NO_ID, 8);
	put_number(body, address, 8);
	put_number(body, 0x1000, 8);
	put_number(body, address, 8);
	put_bytes(body, "[kernel.kallsyms]_text\0", 24);
	record(&recording, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, body);
	put_sync(trace);
	put_resume(trace, address, ETE_CONTEXT_AARCH64 | 1, 100);
	put_atoms(trace, "E");
	record_trace(&recording, trace, AUX_RAW);
	check(&recording, "", "missing_code=1");

	decoded = decode_path("perf.data", &(struct armscope_options){ .vmlinux = "a.out" });
	assert_string_equal(decoded->ranges, "0:ffff800012340000-ffff80001234000c");
	assert_losses(decoded, "static_kernel=1");
}

/* Quadratic work in any of these would take minutes. */
static void test_very_many_records(void **state)
{
	struct recording recording = {};
	struct decoded *decoded;
	const u32 count = 10000;

	start(&recording, TIMED);
	for (u64 i = 1; i <= count; i++) {
		record_mmap(&recording, "/b", BASE + i * 0x1000);
		record_mmap(&recording, i % 2 ? "/b" : "/a", BASE);
		record_fork(&recording, 200 + i, 200 + i);
		record_trace(&recording, run(run(NULL, 200 + i, ENTRY, 0), 100,
					     ENTRY + i * 0x1000, 0), AUX_RAW);
	}
	decoded = decode_file(recording_file(&recording));
	assert_losses(decoded, "");
	assert_int_equal(decoded->instructions, count / 2 * 3 + count * 2);
}

static struct bytes *two_chunks(size_t *second)
{
	struct recording recording = {};
	struct bytes *file;

	start(&recording, TIMED);
	record_hw_id(&recording, 1, 1);
	record_trace(&recording, run(NULL, 100, ENTRY, recording.time), AUX_RAW);
	*second = recording.data->size;
	record_fork(&recording, 200, 200);
	record_trace(&recording, run(NULL, 100, ENTRY + 12, 0), AUX_RAW);
	file = recording_file(&recording);
	*second += load_le64(file->data + 40);
	return file;
}

static void test_every_truncation(void **state)
{
	size_t second;
	struct bytes *file = two_chunks(&second);
	u64 before = 0;

	for (struct bytes cut = { file->data, 1 }; cut.size < file->size; cut.size++) {
		struct decoded *decoded = decode_file(&cut);
		char offset[32];

		sprintf(offset, "offset %zu,", cut.size);
		if (decoded->input)
			assert_int_equal(find_loss(decoded, "truncated_file")->offset, cut.size);
		else
			assert_non_null(strstr(decoded->error.message, offset));
		assert_true(decoded->instructions >= before);
		before = decoded->instructions;
	}
	assert_int_equal(before, 2);
}

static void test_records_after_damage_are_read(void **state)
{
	size_t second;
	struct bytes *file = two_chunks(&second);
	struct decoded *decoded;

	memset(file->data + second, 0, 16);
	decoded = decode_file(file);
	assert_string_equal(decoded->ranges, "0:" RAN_A " 1010c-10110");
	assert_losses(decoded, "damaged_file=1");
	assert_int_equal(find_loss(decoded, "damaged_file")->offset, second);

	/* As a killed perf leaves it. */
	file = two_chunks(&second);
	file->size = load_le64(file->data + 40) + load_le64(file->data + 48);
	memset(file->data + 48, 0, 8);
	decoded = decode_file(file);
	assert_int_equal(decoded->instructions, 2);
	assert_losses(decoded, "truncated_file=1 lost_build_ids=1");
}

static void assert_refused(size_t offset, u64 value, const char *reason)
{
	size_t second;
	struct bytes *file = two_chunks(&second);
	struct decoded *decoded;

	memcpy(file->data + offset, &value, sizeof(value));
	decoded = decode_file(file);
	assert_null(decoded->input);
	if (!strstr(decoded->error.message, reason))
		fail_msg("no '%s' in: %s", reason, decoded->error.message);
}

static void test_other_forms_are_refused_by_name(void **state)
{
	const size_t info = 104 + sizeof(struct perf_event_attr) + 16 + 56 + 8;

	assert_refused(0, 0x50455246494c4532, "big-endian");
	assert_refused(8, 16, "pipe");
	assert_refused(72, BIT(27), "compressed");
	assert_refused(72, BIT(24), "--threads");
	assert_refused(info, 4, "SPE");
	assert_refused(info + 8, 3, "newer format");
	assert_refused(info + 32, 0x3030303030303030, "ETMv3");
}

static void test_mutated_files(void **state)
{
	int opened = 0;

	for (int i = 0; i < 1200; i++) {
		size_t second;
		struct bytes *file = two_chunks(&second);
		struct decoded *decoded;

		if (i % 4 == 3)
			write_file("a", bytes_mutated(bytes_from_file("a")));
		else
			file = bytes_mutated(file);
		decoded = decode_file(file);
		opened += !!decoded->input;
		assert_true(decoded->input || strstr(decoded->error.message, "perf.data: "));
		rig_release();
	}
	assert_in_range(opened, 600, 1199);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		rig_test(test_fork_threads_and_exec),
		rig_test(test_reused_pid),
		rig_test(test_exec_without_timestamps),
		rig_test(test_replaced_mapping),
		rig_test(test_build_id_decides),
		rig_test(test_vdso_is_found_only_by_build_id),
		rig_test(test_frames_use_announced_ids),
		rig_test(test_lost_trace_is_stated),
		rig_test(test_snapshot_mode),
		rig_test(test_relocated_vmlinux),
		rig_test(test_very_many_records),
		rig_test(test_every_truncation),
		rig_test(test_records_after_damage_are_read),
		rig_test(test_other_forms_are_refused_by_name),
		rig_test(test_mutated_files),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
