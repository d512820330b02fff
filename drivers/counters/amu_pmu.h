/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ARM_AMU_PMU_H
#define _ARM_AMU_PMU_H

#include <linux/perf_event.h>

#include "amu_cpu.h"

struct amu_pmu {
	struct pmu pmu;
	struct amu_cpu __percpu *cpus;
};

int amu_pmu_register(struct amu_pmu *amu_pmu, const char *name);

#endif /* _ARM_AMU_PMU_H */
