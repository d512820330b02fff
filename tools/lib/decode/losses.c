// SPDX-License-Identifier: GPL-2.0
#include "losses.h"

#define LARGER_AUX_BUFFER "record with a larger AUX buffer, such as perf record -m ,64M"

static const struct armscope_loss descriptions[NR_LOSS_KINDS] = {
	[LOSS_FILE_TRUNCATED] = {
		.kind = "truncated_file", .unit = "place", .damage = true,
		.what = "the file is truncated",
		.fix = "copy it again, or let the recording finish",
	},
	[LOSS_FILE_DAMAGED] = {
		.kind = "damaged_file", .unit = "place", .damage = true,
		.what = "the file is damaged",
		.fix = "copy or record it again",
	},
	[LOSS_BAD_PACKET] = {
		.kind = "bad_packet", .unit = "place", .damage = true,
		.what = "the trace is damaged, and was skipped up to the next sync point",
		.fix = "copy or record it again",
	},
	[LOSS_BUILD_IDS] = {
		.kind = "lost_build_ids", .unit = "table",
		.what = "the recording's build ids are lost, so binaries were matched by name only",
		.fix = "make sure that they are the ones that ran",
	},
	[LOSS_OVERFLOW] = {
		.kind = "overflow", .unit = "time",
		.what = "the trace unit overflowed and dropped trace",
		.fix = "trace less: use address filters, and leave out cycle counts",
	},
	[LOSS_BUFFER_FULL] = {
		.kind = "buffer_full", .unit = "time",
		.what = "trace was lost because the buffer was full",
		.fix = LARGER_AUX_BUFFER,
	},
	[LOSS_BUFFER_STOPPED] = {
		.kind = "buffer_stopped", .unit = "time",
		.what = "trace was lost while the driver restarted the buffer",
		.fix = LARGER_AUX_BUFFER,
	},
	[LOSS_RECORDS] = {
		.kind = "lost_records", .unit = "record",
		.what = "perf lost records, which may have described trace or mappings",
		.fix = "record with a larger data buffer, such as perf record -m 16M",
	},
	[LOSS_TRACE_ABSENT] = {
		.kind = "absent_trace", .unit = "byte",
		.what = "trace was collected but is not in the file",
		.fix = "a snapshot (perf record -S) keeps only the newest; otherwise record again",
	},
	[LOSS_TRACE_UNCLAIMED] = {
		.kind = "unclaimed_trace", .unit = "byte",
		.what = "trace was skipped because no AUX record describes it",
		.fix = "record with a larger data buffer, such as perf record -m 16M",
	},
	[LOSS_UNKNOWN_SOURCE] = {
		.kind = "unknown_source", .unit = "byte",
		.what = "trace was skipped because its source is not a known ETE or ETMv4 unit",
		.fix = "nothing, if other kinds of source share the buffer",
	},
	[LOSS_UNSYNCHRONIZED] = {
		.kind = "unsynchronized", .unit = "byte",
		.what = "trace before a sync point cannot be decoded",
		.fix = "use a buffer large enough not to wrap",
	},
	[LOSS_NO_CONTEXT] = {
		.kind = "no_context", .unit = "time",
		.what = "code ran before the trace gave its instruction set and exception level",
		.fix = "nothing, if the trace starts in the middle of a run",
	},
	[LOSS_UNMAPPED] = {
		.kind = "unmapped_code", .unit = "time",
		.what = "execution reached an address where the input has no code",
		.fix = "add the code to the snapshot, or record with context IDs (contextid)",
	},
	[LOSS_MISMATCH] = {
		.kind = "code_mismatch", .unit = "time",
		.what = "the trace contradicts the code, so ranges near there may be wrong",
		.fix = "supply the code exactly as it ran",
	},
	[LOSS_RETURN_STACK] = {
		.kind = "return_stack", .unit = "time",
		.what = "a return could not be followed, because its call was not decoded",
		.fix = "supply all the code, or record without retstack",
	},
	[LOSS_Q] = {
		.kind = "q_element", .unit = "time",
		.what = "the trace leaves out the path of some instructions",
		.fix = "trace with Q elements off",
	},
	[LOSS_TRANSACTION] = {
		.kind = "failed_transaction", .unit = "time",
		.what = "a transaction failed, and the result includes what it undid",
		.fix = "nothing",
	},
	[LOSS_STATIC_KERNEL] = {
		.kind = "static_kernel", .unit = "file",
		.what = "vmlinux lacks the branches that the running kernel patched into itself",
		.fix = "record with perf record --kcore",
	},
	[LOSS_OTHER_BUFFERS] = {
		.kind = "other_buffers", .unit = "buffer",
		.what = "the snapshot has more trace buffers than this first one",
		.fix = "choose one with --buffer",
	},
};

void losses_add_damage(struct losses *losses, enum loss_kind kind, u64 offset)
{
	if (!losses->count[kind]++ || offset < losses->offset[kind])
		losses->offset[kind] = offset;
}

/* Returns an array to free(), whose text belongs to @objects. */
struct armscope_loss *losses_list(const struct losses *losses, const struct objects *objects,
				  size_t *count)
{
	struct armscope_loss *list = NULL, *loss;

	*count = 0;
	for (int kind = 0; kind < NR_LOSS_KINDS; kind++) {
		if (!losses->count[kind])
			continue;
		loss = array_add(&list, count);
		*loss = descriptions[kind];
		loss->count = losses->count[kind];
		loss->offset = losses->offset[kind];
	}
	for (size_t i = 0; i < objects->count; i++) {
		const struct object *object = objects->all[i];

		if (!object->misses)
			continue;
		*array_add(&list, count) = (struct armscope_loss){
			.kind = "missing_code", .count = object->misses, .unit = "time",
			.object = object->name,
			.what = object->problem ?: "the file has no code at an address that ran",
			.fix = object->fix ?: "supply the file exactly as it ran",
		};
	}
	return list;
}
