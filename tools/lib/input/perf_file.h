/* SPDX-License-Identifier: GPL-2.0 */
/* The container of a perf.data: its header, records and table of build ids. */
#ifndef ARMSCOPE_PERF_FILE_H
#define ARMSCOPE_PERF_FILE_H

#include <linux/perf_event.h>

#include "decode/losses.h"

/* Records that perf itself adds to the kernel's, and kernel ones that old headers lack. */
enum {
	RECORD_AUX_OUTPUT_HW_ID	= 21,
	RECORD_FIRST_SYNTHETIC	= 64,
	RECORD_TRACING_DATA	= 66,
	RECORD_AUXTRACE_INFO	= 70,
	RECORD_AUXTRACE		= 71,
	RECORD_TIME_CONV	= 79,
	RECORD_COMPRESSED	= 81,
	RECORD_COMPRESSED2	= 83,
	RECORD_TYPE_LIMIT	= 128,
};

#define NO_ID	(~0U)		/* in place of a CPU or a thread */

struct perf_record {
	u64 offset;
	u32 type;
	u16 misc;
	const u8 *body;		/* between the header and the sample ID */
	size_t size;

	/* From the sample ID; NO_ID or 0 if it has none */
	u32 pid;
	u32 tid;
	u32 cpu;
	u64 time;

	/* What follows an AUXTRACE record, as far as the file has it */
	u64 payload_offset;
	u64 payload_size;
};

struct perf_file {
	struct file file;
	struct losses *losses;
	u64 data_start;
	u64 data_end;
	u64 sample_type;		/* of the first event */
	bool all_timed;			/* every event's records have a time */
	struct event_id *ids;
	size_t nr_ids;
	struct named_build_id *build_ids;
	size_t nr_build_ids;
};

bool perf_file_open(struct perf_file *perf, const char *path, struct losses *losses,
		    struct armscope_error *error);
void perf_file_close(struct perf_file *perf);
bool perf_file_next(const struct perf_file *perf, u64 *offset, struct perf_record *record);
bool perf_record_has(const struct perf_file *perf, const struct perf_record *record, size_t size);
const struct build_id *perf_file_build_id(const struct perf_file *perf, const char *name);

#endif /* ARMSCOPE_PERF_FILE_H */
