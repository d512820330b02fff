/* SPDX-License-Identifier: GPL-2.0 */
/* Writes perf.data files and ELF programs, for cases that are hard to bring about in the lab. */
#ifndef ARMSCOPE_TESTS_PERF_RIG_H
#define ARMSCOPE_TESTS_PERF_RIG_H

#include <linux/perf_event.h>

#include "trace_rig.h"

#define RIG_CPUS	2
#define AUX_RAW		0x100

/* Where a program's code starts in its file, which is also its entry point. */
#define PROGRAM_ENTRY	0x100

struct recording {
	bool per_thread;		/* and then records have no time */
	bool system_wide;
	struct bytes *data;
	struct bytes *build_ids;
	u64 aux_heads[RIG_CPUS];

	/* These go into the records that follow. */
	u32 pid;
	u32 tid;
	u32 cpu;
	u64 time;			/* timestamps in the trace count the same units */
};

void write_program(const char *path, u8 build_id, const struct bytes *code);

void recording_start(struct recording *recording, u64 trcconfigr);
void record(struct recording *recording, u32 type, u16 misc, const struct bytes *body);
void record_build_id(struct recording *recording, const char *name, u8 build_id);
void record_mmap(struct recording *recording, const char *name, u64 address);
void record_exec(struct recording *recording);
void record_fork(struct recording *recording, u32 pid, u32 tid);
void record_hw_id(struct recording *recording, u8 trace_id, u32 sink);
void record_aux(struct recording *recording, u64 position, u64 size, u64 flags);
void record_aux_copy(struct recording *recording, const struct bytes *trace);
void record_trace(struct recording *recording, const struct bytes *trace, u64 flags);
struct bytes *recording_file(const struct recording *recording);

#endif /* ARMSCOPE_TESTS_PERF_RIG_H */
