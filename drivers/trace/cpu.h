/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ARM_TRBE_CPU_H
#define _ARM_TRBE_CPU_H

#include <linux/hrtimer.h>
#include <linux/perf_event.h>

#include "ete.h"
#include "ring.h"
#include "trbe.h"

/**
 * struct trbe_cpu - one CPU's two units, and the perf event that has them
 * @usable: the CPU is online, and the units are ours
 * @ete: the trace unit
 * @trbe: the buffer unit
 * @event: the started event, or NULL; its pmu_private is a struct ete_config
 * @ring: @event's buffer while the units run, else NULL
 * @handle: the AUX record that they are filling
 * @window: where they may write it
 * @retry: runs while @event is started but cannot be traced
 * @suspended: the units were running when the CPU went idle
 *
 * Only its own CPU changes this, with interrupts off.
 */
struct trbe_cpu {
	bool usable;
	struct ete_unit ete;
	struct trbe_unit trbe;
	struct perf_event *event;
	struct trbe_ring *ring;
	struct perf_output_handle handle;
	struct trbe_window window;
	struct hrtimer retry;
	bool suspended;
};

/**
 * struct trbe_cpu_policy - what the ID registers cannot tell
 * @described: firmware describes both units, so it does not trap their registers
 * @allow_nvhe: the user promises to run no nVHE guest while tracing
 */
struct trbe_cpu_policy {
	bool described;
	bool allow_nvhe;
};

bool trbe_cpu_has_units(void);
const char *trbe_cpu_online(struct trbe_cpu *cpu, const struct trbe_cpu_policy *policy);
void trbe_cpu_offline(struct trbe_cpu *cpu);
void trbe_cpu_suspend(struct trbe_cpu *cpu);
void trbe_cpu_resume(struct trbe_cpu *cpu);

#endif /* _ARM_TRBE_CPU_H */
