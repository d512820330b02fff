/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Errata by core and revision. The kernel's own tables depend on its
 * configuration, and report a core as unaffected when an entry is left out.
 */
#ifndef _ARMSCOPE_CPU_ERRATA_H
#define _ARMSCOPE_CPU_ERRATA_H

#include <armscope/base.h>

#define CPU_MIDR_REVISION		GENMASK(3, 0)
#define CPU_MIDR_VARIANT		GENMASK(23, 20)
#define CPU_MIDR_CORE			(GENMASK(31, 24) | GENMASK(15, 4))

#define CPU_CORE(implementer, part)	((implementer) << 24 | (part) << 4)
#define CPU_CORTEX_A510			CPU_CORE(0x41, 0xd46)
#define CPU_CORTEX_A710			CPU_CORE(0x41, 0xd47)
#define CPU_CORTEX_X2			CPU_CORE(0x41, 0xd48)
#define CPU_NEOVERSE_N2			CPU_CORE(0x41, 0xd49)
#define CPU_CORTEX_A715			CPU_CORE(0x41, 0xd4d)
#define CPU_CORTEX_A520			CPU_CORE(0x41, 0xd80)
#define CPU_CORTEX_A720			CPU_CORE(0x41, 0xd81)
#define CPU_CORTEX_X4			CPU_CORE(0x41, 0xd82)
#define CPU_CORTEX_A725			CPU_CORE(0x41, 0xd87)
#define CPU_CORTEX_A720AE		CPU_CORE(0x41, 0xd89)
#define CPU_C1_PRO			CPU_CORE(0x41, 0xd8b)
#define CPU_NEOVERSE_N3			CPU_CORE(0x41, 0xd8e)
#define CPU_COBALT_100			CPU_CORE(0x6d, 0xd49)

/* rVpR, as it stands in MIDR_EL1 */
#define CPU_REV(variant, revision)	((variant) << 20 | (revision))
#define CPU_REV_ANY			CPU_REV(15, 15)

/**
 * struct cpu_erratum - a fault of a core, from its first revision on
 * @core: one of the CPU_CORE() values; 0 ends a table
 * @last: the last CPU_REV() that has the fault
 * @effects: bits of the driver's choosing
 */
struct cpu_erratum {
	u32 core;
	u32 last;
	u32 effects;
};

static inline u32 cpu_errata_effects(const struct cpu_erratum *table, u32 midr)
{
	u32 revision = midr & (CPU_MIDR_VARIANT | CPU_MIDR_REVISION);
	u32 effects = 0;

	for (; table->core; table++)
		if (table->core == (midr & CPU_MIDR_CORE) && revision <= table->last)
			effects |= table->effects;
	return effects;
}

#endif /* _ARMSCOPE_CPU_ERRATA_H */
