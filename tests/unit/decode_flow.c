// SPDX-License-Identifier: GPL-2.0
/* Following trace through code, by way of small snapshots. */
#include "decode/stream.h"
#include "support/trace_rig.h"

static const struct unit_registers plain_unit = {
	.trcidr0 = RIG_TRCIDR0, .trcidr2 = RIG_TRCIDR2, .ete = true,
};

static struct bytes *program(void)
{
	struct bytes *code = bytes_new();

	PUT_CODE(code,
		 NOP, CBZ(3),		/* 1000: to 1010 */
		 NOP, B(-3),		/* 1008: to 1000 */
		 BL(4),			/* 1010: to 1020 */
		 BLR,			/* 1014 */
		 SVC, B(-7),		/* 1018: to 1000 */
		 NOP, RET,		/* 1020 */
		 B(0x100));		/* 1028: out of the dump */
	return code;
}

static struct decoded *decode_with(struct unit_registers registers, const struct bytes *trace)
{
	write_snapshot(&registers, program(), trace, false);
	return decode_path(".", NULL);
}

static void check(const struct unit_registers *registers, const struct bytes *trace,
		  const char *ranges, const char *losses)
{
	struct decoded *decoded = decode_with(*registers, trace);

	assert_string_equal(decoded->ranges, ranges);
	assert_losses(decoded, losses);
}

static void test_branches_and_exception(void **state)
{
	struct bytes *trace = trace_from(0x1000);

	put_atoms(trace, "NEEEE");
	put_timestamp(trace, 5);
	put_address(trace, 0x1018);
	put_exception(trace, 0x101c);
	check(&plain_unit, trace,
	      "1:1000-1008 1008-1010 1000-1008 1010-1014 1020-1028 1018-101c", "");
}

static void test_return_stack(void **state)
{
	struct unit_registers registers = plain_unit;
	struct bytes *trace = trace_from(0x1010);

	registers.trcconfigr = ETE_TRCCONFIGR_RS;
	put_atoms(trace, "EEE");
	put_address(trace, 0x1020);
	put_atoms(trace, "E");
	put_exception(trace, 0x101c);
	check(&registers, trace, "1:1010-1014 1020-1028 1014-1018 1020-1028 1018-101c", "");

	/* An address in the trace leaves the stack alone, and Trace Info empties it. */
	trace = trace_from(0x1010);
	put_atoms(trace, "EE");
	put_address(trace, 0x1024);
	put_atoms(trace, "EE");
	put_sync(trace);
	put_address(trace, 0x1024);
	put_atoms(trace, "EE");
	check(&registers, trace, "1:1010-1014 1020-1028 1024-1028 1014-1018 1024-1028",
	      "return_stack=1");
}

/* The same return leads first to A64 code, and then to the same bytes as A32. */
static void test_return_into_another_context(void **state)
{
	struct bytes *code = bytes_new(), *trace = trace_from(0x1000);
	struct unit_registers registers = plain_unit;

	registers.trcconfigr = ETE_TRCCONFIGR_RS;
	PUT_CODE(code, BL(2), B(-1), RET, 0xe12fff1e /* bx lr */);
	put_atoms(trace, "EEEE");
	PUT(trace, ETE_PKT_CONTEXT, 0);
	put_address(trace, 0x100c);
	put_atoms(trace, "EE");
	write_snapshot(&registers, code, trace, false);
	assert_string_equal(decode_path(".", NULL)->ranges,
			    "1:1000-1004 1008-100c 1004-1008 1000-1004 100c-1010 1004-1010");
}

static void test_far_exception_does_not_count_the_code_between(void **state)
{
	struct bytes *code = program(), *trace = trace_from(0x1000);
	struct decoded *decoded;

	while (code->size < 0x40000)
		PUT_CODE(code, NOP);
	put_exception(trace, 0x31000);
	/* Straight code may be as long as that. */
	put_exception(trace, 0x41000 - 4);
	put_address(trace, 0x2000);
	put_exception(trace, 0x31000);
	write_snapshot(&plain_unit, code, trace, false);
	decoded = decode_path(".", NULL);
	assert_string_equal(decoded->ranges, "1:31000-40ffc 2000-31000");
	assert_losses(decoded, "code_mismatch=1");
}

