/* SPDX-License-Identifier: GPL-2.0 */
/* The ETE model's comparators, counters and selectors, and the filter made of them. */
#ifndef _ARMSCOPE_MODEL_ETE_RESOURCES_H
#define _ARMSCOPE_MODEL_ETE_RESOURCES_H

#include "ete.h"

#define ETE_MODEL_EVENTS	4
#define ETE_MODEL_MIN_THRESHOLD	4

/**
 * struct ete_view - what the resources made of a run of instructions
 * @first: the first address at which ViewInst was active, or the run's end
 * @events: the events that fired, one bit each
 * @timestamp: the timestamp event fired
 */
struct ete_view {
	u64 first;
	u8 events;
	bool timestamp;
};

const char *ete_resources_prepare(struct ete_model *ete);
struct ete_view ete_resources_run(struct ete_model *ete, u64 start, u64 end);
bool ete_resources_broadcast(const struct ete_model *ete, u64 pc);

#endif /* _ARMSCOPE_MODEL_ETE_RESOURCES_H */
