/* SPDX-License-Identifier: GPL-2.0 */
/* The instruction classifier: finds the instructions that the trace has an atom for. */
#ifndef ARMSCOPE_INSN_H
#define ARMSCOPE_INSN_H

#include "packet.h"

struct insn {
	enum armscope_ending kind;
	bool conditional;
	bool call;
	bool wait;		/* WFx, which not every trace unit gives an atom */
	u64 target;		/* of a direct branch; with ADDRESS_T32 if that is T32 code */
};

/* @code has at least two bytes. */
static inline unsigned int insn_size(enum armscope_isa isa, const u8 *code)
{
	return isa == ARMSCOPE_T32 && code[1] < 0xe8 ? 2 : 4;
}

/* A quick test that rules out most instructions. */
static inline bool insn_may_branch(enum armscope_isa isa, const u8 *code)
{
	return isa != ARMSCOPE_A64 || (code[3] & 0x1c) == 0x14;
}

struct insn insn_classify(enum armscope_isa isa, const u8 *code, u64 address);

#endif /* ARMSCOPE_INSN_H */