static void test_blank_memory_is_not_taken_for_code(void **state)
{
	struct bytes *code = bytes_new(), *trace = trace_from(0x1000);
	struct decoded *decoded;

	while (code->size < 0x40000)
		PUT_CODE(code, 0);
	PUT_CODE(code, B(0));
	put_atoms(trace, "E");
	write_snapshot(&plain_unit, code, trace, false);
	decoded = decode_path(".", NULL);
	assert_int_equal(decoded->instructions, 0);
	assert_losses(decoded, "missing_code=1");
}

static void test_atoms_without_a_context_are_a_loss(void **state)
{
	struct bytes *trace = bytes_new();

	put_sync(trace);
	put_address(trace, 0x1000);
	put_atoms(trace, "NEE");
	check(&plain_unit, trace, "", "no_context=1");
}

static void test_speculation(void **state)
{
	struct unit_registers registers = plain_unit;
	struct bytes *trace = trace_from(0x1000);

	registers.trcidr8 = 4;
	put_atoms(trace, "NEN");
	PUT(trace, ETE_PKT_CANCEL_F1 | 1, 2, ETE_PKT_COMMIT, 1);
	/* The fifth atom commits the first; the others are never committed. */
	put_atoms(trace, "EEEEE");
	check(&registers, trace, "1:1000-1008 1010-1014", "");

	/* The first two commits are for elements from before the sync point. */
	trace = bytes_new();
	put_number(trace, 0, ETE_ASYNC_SIZE - 1);
	PUT(trace, ETE_ASYNC_END, ETE_PKT_TRACE_INFO, ETE_INFO_HAS_SPEC, 2);
	put_resume(trace, 0x1000, ETE_CONTEXT_AARCH64, 0);
	put_atoms(trace, "NE");
	PUT(trace, ETE_PKT_COMMIT, 3);
	check(&registers, trace, "1:1000-1008", "");

	PUT(trace, ETE_PKT_COMMIT, 2);
	check(&registers, trace, "1:1000-1008 1008-1010", "bad_packet=1 unsynchronized=1");
}

static void test_q_and_source_address(void **state)
{
	struct bytes *trace = trace_from(0x1000);

	/* Two instructions, then 1010; five by an unknown path, then 1000. */
	PUT(trace, ETE_PKT_Q | 5, 0x04, 2, ETE_PKT_Q_COUNT_ONLY, 5, ETE_PKT_ADDRESS_SHORT, 0x00);
	PUT(trace, ETE_PKT_SOURCE_SHORT, 0x03);
	put_atoms(trace, "E");
	check(&plain_unit, trace, "1:1000-1008 1000-1010 1000-1008", "q_element=1");
}

static void test_gaps_are_counted_and_not_guessed_over(void **state)
{
	struct bytes *trace = bytes_new(), *after = trace_from(0x1028);

	put_atoms(trace, "EEE");
	put_bytes(trace, after->data, after->size);
	put_atoms(trace, "EEEN");
	put_address(trace, 0x1008);
	PUT(trace, ETE_PKT_EXTENSION, ETE_EXTENSION_OVERFLOW);
	put_atoms(trace, "EE");
	put_bytes(trace, after->data, after->size);
	put_atoms(trace, "N");
	check(&plain_unit, trace, "1:1028-102c 1028-102c",
	      "overflow=1 unsynchronized=5 unmapped_code=1 code_mismatch=1");
}

static void test_bad_packet_is_named_and_skipped(void **state)
{
	struct bytes *trace = trace_from(0x1000), *after = trace_from(0x1008);
	struct decoded *decoded;

	/* Far enough in to be in a later slice. */
	while (trace->size < 40000)
		PUT(trace, ETE_PKT_IGNORE);
	PUT(trace, 0x9f);
	put_bytes(trace, after->data, after->size);
	put_atoms(trace, "E");
	/* A packet cut off by the end of the buffer is no damage. */
	PUT(trace, ETE_PKT_ADDRESS_64, 0);

	decoded = decode_with(plain_unit, trace);
	assert_string_equal(decoded->ranges, "1:1008-1010");
	assert_losses(decoded, "bad_packet=1");
	assert_int_equal(find_loss(decoded, "bad_packet")->offset, 40000);
}

