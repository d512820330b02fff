// SPDX-License-Identifier: GPL-2.0
/*
 * The flight recorder. Its history is out of the reader's reach, and loses only
 * whole records, so the reader never sees one being overwritten.
 */

#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <linux/vmalloc.h>

#include "recorder.h"
#include "stream.h"

/* Returns NULL if the history is empty. */
static const struct revere_record *oldest(const struct revere_trace *trace)
{
	const struct revere_stream *history = &trace->history;

	return history->head == history->tail ? NULL : revere_stream_at(history, history->tail);
}

/* Younger messages may still need it. Without memory, they only lack their names. */
static void keep_path(struct revere_trace *trace, const struct revere_record *path)
{
	void *copy = kmemdup(path, path->size, GFP_KERNEL);
	void *previous = xa_store(&trace->old_paths, path->asn, copy, GFP_KERNEL);

	if (xa_is_err(previous)) {
		kfree(copy);
		return;
	}
	trace->old_path_count += !!copy - !!previous;
	kfree(previous);
}

static void overwrite_oldest(struct revere_trace *trace)
{
	const struct revere_record *record = oldest(trace);

	if (record->type == REVERE_RECORD_MESSAGE)
		trace->lost++;
	else if (record->type == REVERE_RECORD_LOST)
		trace->lost += container_of(record, struct revere_lost_record, header)->count;
	else if (record->type == REVERE_RECORD_PATH)
		keep_path(trace, record);
	trace->history.tail += record->size;
}

void revere_recorder_make_room(struct revere_trace *trace, u32 size)
{
	while (!revere_stream_fits(&trace->history, size))
		overwrite_oldest(trace);
}

/* A loss record, the old paths and the history, with the most padding that they can need. */
static u64 unloaded_size(const struct revere_trace *trace)
{
	return sizeof(struct revere_lost_record) +
	       (trace->old_path_count + 1) * sizeof(struct revere_path_record) +
	       trace->history.head - trace->history.tail +
	       round_up(trace->body_size, REVERE_RECORD_ALIGN);
}

/* Moves the newest records to the reader's ring, after a count of those that are missing. */
void revere_recorder_unload(struct revere_trace *trace)
{
	struct revere_stream *ring = &trace->ring;
	const struct revere_record *record;
	struct revere_path_record *path;
	unsigned long asn;

	while (oldest(trace) && unloaded_size(trace) > revere_stream_room(ring))
		overwrite_oldest(trace);

	if (trace->lost && revere_stream_fits(ring, sizeof(struct revere_lost_record))) {
		record = oldest(trace);
		revere_stream_put_loss(ring, trace->lost,
				       record && record->time ? record->time : ktime_get_raw_ns());
		trace->lost = 0;
	}

	xa_for_each(&trace->old_paths, asn, path) {
		if (!revere_stream_put(ring, path, sizeof(*path)))
			break;
		kfree(xa_erase(&trace->old_paths, asn));
		trace->old_path_count--;
	}

	while ((record = oldest(trace))) {
		if (record->type == REVERE_RECORD_PAD ||
		    revere_stream_put(ring, record, record->size))
			trace->history.tail += record->size;
		else
			overwrite_oldest(trace);
	}
}

void revere_recorder_free(struct revere_trace *trace)
{
	unsigned long asn;
	void *path;

	xa_for_each(&trace->old_paths, asn, path)
		kfree(path);
	xa_destroy(&trace->old_paths);
	vfree(trace->history.records);
}
