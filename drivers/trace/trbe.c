// SPDX-License-Identifier: GPL-2.0
/* The trace buffer unit (TRBE). All of this runs on the unit's own CPU. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/mm.h>
#include <linux/printk.h>
#include <linux/sizes.h>
#include <linux/smp.h>

#include <armscope/cpu_errata.h>
#include <armscope/trbe_regs.h>

#include "access.h"
#include "trbe.h"

#define TRBE_MAX_ALIGN		11

#define TRBE_OVERRUNS_LIMIT	BIT(0)
#define TRBE_UNUSABLE		BIT(1)

/*
 * Two more pairs of errata need no entry, since their workarounds cost nothing:
 * 2119858 and 2139208 (see trbe_ring_create()), 2054223 and 2067961 (unit_tsb()).
 */
static const struct cpu_erratum trbe_errata[] = {
	/* 2224489, 2253138 */
	{ CPU_CORTEX_A710,	CPU_REV_ANY,	TRBE_OVERRUNS_LIMIT },
	{ CPU_CORTEX_X2,	CPU_REV(2, 0),	TRBE_OVERRUNS_LIMIT },
	{ CPU_NEOVERSE_N2,	CPU_REV_ANY,	TRBE_OVERRUNS_LIMIT },
	{ CPU_COBALT_100,	CPU_REV_ANY,	TRBE_OVERRUNS_LIMIT },
	/* 1902691, 2971420: between them, also all that have 2038923 or 2064142 */
	{ CPU_CORTEX_A510,	CPU_REV(1, 3),	TRBE_UNUSABLE },
	/* 2938996, 2726228 */
	{ CPU_CORTEX_A520,	CPU_REV(0, 1),	TRBE_UNUSABLE },
	{ CPU_CORTEX_X4,	CPU_REV(0, 1),	TRBE_UNUSABLE },
	{ }
};

/**
 * trbe_probe() - identify the buffer unit, without changing it
 * @trbe: filled in
 *
 * Return: NULL, or why the unit cannot be used.
 */
const char *trbe_probe(struct trbe_unit *trbe)
{
	u32 errata = cpu_errata_effects(trbe_errata, unit_read(CPU_MIDR));
	bool has_4k = FIELD_GET(CPU_MMFR0_TGRAN4, unit_read(CPU_ID_AA64MMFR0)) != CPU_TGRAN4_ABSENT;
	u64 id = unit_read(TRBE_TRBIDR);

	if (id & TRBE_TRBIDR_P)
		return "a higher exception level owns its trace buffer";
	if (errata & TRBE_UNUSABLE)
		return "its trace buffer has an erratum without a workaround";
	if (FIELD_GET(TRBE_TRBIDR_ALIGN, id) > TRBE_MAX_ALIGN)
		return "its trace buffer asks for an invalid alignment";

	trbe->align = BIT(FIELD_GET(TRBE_TRBIDR_ALIGN, id));
	trbe->overrun = errata & TRBE_OVERRUNS_LIMIT ? PAGE_SIZE : 0;

	/* The smallest granule that the CPU has will do, and wastes least of a small buffer. */
	trbe->granule = has_4k && !trbe->overrun ? SZ_4K : PAGE_SIZE;
	return NULL;
}

static __always_inline void trbe_switch_off(void)
{
	/* Trace must have reached memory, where a reader on any CPU finds it. */
	unit_tsb();
	unit_dsb();
	unit_write(TRBE_TRBLIMITR, unit_read(TRBE_TRBLIMITR) & ~TRBE_TRBLIMITR_E);
	unit_isb();
}

static __always_inline void trbe_clear_status(void)
{
	/* The interrupt must have fallen before the CPU unmasks it. */
	unit_write(TRBE_TRBSR, 0);
	unit_isb();
}

/**
 * trbe_reset() - stop the unit and lower its interrupt, from any state
 */
void trbe_reset(void)
{
	trbe_switch_off();
	trbe_clear_status();
}

/**
 * trbe_enable() - let a disabled unit collect trace
 * @window: where
 *
 * With TRBSR.TRG set by hand, the trigger counter runs from the first byte. Its
 * interrupt does not stop collection, so the time that it takes loses nothing.
 */
void trbe_enable(const struct trbe_window *window)
{
	unit_write(TRBE_TRBBASER, (unsigned long)window->base);
	unit_write(TRBE_TRBPTR, (unsigned long)window->start);
	unit_write(TRBE_TRBTRG, window->watermark);
	unit_write(TRBE_TRBSR, TRBE_TRBSR_TRG);
	unit_isb();
	unit_write(TRBE_TRBLIMITR, (unsigned long)window->limit | TRBE_TRBLIMITR_E |
		   FIELD_PREP(TRBE_TRBLIMITR_FM, TRBE_FM_FILL) |
		   FIELD_PREP(TRBE_TRBLIMITR_TM, TRBE_TM_IRQ));
	unit_isb();
}

/**
 * trbe_disable() - stop collecting, after the trace unit has stopped
 * @window: as given to trbe_enable()
 * @end: set to the end of the good trace, always within @window
 *
 * Return: whether, and why, trace is missing after @end.
 */
enum trbe_outcome trbe_disable(const struct trbe_window *window, u8 **end)
{
	u64 status, pointer;
	bool in_window;

	trbe_switch_off();
	status = unit_read(TRBE_TRBSR);
	pointer = unit_read(TRBE_TRBPTR);
	if (status & TRBE_TRBSR_IRQ)
		trbe_clear_status();

	*end = (u8 *)(unsigned long)pointer;
	in_window = *end >= window->start && *end < window->limit;
	status &= ~(TRBE_TRBSR_TRG | TRBE_TRBSR_IRQ);
	if (likely(in_window && !(status & ~TRBE_TRBSR_MSS)))
		return TRBE_COMPLETE;

	if (status & TRBE_TRBSR_WRAP && !(status & (TRBE_TRBSR_EC | TRBE_TRBSR_EA))) {
		*end = window->limit;
		return TRBE_FILLED;
	}

	/* An external abort is imprecise: any of the writes may have failed. */
	if (!in_window || status & TRBE_TRBSR_EA)
		*end = window->start;
	pr_err_ratelimited("CPU %d lost trace to a buffer fault, TRBSR %#llx\n",
			   raw_smp_processor_id(), status);
	return TRBE_FAULTED;
}

bool trbe_interrupt_pending(void)
{
	return unit_read(TRBE_TRBSR) & TRBE_TRBSR_IRQ;
}
