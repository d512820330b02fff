/* SPDX-License-Identifier: GPL-2.0 */
/* A perf.data with CoreSight trace, as the parts of its reader see it. */
#ifndef ARMSCOPE_PERF_H
#define ARMSCOPE_PERF_H

#include "input.h"
#include "perf_file.h"
#include "tasks.h"

/* Which field of a context has the thread's ID. */
enum tid_source {
	TID_NOT_TRACED,
	TID_IN_CONTEXT_ID,
	TID_IN_VMID,
};

/* The trace unit of one CPU. */
struct perf_unit {
	u64 cpu;
	struct unit_config config;
	enum tid_source tid_source;
	bool virtual_time;		/* timestamps are from the counter behind perf's clock */
	bool announced;			/* by a HW_ID record */
	u8 trace_id;
	u32 sink;
	struct perf_input *perf;
	struct stream *stream;
};

/* Turns a counter value into perf's time. */
struct perf_clock {
	u64 shift;
	u64 multiplier;			/* 0 if the recording has no such record */
	u64 zero;
	u64 cycles;
	u64 mask;
};

/* One AUX record: trace that a sink collected without a break. */
struct chunk {
	u64 time;			/* when it ended; ~0 if that is unknown */
	u64 begin;			/* it began no earlier than this */
	u64 record_offset;
	u64 position;			/* in its AUX buffer; after matching, in the file */
	u64 size;
	u32 cpu;
	u32 tid;			/* NO_ID if the event follows no one task */
	bool raw;
	bool overwritten;		/* from a snapshot, whose position marks the end */
};

struct chunks {
	struct chunk *list;
	size_t count;
	struct aux_copy *copies;
	size_t nr_copies;
	bool per_thread;
	bool system_wide;
};

struct perf_kernel {
	const char *kcore_folder;
	const char *anchor;		/* a symbol, and its address in the running kernel */
	u64 anchor_address;
	struct armscope_space *space;
	bool is_static;			/* the code is from vmlinux */
};

struct perf_input {
	struct armscope_input input;
	struct perf_file file;
	struct perf_unit *units;	/* by CPU */
	size_t nr_units;
	bool has_announcements;
	struct perf_clock clock;
	struct chunks chunks;
	struct task_record *task_records;
	size_t nr_task_records;
	struct tasks tasks;
	struct perf_kernel kernel;
	struct armscope_space *no_space;

	/* While decoding */
	struct decoder *decoder;
	const struct chunk *chunk;
};

/* perf_units.c */
const char *perf_read_units(struct perf_input *perf, const struct perf_record *record);
void perf_read_hw_id(struct perf_input *perf, const struct perf_record *record);
void perf_read_clock(struct perf_input *perf, const struct perf_record *record);
struct perf_unit *perf_unit_of_cpu(const struct perf_input *perf, u32 cpu);
struct perf_unit *perf_unit_of_trace_id(const struct perf_input *perf, u8 id, u32 cpu);
bool perf_convert_time(const struct perf_unit *unit, u64 timestamp, u64 *time);

/* perf_chunks.c */
void perf_read_aux(struct perf_input *perf, const struct perf_record *record);
void perf_read_aux_copy(struct perf_input *perf, const struct perf_record *record);
void perf_match_chunks(struct perf_input *perf);

/* perf_tasks.c */
void perf_note_task_record(struct perf_input *perf, const struct perf_record *record);
void perf_replay_tasks(struct perf_input *perf);

/* perf_kernel.c */
void perf_kernel_map(struct perf_input *perf, const char *name, u64 page_offset);
const struct armscope_space *perf_kernel_space(struct perf_input *perf);

/* A thread's own buffer is in order, so without times the place in the file will do. */
static inline bool perf_time_is_offset(const struct perf_input *perf)
{
	return perf->chunks.per_thread && !perf->file.all_timed;
}

#endif /* ARMSCOPE_PERF_H */
