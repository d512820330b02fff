/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_HOP_H
#define _REVERE_HOP_H

#include <linux/pid.h>

#include "function.h"

/**
 * struct revere_hop - an ASN whose monitoring owner is this function
 * @path: its id and ends, as traces show them
 * @pid: the process that it belongs to, or NULL
 * @table: its profiling table, which starts as zero
 * @pmu_entry: in its PMU's list
 * @mode: how it is traced
 * @next_sequence: what the tracepoint expects of its next record, or 0 for any
 */
struct revere_hop {
	struct revere_path_record path;
	struct pid *pid;
	struct revere_dma table;
	struct list_head pmu_entry;
	enum revere_trace_mode mode;
	u64 next_sequence;
};

static inline u64 revere_hop_counter(const struct revere_hop *hop, enum revere_prof_event event)
{
	const u64 *table = hop->table.cpu;

	return READ_ONCE(table[event]);
}

int revere_hop_add(struct revere_function *fn, const struct revere_path_record *path,
		   struct pid *pid);
void revere_hop_remove(struct revere_function *fn, u32 asn);
int revere_hops_set_mode(struct revere_function *fn, u32 session, enum revere_trace_mode mode);
int revere_hops_report_overflow(struct revere_function *fn, bool report);
int revere_hops_flush(struct revere_function *fn);

#endif /* _REVERE_HOP_H */
