// SPDX-License-Identifier: GPL-2.0
/* The encodings are those of the Arm Architecture Reference Manual (DDI 0487). */
#include "insn.h"

static const struct insn plain = { .kind = ARMSCOPE_END_PLAIN };
static const struct insn barrier = { .kind = ARMSCOPE_END_BARRIER };
static const struct insn waiting = { .kind = ARMSCOPE_END_BARRIER, .wait = true };

static bool matches(u32 opcode, u32 mask, u32 value)
{
	return (opcode & mask) == value;
}

static u32 bits(u32 opcode, unsigned int high, unsigned int low)
{
	return FIELD_GET(GENMASK(high, low), opcode);
}

static u64 sign_extend(u64 value, unsigned int width)
{
	return (value ^ BIT_ULL(width - 1)) - BIT_ULL(width - 1);
}

/* A signed field that counts 32-bit words, in bytes. */
static u64 word_offset(u32 opcode, unsigned int high, unsigned int low)
{
	return sign_extend(bits(opcode, high, low), high - low + 1) * 4;
}

static struct insn direct(u64 target, bool call)
{
	return (struct insn){ .kind = ARMSCOPE_END_DIRECT, .call = call, .target = target };
}

static struct insn conditional(u64 target)
{
	return (struct insn){ .kind = ARMSCOPE_END_DIRECT, .conditional = true, .target = target };
}

static struct insn indirect(bool call)
{
	return (struct insn){ .kind = ARMSCOPE_END_INDIRECT, .call = call };
}

static struct insn classify_a64_register_branch(u32 op)
{
	switch (bits(op, 24, 21)) {
	case 1:							/* BLR */
	case 9:							/* BLRAA, BLRAB */
		return indirect(true);
	case 0:							/* BR */
	case 2:							/* RET */
	case 4:							/* ERET */
	case 7:							/* TEXIT */
	case 8:							/* BRAA, BRAB */
		return indirect(false);
	default:
		return plain;
	}
}

static struct insn classify_a64(u32 op, u64 pc)
{
	if (matches(op, 0xff000000, 0x54000000) ||		/* B.cond, BC.cond */
	    matches(op, 0x7e000000, 0x34000000))		/* CBZ, CBNZ */
		return conditional(pc + word_offset(op, 23, 5));
	if (matches(op, 0x7c000000, 0x14000000))		/* B, BL */
		return direct(pc + word_offset(op, 25, 0), op & BIT(31));
	if (matches(op, 0x7e000000, 0x36000000))		/* TBZ, TBNZ */
		return conditional(pc + word_offset(op, 18, 5));
	if (matches(op, 0x7e000000, 0x74000000))		/* CB<cc>, CBB<cc>, CBH<cc> */
		return conditional(pc + word_offset(op, 13, 5));
	if (matches(op, 0xfe1f0000, 0xd61f0000))
		return classify_a64_register_branch(op);
	if (matches(op, 0xffc0001f, 0x5500001f))		/* RETAASPPC, RETABSPPC */
		return indirect(false);
	if (matches(op, 0xfffff0ff, 0xd50330df) ||		/* ISB */
	    matches(op, 0xffffffe0, 0xd5233060))		/* TSTART */
		return barrier;
	if (matches(op, 0xffffffdf, 0xd503205f) ||		/* WFE, WFI */
	    matches(op, 0xffffffc0, 0xd5031000))		/* WFET, WFIT */
		return waiting;
	return plain;
}

/* A data-processing instruction that writes the PC. */
static bool a32_computes_pc(u32 op)
{
	return matches(op, 0x0c00f000, 0x0000f000) &&
	       !matches(op, 0x01800000, 0x01000000) &&		/* tests, MSR, hints */
	       !matches(op, 0x02000090, 0x00000090);		/* multiplies, extra loads */
}

/* @pc is the value that the instruction reads, here and for T32. */
static struct insn classify_a32_with_condition(u32 op, u32 pc)
{
	if (matches(op, 0x0e000000, 0x0a000000))		/* B, BL */
		return direct((u32)(pc + word_offset(op, 23, 0)), op & BIT(24));
	if (matches(op, 0x0ff000c0, 0x01200000) && bits(op, 5, 4))	/* BX, BXJ, BLX */
		return indirect(bits(op, 5, 4) == 3);
	if (matches(op, 0x0fffffff, 0x0160006e) ||		/* ERET */
	    matches(op, 0x0e108000, 0x08108000) ||		/* LDM with the PC */
	    matches(op, 0x0e50f000, 0x0410f000) ||		/* LDR PC, immediate */
	    matches(op, 0x0e50f010, 0x0610f000) ||		/* LDR PC, register */
	    a32_computes_pc(op))
		return indirect(false);
	if (matches(op, 0x0fff0fff, 0x0e070f95))		/* CP15ISB */
		return barrier;
	if (matches(op, 0x0ffffffe, 0x0320f002))		/* WFE, WFI */
		return waiting;
	return plain;
}

