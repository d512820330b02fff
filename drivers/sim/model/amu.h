/* SPDX-License-Identifier: GPL-2.0 */
/* Model of the Activity Monitors Unit. It counts the host's event totals. */
#ifndef _ARMSCOPE_MODEL_AMU_H
#define _ARMSCOPE_MODEL_AMU_H

#include <armscope/amu_regs.h>

#include "cpu_host.h"

/**
 * struct amu_model_config - the hardware, and what firmware leaves after a reset
 * @version: AMU_VERSION_V1 or AMU_VERSION_V1P1
 * @highest_el: the only EL that may write anything but AMUSERENR
 * @aux_present: one bit for each auxiliary counter; only v1p1 may have holes
 * @aux_programmable: those whose event can be changed
 * @aux_event: their events
 * @fixed_enabled: the fixed counters that run
 * @aux_enabled: the auxiliary counters that run
 * @aux_hidden: AMCR.CG1RZ is set
 */
struct amu_model_config {
	u8 version;
	u8 highest_el;
	u16 aux_present;
	u16 aux_programmable;
	u16 aux_event[AMU_MAX_AUX_COUNTERS];
	u16 fixed_enabled;
	u16 aux_enabled;
	bool aux_hidden;
};

/* v1p1 below firmware that enabled everything: auxiliary counters 0, 1 and 3. */
extern const struct amu_model_config amu_model_default_config;

struct amu_model_counter {
	u64 value;		/* when the host's total was @total */
	u64 total;
	u64 virtual_offset;
	u16 event;
};

struct amu_model_group {
	struct amu_model_counter counter[AMU_MAX_AUX_COUNTERS];
	u16 present;
	u16 enabled;
};

struct amu_model {
	struct cpu_host *host;
	struct amu_model_config config;
	struct amu_model_group group[2];
	u64 amcr;
	u64 amuserenr;
};

void amu_model_init(struct amu_model *amu, struct cpu_host *host,
		    const struct amu_model_config *config);
void amu_model_reset(struct amu_model *amu);

/* Both return false, after reporting a violation, if the access is UNDEFINED. */
bool amu_model_read(struct amu_model *amu, u32 reg, u64 *value);
bool amu_model_write(struct amu_model *amu, u32 reg, u64 value);

/* The host traps accesses from EL0 while this is false. */
static inline bool amu_model_el0_enabled(const struct amu_model *amu)
{
	return amu->amuserenr & AMU_AMUSERENR_EN;
}

#endif /* _ARMSCOPE_MODEL_AMU_H */
