/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ARM_TRBE_PMU_H
#define _ARM_TRBE_PMU_H

#include <linux/percpu.h>

#include "cpu.h"

DECLARE_PER_CPU(struct trbe_cpu, trbe_cpus);

extern struct pmu trbe_pmu;

#endif /* _ARM_TRBE_PMU_H */
