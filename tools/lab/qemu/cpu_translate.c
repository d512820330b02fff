// SPDX-License-Identifier: GPL-2.0
/*
 * Adds counting and tracing to the code that TCG generates.
 *
 * Both are emitted at the point where an instruction can no longer fault or be
 * restarted, and nothing is tied to the start or end of a block. So it does not
 * matter where QEMU splits, leaves or recompiles blocks.
 */
#include "qemu/osdep.h"

#include "hw/armscope/cpu_units.h"
#include "target/arm/tcg/translate.h"

#define HELPER_H "hw/armscope/cpu_helpers.h"
#include "exec/helper-gen.h.inc"
#include "exec/helper-info.c.inc"
#undef HELPER_H

enum insn_kind {
	INSN_OTHER,
	INSN_MEMORY,
	INSN_JUMP,		/* the first branch */
	INSN_CALL,
	INSN_CONDITIONAL,
	INSN_INDIRECT_JUMP,
	INSN_INDIRECT_CALL,
	INSN_ERET,		/* the last branch */
	INSN_ISB,
	INSN_SB,
	INSN_TSB,
	INSN_WFE,
	INSN_WFI,
};

/* The first match decides. Invalid encodings among these never retire. */
static const struct {
	u32 mask;
	u32 bits;
	enum insn_kind kind;
} insn_patterns[] = {
	{ 0x0a000000, 0x08000000, INSN_MEMORY },
	{ 0x9e000000, 0x84000000, INSN_MEMORY },	/* SVE */
	{ 0xfc000000, 0x14000000, INSN_JUMP },
	{ 0xfc000000, 0x94000000, INSN_CALL },
	{ 0xff00000e, 0x5400000e, INSN_JUMP },		/* B.AL, B.NV */
	{ 0xff000000, 0x54000000, INSN_CONDITIONAL },
	{ 0x7c000000, 0x34000000, INSN_CONDITIONAL },	/* CBZ, TBZ and their opposites */
	{ 0xffe00000, 0xd6800000, INSN_ERET },
	{ 0xfee00000, 0xd6200000, INSN_INDIRECT_CALL },
	{ 0xfe000000, 0xd6000000, INSN_INDIRECT_JUMP },
	{ 0xfffff0ff, 0xd50330df, INSN_ISB },
	{ 0xfffff0ff, 0xd50330ff, INSN_SB },
	{ 0xffffffff, 0xd503225f, INSN_TSB },
	{ 0xffffffff, 0xd503205f, INSN_WFE },
	{ 0xffffffe0, 0xd5031000, INSN_WFE },		/* WFET */
	{ 0xffffffff, 0xd503207f, INSN_WFI },
	{ 0xffffffe0, 0xd5031020, INSN_WFI },		/* WFIT */
};

/* As TCG globals, the totals stay in host registers between memory accesses. */
static TCGv_i64 totals[LAB_TOTALS];

void lab_translate_init(void)
{
	unsigned int i;

	for (i = 0; i < LAB_TOTALS; i++)
		totals[i] = tcg_global_mem_new_i64(tcg_env, offsetof(CPUARMState, lab.totals[i]),
						   "lab_total");
}

static enum insn_kind classify(const DisasContext *s)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(insn_patterns); i++) {
		if ((s->insn & insn_patterns[i].mask) == insn_patterns[i].bits)
			return insn_patterns[i].kind;
	}
	return INSN_OTHER;
}

static bool is_traced(const DisasContext *s)
{
	return EX_TBFLAG_A64(arm_tbflags_from_tb(s->base.tb), LAB_TRACED);
}

static void gen_count(enum insn_kind kind)
{
	TCGv_i64 total = totals[LAB_OTHER_INSTRUCTIONS];

	if (kind == INSN_MEMORY)
		total = totals[LAB_MEMORY_INSTRUCTIONS];
	else if (kind >= INSN_JUMP && kind <= INSN_ERET)
		total = totals[LAB_BRANCHES];
	tcg_gen_addi_i64(total, total, 1);
}

static void gen_trace_direct(DisasContext *s, unsigned int flags, int64_t offset)
{
	if (!is_traced(s))
		return;
	gen_a64_update_pc(s, 0);
	gen_helper_lab_direct_branch(tcg_env, tcg_constant_i32(flags), tcg_constant_i64(offset));
}

/* An indirect branch overwrites @pc. Returns a copy for the trace, or NULL. */
TCGv_i64 lab_gen_before_insn(DisasContext *s, TCGv_i64 pc)
{
	enum insn_kind kind = is_traced(s) ? classify(s) : INSN_OTHER;
	TCGv_i64 copy;

	if (kind != INSN_INDIRECT_JUMP && kind != INSN_INDIRECT_CALL && kind != INSN_ERET)
		return NULL;
	copy = tcg_temp_new_i64();
	gen_a64_update_pc(s, 0);
	tcg_gen_mov_i64(copy, pc);
	return copy;
}

/* For the instructions that do not leave the block by themselves */
void lab_gen_after_insn(DisasContext *s, TCGv_i64 insn_pc)
{
	unsigned int flags = ETE_BRANCH_TAKEN | ETE_BRANCH_INDIRECT;
	enum insn_kind kind = classify(s);

	/* A WFI may still trap, unless it is stepped. Its helper tells when it retires. */
	if (s->base.is_jmp == DISAS_NORETURN || (kind == INSN_WFI && !s->ss_active))
		return;

	gen_count(kind);
	switch (kind) {
	case INSN_INDIRECT_CALL:
	case INSN_INDIRECT_JUMP:
		if (kind == INSN_INDIRECT_CALL)
			flags |= ETE_BRANCH_LINK;
		if (insn_pc)
			gen_helper_lab_indirect_branch(tcg_env, tcg_constant_i32(flags), insn_pc);
		break;
	case INSN_ERET:
		gen_helper_lab_eret(tcg_env, insn_pc ?: tcg_constant_i64(0));
		break;
	case INSN_TSB:
		translator_io_start(&s->base);
		gen_helper_lab_tsb(tcg_env);
		break;
	case INSN_WFE:
	case INSN_WFI:
		if (is_traced(s))
			translator_io_start(&s->base);
		gen_trace_direct(s, ETE_BRANCH_TAKEN | ETE_BRANCH_BARRIER, 4);
		break;
	default:
		break;
	}
}

/* At each direct exit from a block. A conditional branch that is taken uses @slot 1. */
void lab_gen_goto(DisasContext *s, int slot, int64_t offset)
{
	enum insn_kind kind = classify(s);

	switch (kind) {
	case INSN_JUMP:
	case INSN_CALL:
	case INSN_CONDITIONAL:
		gen_count(kind);
		gen_trace_direct(s, (kind != INSN_CONDITIONAL || slot ? ETE_BRANCH_TAKEN : 0) |
				    (kind == INSN_CALL ? ETE_BRANCH_LINK : 0), offset);
		break;
	case INSN_ISB:
		gen_count(kind);
		if (is_traced(s)) {
			gen_a64_update_pc(s, 0);
			gen_helper_lab_isb(tcg_env);
		}
		break;
	case INSN_SB:
		gen_count(kind);
		break;
	default:
		/* The block merely ends here, after an instruction that is counted already. */
		break;
	}
}
