/* SPDX-License-Identifier: GPL-2.0 */
/* Register access and barriers, for both the trace unit and the trace buffer. */
#ifndef _ARM_TRBE_ACCESS_H
#define _ARM_TRBE_ACCESS_H

#include <armscope/cpu_access.h>

bool trbe_access_stub(enum cpu_op op, u32 reg, u64 *value);

static __always_inline u64 unit_read(u32 reg)
{
	return cpu_access(trbe_access_stub, CPU_OP_READ, reg, 0);
}

static __always_inline void unit_write(u32 reg, u64 value)
{
	cpu_access(trbe_access_stub, CPU_OP_WRITE, reg, value);
}

static __always_inline void unit_isb(void)
{
	cpu_access(trbe_access_stub, CPU_OP_ISB, 0, 0);
}

/* Push all trace generated so far to the buffer unit. Tracing must be prohibited. */
static __always_inline void unit_tsb(void)
{
	/*
	 * Errata 2054223 and 2067961: one TSB may not be enough. A second has
	 * nothing left to do on other cores.
	 */
	cpu_access(trbe_access_stub, CPU_OP_TSB, 0, 0);
	cpu_access(trbe_access_stub, CPU_OP_TSB, 0, 0);
}

static __always_inline void unit_dsb(void)
{
	cpu_access(trbe_access_stub, CPU_OP_DSB, 0, 0);
}

static inline bool unit_kernel_at_el2(void)
{
	return FIELD_GET(CPU_CURRENT_EL_LEVEL, unit_read(CPU_CURRENT_EL)) == 2;
}

#endif /* _ARM_TRBE_ACCESS_H */
