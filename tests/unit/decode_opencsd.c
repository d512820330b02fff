// SPDX-License-Identifier: GPL-2.0
/* OpenCSD judges the instruction classifier: both decoders follow random atoms in random code. */
#include <sanitizer/lsan_interface.h>

#include "decode/insn.h"
#include "input/snapshot.h"
#include "lib/opencsd.h"
#include "support/trace_rig.h"

#define CODE_SIZE	(256 * 1024)
#define NR_RUNS		20000

/* Opcodes with these bits, and the others random. */
struct pattern {
	u32 mask;
	u32 value;
};

static const struct pattern a64[] = {
	{ 0x1c000000, 0x08000000 }, { 0x0e000000, 0x0a000000 }, { 0xffe00000, 0xd5000000 },
	{ 0x7ffff000, 0x14000000 }, { 0x7ffff000, 0x17fff000 }, { 0xfffe0000, 0x54000000 },
	{ 0x7efe0000, 0x34fe0000 }, { 0x7e000000, 0x36000000 }, { 0xff9ffc1f, 0xd61f0000 },
	{ 0xffdff800, 0xd71f0800 }, { 0xfffffbff, 0xd65f0bff }, { 0xffffffff, 0xd69f03e0 },
	{ 0xfffff01f, 0xd503301f }, { 0xffffff1f, 0xd503201f }, { 0xffffffc0, 0xd5031000 },
	{ 0xffffffe0, 0xd5233060 },
};

static const struct pattern a32[] = {
	{ 0x0000f000, 0x00000000 }, { 0x0efff000, 0x0a000000 }, { 0x0efff000, 0x0afff000 },
	{ 0xfefff000, 0xfa000000 }, { 0xffffffd0, 0xe12fff10 }, { 0x8e000000, 0x08000000 },
	{ 0x8d00f010, 0x0000f000 }, { 0x8d80f010, 0x0180f000 }, { 0x8c00f000, 0x0400f000 },
	{ 0xffffff80, 0xf57ff000 }, { 0xfffffff8, 0xe320f000 }, { 0xfe50ffff, 0xf8100a00 },
};

/* The first halfword is in the upper half. BLX would lead to unpredictable A32 opcodes. */
static const struct pattern t32[] = {
	{ 0x80008000, 0x00000000 }, { 0xf000f000, 0xd000b000 }, { 0xf800ff07, 0xe0004700 },
	{ 0xfc00ff0f, 0x4400bf00 }, { 0xfff0c000, 0xf0008000 }, { 0xfff09000, 0xf0009000 },
	{ 0xfff0b800, 0xf7f0b800 }, { 0xfff0ffe0, 0xe8d0f000 }, { 0xfe400000, 0xe8000000 },
	{ 0xff700000, 0xf8500000 }, { 0xffffff80, 0xf3bf8f00 }, { 0xfffffff8, 0xf3af8000 },
	{ 0xffffff00, 0xf3de8f00 },
};

/* OpenCSD never frees what it wraps a sink in. */
const char *__lsan_default_suppressions(void)
{
	return "leak:ocsd_dt_set_gen_elem_outfn";
}

static ocsd_datapath_resp_t print_range(const void *text, ocsd_trc_index_t index, u8 id,
					const ocsd_generic_trace_elem *element)
{
	if (element->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE)
		fprintf((FILE *)text, "%s%llx-%llx", ftell((FILE *)text) ? " " : "1:",
			(u64)element->st_addr, (u64)element->en_addr);
	return OCSD_RESP_CONT;
}

static char *decode_with_opencsd(struct armscope_input *input)
{
	const struct snapshot *snapshot = container_of(input, struct snapshot, input);
	dcd_tree_handle_t tree = opencsd_new(false);
	size_t size;
	char *ranges;
	FILE *text = open_memstream(&ranges, &size);

	opencsd_add_unit(tree, &snapshot->sources[1]->config.registers, 1);
	opencsd_connect(tree, snapshot->sources[1]->memory.spaces[0], print_range, text);
	opencsd_decode(tree, snapshot->buffer.data, snapshot->buffer.size);
	ocsd_destroy_dcd_tree(tree);
	fclose(text);
	return ranges;
}

