/* SPDX-License-Identifier: GPL-2.0 */
/* Register access. The driver only reads: the AMU belongs to the highest EL. */
#ifndef _ARM_AMU_ACCESS_H
#define _ARM_AMU_ACCESS_H

#include <armscope/amu_regs.h>
#include <armscope/cpu_access.h>

/* Counters are numbered across both groups, as in perf's config. */
#define AMU_FIRST_AUX		16
#define AMU_COUNTERS		(AMU_FIRST_AUX + AMU_MAX_AUX_COUNTERS)

bool amu_access_stub(enum cpu_op op, u32 reg, u64 *value);

static __always_inline u64 amu_read(u32 reg)
{
	return cpu_access(amu_access_stub, CPU_OP_READ, reg, 0);
}

/* A register's number is part of the opcode, so each counter needs its own MRS. */
static __always_inline u64 amu_read_either(bool type, u32 type_reg, u32 value_reg)
{
	return type ? amu_read(type_reg) : amu_read(value_reg);
}

static __always_inline u64 amu_read_fixed(bool type, unsigned int n)
{
	return amu_read_either(type, AMU_AMEVTYPER0(n), AMU_AMEVCNTR0(n));
}

static __always_inline u64 amu_read_aux(bool type, unsigned int n)
{
	return amu_read_either(type, AMU_AMEVTYPER1(n), AMU_AMEVCNTR1(n));
}

static __always_inline u64 amu_read_indexed(bool type, unsigned int counter)
{
	switch (counter) {
	case 0:				return amu_read_fixed(type, 0);
	case 1:				return amu_read_fixed(type, 1);
	case 2:				return amu_read_fixed(type, 2);
	case 3:				return amu_read_fixed(type, 3);
	case AMU_FIRST_AUX + 0:		return amu_read_aux(type, 0);
	case AMU_FIRST_AUX + 1:		return amu_read_aux(type, 1);
	case AMU_FIRST_AUX + 2:		return amu_read_aux(type, 2);
	case AMU_FIRST_AUX + 3:		return amu_read_aux(type, 3);
	case AMU_FIRST_AUX + 4:		return amu_read_aux(type, 4);
	case AMU_FIRST_AUX + 5:		return amu_read_aux(type, 5);
	case AMU_FIRST_AUX + 6:		return amu_read_aux(type, 6);
	case AMU_FIRST_AUX + 7:		return amu_read_aux(type, 7);
	case AMU_FIRST_AUX + 8:		return amu_read_aux(type, 8);
	case AMU_FIRST_AUX + 9:		return amu_read_aux(type, 9);
	case AMU_FIRST_AUX + 10:	return amu_read_aux(type, 10);
	case AMU_FIRST_AUX + 11:	return amu_read_aux(type, 11);
	case AMU_FIRST_AUX + 12:	return amu_read_aux(type, 12);
	case AMU_FIRST_AUX + 13:	return amu_read_aux(type, 13);
	case AMU_FIRST_AUX + 14:	return amu_read_aux(type, 14);
	case AMU_FIRST_AUX + 15:	return amu_read_aux(type, 15);
	default:			return 0;
	}
}

static __always_inline u64 amu_read_counter(unsigned int counter)
{
	return amu_read_indexed(false, counter);
}

static inline u16 amu_read_event(unsigned int counter)
{
	return FIELD_GET(AMU_AMEVTYPER_EVENT, amu_read_indexed(true, counter));
}

#endif /* _ARM_AMU_ACCESS_H */
