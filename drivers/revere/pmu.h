/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_PMU_H
#define _REVERE_PMU_H

#include "function.h"

/**
 * struct revere_counters - the counters of one ASN
 * @entry: in its PMU's list
 * @asn: the ASN
 * @table: its profiling table, which starts as zero
 */
struct revere_counters {
	struct list_head entry;
	u32 asn;
	const u64 *table;
};

int revere_pmu_attach(struct revere_function *fn);
void revere_pmu_detach(struct revere_function *fn);
void revere_pmu_exit(void);
void revere_pmu_add_counters(struct revere_function *fn, struct revere_counters *counters);
void revere_pmu_remove_counters(struct revere_function *fn, struct revere_counters *counters);

#endif /* _REVERE_PMU_H */
