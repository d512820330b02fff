/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The instructions through which the CPU drivers reach their units. Each
 * compiles to just that instruction, unless a KUnit test stands in for the CPU.
 * On other architectures the registers read as zero, so no unit is ever found.
 */
#ifndef _ARMSCOPE_CPU_ACCESS_H
#define _ARMSCOPE_CPU_ACCESS_H

#include <kunit/test-bug.h>
#include <linux/compiler.h>
#include <asm/barrier.h>

#include <armscope/sysreg.h>

#define CPU_MIDR			SYSREG_ENCODE(3, 0, 0, 0, 0)
#define CPU_ID_AA64PFR0			SYSREG_ENCODE(3, 0, 0, 4, 0)
#define   CPU_PFR0_EL2			GENMASK_ULL(11, 8)
#define CPU_ID_AA64DFR0			SYSREG_ENCODE(3, 0, 0, 5, 0)
#define CPU_ID_AA64MMFR0		SYSREG_ENCODE(3, 0, 0, 7, 0)
#define   CPU_MMFR0_TGRAN4		GENMASK_ULL(31, 28)
#define     CPU_TGRAN4_ABSENT		15
#define CPU_CURRENT_EL			SYSREG_ENCODE(3, 0, 4, 2, 2)
#define   CPU_CURRENT_EL_LEVEL		GENMASK_ULL(3, 2)

enum cpu_op {
	CPU_OP_READ,
	CPU_OP_WRITE,
	CPU_OP_ISB,
	CPU_OP_TSB,
	CPU_OP_DSB,
};

/* A driver's target for KUnit's static stubs. True if @op has been carried out. */
typedef bool cpu_stub_fn(enum cpu_op op, u32 reg, u64 *value);

#ifdef CONFIG_ARM64

#include <asm/cpufeature.h>
#include <asm/sysreg.h>

/* read_sysreg_s() wants a literal; an operand lets @reg pass through inline functions. */
static __always_inline u64 cpu_access_native(enum cpu_op op, u32 reg, u64 value)
{
	switch (op) {
	case CPU_OP_READ:
		asm volatile(__mrs_s("%0", "%c1") : "=r" (value) : "i" (reg));
		break;
	case CPU_OP_WRITE:
		asm volatile(__msr_s("%c1", "%x0") : : "rZ" (value), "i" (reg));
		break;
	case CPU_OP_ISB:
		isb();
		break;
	case CPU_OP_TSB:
		__tsb_csync();
		break;
	case CPU_OP_DSB:
		dsb(ish);
		break;
	}
	return value;
}

#else

static inline u64 cpu_access_native(enum cpu_op op, u32 reg, u64 value)
{
	return 0;
}

#endif /* CONFIG_ARM64 */

/* All but @value must be constants. Returns what CPU_OP_READ read. */
static __always_inline u64 cpu_access(cpu_stub_fn *stub, enum cpu_op op, u32 reg, u64 value)
{
	if (kunit_get_current_test() && stub(op, reg, &value))
		return value;
	return cpu_access_native(op, reg, value);
}

#endif /* _ARMSCOPE_CPU_ACCESS_H */
