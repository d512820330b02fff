/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ARM_AMU_CPU_H
#define _ARM_AMU_CPU_H

#include "amu_access.h"

/**
 * struct amu_cpu - the activity monitors of one CPU; masks have a bit for each counter
 * @usable: counters that give true counts
 * @present: counters that exist
 * @faulty: counters that an erratum makes useless
 * @hidden: counters that firmware makes read as zero
 * @in_use: at least the counters that a running event reads
 * @nr_running: running events
 * @event: what each present counter counts
 * @offset: added to each counter, so that it continues across a power-down
 * @before_idle: each counter in use, with its offset, before a power-down
 *
 * Only its own CPU changes this, with interrupts off.
 */
struct amu_cpu {
	unsigned long usable;
	unsigned long present;
	unsigned long faulty;
	unsigned long hidden;
	unsigned long in_use;
	unsigned int nr_running;
	u16 event[AMU_COUNTERS];
	u64 offset[AMU_COUNTERS];
	u64 before_idle[AMU_COUNTERS];
};

void amu_cpu_probe(struct amu_cpu *amu);
const char *amu_cpu_why_unusable(const struct amu_cpu *amu, unsigned int counter);
void amu_cpu_suspend(struct amu_cpu *amu);
void amu_cpu_resume(struct amu_cpu *amu);

static __always_inline u64 amu_cpu_count(const struct amu_cpu *amu, unsigned int counter)
{
	return amu_read_counter(counter) + amu->offset[counter];
}

static inline void amu_cpu_get(struct amu_cpu *amu, unsigned int counter)
{
	amu->in_use |= BIT(counter);
	amu->nr_running++;
}

static inline void amu_cpu_put(struct amu_cpu *amu)
{
	if (!--amu->nr_running)
		amu->in_use = 0;
}

#endif /* _ARM_AMU_CPU_H */