static struct insn classify_a32(u32 op, u32 pc)
{
	if (bits(op, 31, 28) != 0xf) {
		struct insn insn = classify_a32_with_condition(op, pc);

		insn.conditional = bits(op, 31, 28) != 0xe;
		return insn;
	}
	if (matches(op, 0xfe000000, 0xfa000000))		/* BLX */
		return direct((u32)(pc + word_offset(op, 23, 0) + 2 * bits(op, 24, 24)) |
			      ADDRESS_T32, true);
	if (matches(op, 0xfe500000, 0xf8100000))		/* RFE */
		return indirect(false);
	return matches(op, 0xfffffff0, 0xf57ff060) ? barrier : plain;
}

static struct insn t32_branch(u32 pc, u32 halfwords, unsigned int width, bool call)
{
	return direct((u32)(pc + 2 * sign_extend(halfwords, width)) | ADDRESS_T32, call);
}

static struct insn classify_t32_narrow(u32 op, u32 pc)
{
	if (matches(op, 0xf000, 0xd000) && bits(op, 11, 9) != 7)	/* B<cond> */
		return t32_branch(pc, bits(op, 7, 0), 8, false);
	if (matches(op, 0xf800, 0xe000))			/* B */
		return t32_branch(pc, bits(op, 10, 0), 11, false);
	if (matches(op, 0xf500, 0xb100))			/* CBZ, CBNZ: only forwards */
		return t32_branch(pc, bits(op, 9, 9) << 5 | bits(op, 7, 3), 7, false);
	if (matches(op, 0xff00, 0x4700))			/* BX, BLX */
		return indirect(op & BIT(7));
	if (matches(op, 0xff00, 0xbd00) ||			/* POP with the PC */
	    matches(op, 0xfd87, 0x4487))			/* ADD PC, MOV PC */
		return indirect(false);
	return matches(op, 0xffef, 0xbf20) ? waiting : plain;
}

/* The group "branches and miscellaneous control". */
static struct insn classify_t32_control(u32 op, u32 pc)
{
	u32 sign = bits(op, 26, 26), j1 = bits(op, 13, 13), j2 = bits(op, 11, 11);
	u32 far = sign << 23 | (j1 == sign) << 22 | (j2 == sign) << 21 |
		  bits(op, 25, 16) << 11 | bits(op, 10, 0);

	if (op & BIT(12))					/* B, BL */
		return t32_branch(pc, far, 24, op & BIT(14));
	if (op & BIT(14))					/* BLX */
		return op & 1 ? plain : direct((u32)((pc & ~3) + 2 * sign_extend(far, 24)), true);
	if (bits(op, 25, 23) != 7)				/* B<cond> */
		return t32_branch(pc, sign << 19 | j2 << 18 | j1 << 17 | bits(op, 21, 16) << 11 |
				  bits(op, 10, 0), 20, false);
	if (matches(op, 0xffe00000, 0xf3c00000))		/* BXJ, ERET, SUBS PC */
		return indirect(false);
	if (matches(op, 0xfffffff0, 0xf3bf8f60))		/* ISB */
		return barrier;
	return matches(op, 0xfffffffe, 0xf3af8002) ? waiting : plain;
}

static struct insn classify_t32_wide(u32 op, u32 pc)
{
	if (matches(op, 0xf8008000, 0xf0008000))
		return classify_t32_control(op, pc);
	if (matches(op, 0xfff0ffe0, 0xe8d0f000) ||		/* TBB, TBH */
	    matches(op, 0xfe508000, 0xe8108000) ||		/* LDM with the PC */
	    matches(op, 0xffd00000, 0xe8100000) ||		/* RFEDB */
	    matches(op, 0xffd00000, 0xe9900000) ||		/* RFEIA */
	    matches(op, 0xfff0f000, 0xf8d0f000) ||		/* LDR PC, 12-bit offset */
	    matches(op, 0xff7ff000, 0xf85ff000) ||		/* LDR PC, literal */
	    matches(op, 0xfff0f800, 0xf850f800) ||		/* LDR PC, 8-bit offset */
	    matches(op, 0xfff0ffc0, 0xf850f000))		/* LDR PC, register */
		return indirect(false);
	return matches(op, 0xffff0fff, 0xee070f95) ? barrier : plain;	/* CP15ISB */
}

/* @code has insn_size() bytes. */
struct insn insn_classify(enum armscope_isa isa, const u8 *code, u64 address)
{
	struct insn insn;

	if (isa == ARMSCOPE_A64)
		return classify_a64(load_le32(code), address);
	if (isa == ARMSCOPE_A32)
		return classify_a32(load_le32(code), address + 8);

	if (insn_size(isa, code) == 2)
		insn = classify_t32_narrow(load_le16(code), address + 4);
	else
		insn = classify_t32_wide((u32)load_le16(code) << 16 | load_le16(code + 2),
					 address + 4);
	/* An earlier IT can make any of them conditional. */
	insn.conditional = true;
	return insn;
}
