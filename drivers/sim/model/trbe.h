/* SPDX-License-Identifier: GPL-2.0 */
/* Model of the Trace Buffer Extension. */
#ifndef _ARMSCOPE_MODEL_TRBE_H
#define _ARMSCOPE_MODEL_TRBE_H

#include <armscope/trbe_regs.h>

#include "cpu_host.h"

/**
 * struct trbe_model_config - the hardware
 * @align: TRBIDR.Align, at most 11; Arm's cores have 6
 * @owned_by_firmware: TRBIDR.P is set, and the other registers are out of reach
 */
struct trbe_model_config {
	u8 align;
	bool owned_by_firmware;
};

extern const struct trbe_model_config trbe_model_default_config;

struct trbe_model {
	struct cpu_host *host;
	struct trbe_model_config config;
	u64 limitr;
	u64 ptr;
	u64 baser;
	u64 sr;
	u64 mar;
	u64 trg;
	u64 resume_ptr;		/* where the unit itself left @ptr, aligned or not */
	u64 resume_trg;		/* the same for @trg */
	u8 unwritten;		/* registers still UNKNOWN, by op2 */
	bool misprogrammed;
};

void trbe_model_init(struct trbe_model *trbe, struct cpu_host *host,
		     const struct trbe_model_config *config);
void trbe_model_reset(struct trbe_model *trbe);

/* Both return false, after reporting a violation, if the access is UNDEFINED. */
bool trbe_model_read(struct trbe_model *trbe, u32 reg, u64 *value);
bool trbe_model_write(struct trbe_model *trbe, u32 reg, u64 value);

/* From the trace unit, or from a test that stands in for it */
void trbe_model_collect(struct trbe_model *trbe, const u8 *data, size_t size);
void trbe_model_trigger(struct trbe_model *trbe);
bool trbe_model_prohibits(const struct trbe_model *trbe);

#endif /* _ARMSCOPE_MODEL_TRBE_H */