static void put_random_walk(struct bytes *trace, size_t size)
{
	while (trace->size < size) {
		put_address(trace, 0x1000 + 8 * random_below(2));
		for (u32 i = random_below(random_below(8) ? 6 : 200); i--;) {
			PUT(trace, ETE_PKT_ATOM_F6 + random_below(64));
			if (!random_below(16))
				put_timestamp(trace, i);
			if (!random_below(16))
				PUT(trace, ETE_PKT_CYCLES_F3);
		}
	}
}

/* With the return stack on, atoms are followed one at a time, without the path cache. */
static void test_path_cache_agrees_with_single_steps(void **state)
{
	struct unit_registers registers = plain_unit;
	struct bytes *trace = trace_from(0x1000), *code = bytes_new();
	const char *cached;

	for (int i = 0; i < 64; i++)
		PUT_CODE(code, i % 3 ? NOP : CBZ((int)random_below(64) - i));
	put_random_walk(trace, 3 * MAX_SLICE);
	write_snapshot(&registers, code, trace, false);
	cached = decode_path(".", NULL)->ranges;
	assert_true(strlen(cached) > 100000);

	registers.trcconfigr = ETE_TRCCONFIGR_RS;
	write_snapshot(&registers, code, trace, false);
	assert_true(!strcmp(decode_path(".", NULL)->ranges, cached));
}

/* Wherever a slice ends, the address after a long run must be read whole. */
static void test_long_run_up_to_the_end_of_a_slice(void **state)
{
	for (size_t end = STREAM_SLICE - 10; end <= STREAM_SLICE; end++) {
		struct bytes *trace = trace_from(0x1000);
		struct decoded *decoded;

		for (int i = 0; trace->size < end; i++)
			put_atoms(trace, i % 2 ? "E" : "N");
		put_address(trace, 0x1018);
		put_atoms(trace, "E");
		put_number(trace, 0, 2 * STREAM_MARGIN);
		decoded = decode_with(plain_unit, trace);
		assert_string_equal(strrchr(decoded->ranges, ' '), " 1018-1020");
		assert_losses(decoded, "");
	}
}

static void test_frames_give_each_source_its_own_bytes(void **state)
{
	struct bytes *sources[] = { trace_from(0x1000), trace_from(0x1008), bytes_new() };
	struct bytes *frames = bytes_new();
	struct decoded *decoded;
	char *expected[2];

	for (int i = 0; i < 2; i++) {
		put_random_walk(sources[i], MAX_SLICE + 1000);
		expected[i] = xstrdup(decode_with(plain_unit, sources[i])->ranges);
	}
	expected[1][0] = '2';
	put_number(sources[2], 0, 77);
	PUT(frames, 0xff, 0xff, 0xff, 0x7f);
	put_frames(frames, sources, (const u8[]){ 1, 2, 9 }, 3);

	write_snapshot(&plain_unit, program(), frames, true);
	decoded = decode_path(".", NULL);
	assert_memory_equal(decoded->ranges, expected[0], strlen(expected[0]));
	assert_true(!strcmp(decoded->ranges + strlen(expected[0]) + 1, expected[1]));
	assert_int_equal(find_loss(decoded, "unknown_source")->count, 77);
	free(expected[0]);
	free(expected[1]);
}

static void count(void *total, const struct armscope_range *range, u64 times)
{
	*(u64 *)total += range->instructions * times;
}

static bool note_generation(void *generation, const struct armscope_batch *batch)
{
	*(u64 *)generation = batch->generation;
	return true;
}