static void compare(enum armscope_isa isa, const struct pattern *patterns, size_t count)
{
	const struct unit_registers registers = {
		.trcidr0 = RIG_TRCIDR0, .trcidr2 = RIG_TRCIDR2, .ete = true,
	};
	struct bytes *code = bytes_new(), *trace = bytes_new();
	struct decoded *ours;
	size_t same = 0;
	char *theirs;

	while (code->size < CODE_SIZE) {
		const struct pattern *pattern = &patterns[random_below(count)];
		u32 opcode = ((u32)mrand48() & ~pattern->mask) | pattern->value;

		PUT_CODE(code, isa == ARMSCOPE_T32 ? opcode << 16 | opcode >> 16 : opcode);
	}
	put_sync(trace);
	put_resume(trace, CODE_BASE, isa == ARMSCOPE_A64 ? ETE_CONTEXT_AARCH64 : 0, 0);
	for (int i = 0; i < NR_RUNS; i++) {
		put_address(trace, (CODE_BASE + 4 * random_below(CODE_SIZE / 8) + CODE_SIZE / 4) |
			    (isa == ARMSCOPE_T32));
		put_atoms(trace, random_below(2) ? "NEN" : "EN");
	}
	write_snapshot(&registers, code, trace, false);

	ours = decode_path(".", NULL);
	theirs = decode_with_opencsd(ours->input);
	while (theirs[same] && theirs[same] == ours->ranges[same])
		same++;
	if (theirs[same] != ours->ranges[same])
		fail_msg("OpenCSD has %.60s, armscope %.60s", theirs + same - min_u64(same, 40),
			 ours->ranges + same - min_u64(same, 40));
	assert_true(ours->instructions > NR_RUNS);
	free(theirs);
}

static void test_a64(void **state)
{
	compare(ARMSCOPE_A64, a64, ARRAY_SIZE(a64));
}

static void test_a32(void **state)
{
	compare(ARMSCOPE_A32, a32, ARRAY_SIZE(a32));
}

static void test_t32(void **state)
{
	compare(ARMSCOPE_T32, t32, ARRAY_SIZE(t32));
}

/* Debian 12's OpenCSD does not know these. */
static void test_recent_a64_branches(void **state)
{
	struct insn insn = insn_classify(ARMSCOPE_A64, (const u8[]){ 0xe1, 0x3f, 0xdf, 0xf4 }, 64);

	assert_true(insn.kind == ARMSCOPE_END_DIRECT && insn.conditional);	/* CBEQ */
	assert_int_equal(insn.target, 60);
	insn = insn_classify(ARMSCOPE_A64, (const u8[]){ 0xbf, 0xff, 0x1f, 0x55 }, 0);
	assert_int_equal(insn.kind, ARMSCOPE_END_INDIRECT);			/* RETAASPPC */
	insn = insn_classify(ARMSCOPE_A64, (const u8[]){ 0xe0, 0x03, 0xff, 0xd6 }, 0);
	assert_true(insn.kind == ARMSCOPE_END_INDIRECT && !insn.call);		/* TEXIT */
}

static void test_branches_between_a32_and_t32(void **state)
{
	struct insn insn;

	insn = insn_classify(ARMSCOPE_T32, (const u8[]){ 0xff, 0xf7, 0xfc, 0xef }, 0x102);
	assert_true(insn.call && insn.target == 0xfc);
	insn = insn_classify(ARMSCOPE_A32, (const u8[]){ 0x01, 0x00, 0x00, 0xfb }, 0x100);
	assert_true(insn.call && insn.target == (0x10e | ADDRESS_T32));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		rig_test(test_a64),
		rig_test(test_a32),
		rig_test(test_t32),
		rig_test(test_recent_a64_branches),
		rig_test(test_branches_between_a32_and_t32),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
