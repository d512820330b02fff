/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ARM_TRBE_ETE_H
#define _ARM_TRBE_ETE_H

#include <armscope/ete_regs.h>

/* Each CPU has a buffer of its own, so their trace IDs need not differ. */
#define ETE_TRACE_ID		1

/**
 * struct ete_config - what to trace; the same on any CPU
 * @features: ETE_TRCCONFIGR_* bits
 * @levels: ETE_TRFCR_E0TRE for user space, ETE_TRFCR_EXTRE for the kernel
 * @cycle_threshold: the fewest cycles worth a cycle count
 */
struct ete_config {
	u32 features;
	u16 levels;
	u16 cycle_threshold;
};

/* The identification registers of the same names */
struct ete_ids {
	u32 trcidr0;
	u32 trcidr1;
	u32 trcidr2;
	u32 trcidr3;
	u32 trcidr4;
	u32 trcidr5;
	u32 trcidr8;
	u32 trcauthstatus;
	u32 trcdevarch;
};

/**
 * struct ete_unit - one CPU's trace unit
 * @ids: what it says of itself
 * @features: the ETE_TRCCONFIGR_* bits that it can honour
 * @at_el2: the kernel runs at EL2
 * @programmed: what its registers hold; no levels if that is unknown
 * @trfcr: the TRFCR value that goes with @programmed
 */
struct ete_unit {
	struct ete_ids ids;
	u32 features;
	bool at_el2;
	struct ete_config programmed;
	u64 trfcr;
};

const char *ete_probe(struct ete_unit *ete);
void ete_release(struct ete_unit *ete);
bool ete_enable(struct ete_unit *ete, const struct ete_config *config);
bool ete_disable(struct ete_unit *ete);

static inline bool ete_supports(const struct ete_unit *ete, const struct ete_config *config)
{
	return !(config->features & ~ete->features);
}

static inline void ete_forget_programming(struct ete_unit *ete)
{
	ete->programmed.levels = 0;
}

#endif /* _ARM_TRBE_ETE_H */