/* Every atom enters a new block, and nearly every run makes a new path. */
static void test_counts_stay_exact_when_the_caches_fill(void **state)
{
	const u32 blocks = MAX_BLOCKS / 24 * 24, runs = 600000;
	struct bytes *trace = trace_from(0x1000), *code = bytes_new();
	struct armscope_error error;
	struct armscope_input *input;
	u64 total = 0, generation = 0;

	for (u32 i = 0; i < blocks; i++)
		PUT_CODE(code, CBZ(1));
	for (u32 i = 0; i < blocks / 24; i++)
		PUT(trace, ETE_PKT_ATOM_F6 + 20);
	for (u32 i = 0; i < runs; i++)
		PUT(trace, ETE_PKT_ADDRESS_SHORT, i % 32, 0xf8 | (i >> 5 & 7), 0xf8 | (i >> 8 & 7),
		    0xf8 | (i >> 11 & 7), 0xf8 | (i >> 14 & 7), 0xf8 | (i >> 17 & 7));
	write_snapshot(&plain_unit, code, trace, false);

	input = armscope_open(".", NULL, &error);
	armscope_decode(input, &(struct armscope_sink){ .counted = count, .context = &total });
	armscope_decode(input, &(struct armscope_sink){ note_generation, .context = &generation });
	armscope_close(input);
	assert_int_equal(total, blocks + 15 * runs);
	assert_true(generation > 1);
}

static void test_mutated_trace(void **state)
{
	for (int i = 0; i < 400; i++) {
		struct unit_registers registers = plain_unit;
		struct bytes *trace = trace_from(0x1000), *frames = bytes_new();
		bool framed = i % 4 == 3;

		registers.trcidr8 = i % 3 * 5;
		registers.trcconfigr = (i & 1 ? ETE_TRCCONFIGR_RS : 0) | ETE_TRCCONFIGR_TS;
		for (int j = 0; j < 12; j++) {
			put_random_walk(trace, trace->size + 1);
			PUT(trace, random_below(0xc0), random_below(8), random_below(256));
			put_exception(trace, 0x1000 + random_below(64));
			put_sync(trace);
			put_resume(trace, 0x1000 + random_below(48), random_below(32), 0);
		}
		if (framed)
			put_frames(frames, &trace, (const u8[]){ 1 }, 1);
		write_snapshot(&registers, program(), bytes_mutated(framed ? frames : trace),
			       framed);
		assert_non_null(decode_path(".", NULL)->input);
		rig_release();
	}
}

static void test_mutated_ini_files(void **state)
{
	static const char * const names[] = { "snapshot.ini", "trace.ini", "cpu.ini", "1.ini" };
	int refused = 0;

	for (int i = 0; i < 400; i++) {
		const char *name = names[i % ARRAY_SIZE(names)];
		struct bytes *trace = trace_from(0x1000), *text;
		struct decoded *decoded;

		put_atoms(trace, "NEE");
		write_snapshot(&plain_unit, program(), trace, false);
		text = bytes_from_file(name);
		text->data[random_below(text->size)] = "\n=[]:(;, x9"[random_below(11)];
		write_file(name, i & 4 ? text : bytes_mutated(text));

		decoded = decode_path(".", NULL);
		refused += !decoded->input;
		assert_true(decoded->input || !strncmp(decoded->error.message, "./", 2));
		rig_release();
	}
	assert_in_range(refused, 100, 399);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		rig_test(test_branches_and_exception),
		rig_test(test_return_stack),
		rig_test(test_return_into_another_context),
		rig_test(test_far_exception_does_not_count_the_code_between),
		rig_test(test_blank_memory_is_not_taken_for_code),
		rig_test(test_atoms_without_a_context_are_a_loss),
		rig_test(test_speculation),
		rig_test(test_q_and_source_address),
		rig_test(test_gaps_are_counted_and_not_guessed_over),
		rig_test(test_bad_packet_is_named_and_skipped),
		rig_test(test_path_cache_agrees_with_single_steps),
		rig_test(test_long_run_up_to_the_end_of_a_slice),
		rig_test(test_frames_give_each_source_its_own_bytes),
		rig_test(test_counts_stay_exact_when_the_caches_fill),
		rig_test(test_mutated_trace),
		rig_test(test_mutated_ini_files),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
