// SPDX-License-Identifier: GPL-2.0
/* Which of a CPU's activity monitors can count, and keeping them steady across idle. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <kunit/static_stub.h>
#include <kunit/visibility.h>
#include <linux/bitops.h>
#include <linux/export.h>
#include <linux/minmax.h>
#include <linux/printk.h>
#include <linux/smp.h>

#include <armscope/cpu_errata.h>

#include "amu_cpu.h"

#define AMU_AUX_MASK		GENMASK(AMU_COUNTERS - 1, AMU_FIRST_AUX)

static const struct cpu_erratum amu_errata[] = {
	/* 2457168: runs too fast */
	{ CPU_CORTEX_A510,	CPU_REV(1, 1), BIT(AMU_COUNTER_CONST_CYCLES) },
	/* 3821522, 4689339, 4689340, 4689341, 4689344: wrong after WFI and WFE */
	{ CPU_CORTEX_A720,	CPU_REV(0, 2), BIT(AMU_COUNTER_CONST_CYCLES) },
	{ CPU_CORTEX_A720AE,	CPU_REV(0, 1), BIT(AMU_COUNTER_CONST_CYCLES) },
	{ CPU_CORTEX_A725,	CPU_REV(0, 2), BIT(AMU_COUNTER_CONST_CYCLES) },
	{ CPU_NEOVERSE_N3,	CPU_REV(0, 1), BIT(AMU_COUNTER_CONST_CYCLES) },
	{ CPU_C1_PRO,		CPU_REV(1, 3), BIT(AMU_COUNTER_CONST_CYCLES) },
	/* 2738461, 2738462: runs on during WFE */
	{ CPU_CORTEX_A715,	CPU_REV(1, 3), BIT(AMU_COUNTER_CPU_CYCLES) },
	{ CPU_CORTEX_A720,	CPU_REV(0, 1), BIT(AMU_COUNTER_CPU_CYCLES) },
	{ }
};

#if IS_ENABLED(CONFIG_KUNIT)
bool amu_access_stub(enum cpu_op op, u32 reg, u64 *value)
{
	KUNIT_STATIC_STUB_REDIRECT(amu_access_stub, op, reg, value);
	return false;
}
EXPORT_SYMBOL_IF_KUNIT(amu_access_stub);
#endif

static unsigned long amu_find_present(unsigned int version)
{
	u64 sizes = amu_read(AMU_AMCGCR);
	unsigned int fixed = min_t(u64, FIELD_GET(AMU_AMCGCR_CG0NC, sizes), AMU_FIXED_COUNTERS);
	unsigned int aux = min_t(u64, FIELD_GET(AMU_AMCGCR_CG1NC, sizes), AMU_MAX_AUX_COUNTERS);
	unsigned long aux_present = BIT(aux) - 1;

	if (!FIELD_GET(AMU_AMCFGR_NCG, amu_read(AMU_AMCFGR)))
		aux_present = 0;
	else if (version >= AMU_VERSION_V1P1)
		aux_present &= FIELD_GET(AMU_AMCG1IDR_PRESENT, amu_read(AMU_AMCG1IDR));

	return (BIT(fixed) - 1) | aux_present << AMU_FIRST_AUX;
}

static unsigned long amu_find_enabled(const struct amu_cpu *amu)
{
	unsigned long enabled = amu_read(AMU_AMCNTENSET0) & (BIT(AMU_FIXED_COUNTERS) - 1);

	/* Without auxiliary counters, even reading their enables is UNDEFINED. */
	if (amu->present & AMU_AUX_MASK)
		enabled |= amu_read(AMU_AMCNTENSET1) << AMU_FIRST_AUX;
	return enabled & amu->present;
}

static unsigned long amu_find_hidden(const struct amu_cpu *amu, unsigned int version)
{
	unsigned long enabled = amu_find_enabled(amu);
	unsigned long hidden = 0;
	unsigned int counter;

	/* A CPU that has run this far has counted cycles and instructions. */
	for_each_set_bit(counter, &enabled, AMU_COUNTER_MEM_STALL)
		if (!amu_read_counter(counter))
			hidden |= BIT(counter);

	if (version >= AMU_VERSION_V1P1 && amu_read(AMU_AMCR) & AMU_AMCR_CG1RZ)
		hidden |= AMU_AUX_MASK;
	return hidden;
}

static void amu_update_usable(struct amu_cpu *amu)
{
	WRITE_ONCE(amu->usable, amu_find_enabled(amu) & ~(amu->faulty | amu->hidden));
}

/**
 * amu_cpu_probe() - find what this CPU can count
 * @amu: this CPU's state
 *
 * The kernel's own capability is set on every CPU, so this asks the raw ID register.
 */
void amu_cpu_probe(struct amu_cpu *amu)
{
	unsigned int version = FIELD_GET(AMU_PFR0_VERSION, amu_read(CPU_ID_AA64PFR0));
	unsigned int counter;

	if (!version)
		return;

	amu->present = amu_find_present(version);
	amu->faulty = cpu_errata_effects(amu_errata, amu_read(CPU_MIDR));
	amu->hidden = amu_find_hidden(amu, version);
	for_each_set_bit(counter, &amu->present, AMU_COUNTERS)
		amu->event[counter] = amu_read_event(counter);
	amu_update_usable(amu);
}
EXPORT_SYMBOL_IF_KUNIT(amu_cpu_probe);

/**
 * amu_cpu_why_unusable() - explain why a counter cannot count
 * @amu: any CPU's state
 * @counter: below AMU_COUNTERS
 *
 * Return: the reason, or NULL if it can count.
 */
const char *amu_cpu_why_unusable(const struct amu_cpu *amu, unsigned int counter)
{
	if (READ_ONCE(amu->usable) & BIT(counter))
		return NULL;
	if (!(amu->present & BIT(counter)))
		return "it is not implemented";
	if (amu->faulty & BIT(counter))
		return "it miscounts on this core (erratum)";
	if (amu->hidden & BIT(counter))
		return "firmware hides it";
	return "firmware left it off";
}
EXPORT_SYMBOL_IF_KUNIT(amu_cpu_why_unusable);

/**
 * amu_cpu_suspend() - note the counts before this CPU may lose power
 * @amu: this CPU's state
 */
void amu_cpu_suspend(struct amu_cpu *amu)
{
	unsigned int counter;

	for_each_set_bit(counter, &amu->in_use, AMU_COUNTERS)
		amu->before_idle[counter] = amu_cpu_count(amu, counter);
}
EXPORT_SYMBOL_IF_KUNIT(amu_cpu_suspend);

/**
 * amu_cpu_resume() - continue from the noted counts, whatever firmware restored
 * @amu: this CPU's state
 */
void amu_cpu_resume(struct amu_cpu *amu)
{
	unsigned long was_usable = amu->usable;
	unsigned int counter;

	if (!amu->present)
		return;

	for_each_set_bit(counter, &amu->in_use, AMU_COUNTERS)
		amu->offset[counter] = amu->before_idle[counter] - amu_read_counter(counter);

	amu_update_usable(amu);
	if (was_usable & ~amu->usable)
		pr_warn_once("firmware switched counters %#lx off while CPU %d was idle\n",
			     was_usable & ~amu->usable, raw_smp_processor_id());
}
EXPORT_SYMBOL_IF_KUNIT(amu_cpu_resume);
