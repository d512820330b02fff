/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_PMU_H
#define _REVERE_PMU_H

#include "function.h"

struct revere_hop;

int revere_pmu_attach(struct revere_function *fn);
void revere_pmu_detach(struct revere_function *fn);
#if IS_ENABLED(CONFIG_KUNIT)
int revere_pmu_type(struct revere_function *fn);
#endif
void revere_pmu_exit(void);
void revere_pmu_add_hop(struct revere_function *fn, struct revere_hop *hop);
void revere_pmu_remove_hop(struct revere_function *fn, struct revere_hop *hop);
void revere_pmu_keep_counting(struct revere_function *fn, bool keep);

#endif /* _REVERE_PMU_H */
