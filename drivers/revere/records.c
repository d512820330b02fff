// SPDX-License-Identifier: GPL-2.0
/*
 * Moves trace records from the device's ring to the reader's.
 *
 * The device's ring applies back-pressure, and is emptied only as fast as the
 * reader makes room, so nothing is lost. But a reader that does not move for
 * STALL_LIMIT must not hold up traffic: until it moves again, records are
 * counted and dropped.
 *
 * A flight recorder takes the records into its history, which always has room.
 */

#include <linux/jiffies.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "collector.h"
#include "recorder.h"
#include "records.h"
#include "stream.h"

#define STALL_LIMIT	HZ

static_assert(sizeof(struct revere_trace_record) == REVERE_MGT_MSG_BYTES);
static_assert(sizeof(struct revere_message_detail) == 2 * REVERE_RECORD_ALIGN);
static_assert(sizeof(struct revere_lost_record) == REVERE_RECORD_ALIGN);

/**
 * struct pending_path - a path record that must not overtake older messages
 * @entry: in &revere_trace.paths
 * @index: its place among the records of the device's ring
 * @record: the record
 */
struct pending_path {
	struct list_head entry;
	u64 index;
	struct revere_path_record record;
};

static struct revere_ring *device_ring(struct revere_trace *trace)
{
	return &trace->fn->rings[REVERE_MGT_TRACE];
}

static struct revere_stream *destination(struct revere_trace *trace)
{
	return trace->history.records ? &trace->history : &trace->ring;
}

/* The end of the device's records that are for this reader. */
static u64 end_index(struct revere_trace *trace)
{
	return max(min(trace->fn->collector.written, trace->stop_index), device_ring(trace)->index);
}

static void queue_path(struct revere_trace *trace, const struct revere_hop *hop, u64 index)
{
	struct pending_path *path = kmalloc(sizeof(*path), GFP_KERNEL);

	/* The messages are still traced, only without names. */
	if (!path)
		return;

	path->index = index;
	path->record = hop->path;
	path->record.header.time = ktime_get_raw_ns();
	path->record.pid = pid_nr_ns(hop->pid, trace->pid_ns);
	list_add_tail(&path->entry, &trace->paths);
}

/* Describes a new ASN to the reader, if there is one. */
void revere_records_announce(struct revere_function *fn, const struct revere_hop *hop)
{
	struct revere_trace *trace = fn->trace;
	u64 written;

	if (!trace || trace->state != REVERE_TRACE_RUNNING || trace->dropping)
		return;

	/* The records so far may belong to an earlier user of the same ASN. */
	if (!revere_collector_written(fn, &written))
		queue_path(trace, hop, written);
}

/* Describes all ASNs, to a reader that has no older records to come. */
void revere_records_announce_all(struct revere_trace *trace)
{
	struct revere_hop *hop;
	unsigned long asn;

	xa_for_each(&trace->fn->hops, asn, hop)
		queue_path(trace, hop, device_ring(trace)->index);
}

void revere_records_forget_paths(struct revere_trace *trace)
{
	struct pending_path *path, *next;

	list_for_each_entry_safe(path, next, &trace->paths, entry)
		kfree(path);
	INIT_LIST_HEAD(&trace->paths);
}

/* Returns where to write a record, or NULL if the reader must make room first. */
static void *reserve(struct revere_trace *trace, u32 size)
{
	struct revere_stream *stream = destination(trace);

	if (stream == &trace->history)
		revere_recorder_make_room(trace, size);
	return revere_stream_fits(stream, size) ? revere_stream_append(stream, size) : NULL;
}

static void put_loss(struct revere_trace *trace)
{
	if (trace->lost)
		revere_stream_put_loss(&trace->ring, trace->lost, ktime_get_raw_ns());
	trace->lost = 0;
}

static __always_inline void convert(struct revere_message_detail *restrict to,
				    const struct revere_trace_record *restrict from,
				    u64 clock_offset)
{
	u32 flags = from->flags, sockets = from->sockets;
	struct revere_message_record *message = &to->message;

	message->header.type = REVERE_RECORD_MESSAGE;
	message->header.size = sizeof(*to);
	message->header.asn = from->asn;
	message->header.time = from->timestamp + clock_offset;
	message->length = revere_record_length(from);
	message->source.function = from->src_function;
	message->source.ami = from->src_ami;
	message->source.ams = FIELD_GET(REVERE_ASN_SRC_AMS, sockets);
	message->source.flags = flags & REVERE_TRACE_SRC_HW ? REVERE_SOCKET_HARDWARE : 0;
	message->destination.function = from->dst_function;
	message->destination.ami = from->dst_ami;
	message->destination.ams = FIELD_GET(REVERE_ASN_DST_AMS, sockets);
	message->destination.flags = flags & REVERE_TRACE_DST_HW ? REVERE_SOCKET_HARDWARE : 0;
	to->sequence = from->sequence;
	to->agent_ns = from->agent_ns;
	to->stall_ns = from->stall_ns;

	/* Two stores in place of six: a body size of 0 with the origin, then all the rest. */
	*(u64 *)&to->body_size = *(const u64 *)&from->body_bytes & ~(u64)U16_MAX;
	*(u64 *)&to->priority = FIELD_GET(REVERE_TRACE_PRIO, flags);
}

/* The fast way, for records without bodies that wrap around neither ring. Returns how many. */
static u32 put_run(struct revere_trace *trace, u64 end)
{
	struct revere_stream *stream = destination(trace);
	struct revere_ring *ring = device_ring(trace);
	const struct revere_trace_record *from = revere_collector_record(trace->fn, ring->index);
	u64 clock_offset = trace->fn->collector.clock_offset;
	struct revere_message_detail *to;
	u32 run;

	if (trace->body_size)
		return 0;

	run = min(revere_stream_room(stream), revere_stream_to_end(stream)) / sizeof(*to);
	run = umin(run, umin(end - ring->index, ring->slots - (ring->index & (ring->slots - 1))));
	to = revere_stream_append(stream, run * sizeof(*to));
	for (const struct revere_trace_record *last = from + run; from != last; from++, to++)
		convert(to, from, clock_offset);
	return run;
}

static bool put_message(struct revere_trace *trace)
{
	const struct revere_trace_record *from =
		revere_collector_record(trace->fn, device_ring(trace)->index);
	u32 offered = READ_ONCE(from->body_bytes), body = min(offered, trace->body_size);
	u32 padded = round_up(body, REVERE_RECORD_ALIGN);
	struct revere_message_detail *to = reserve(trace, sizeof(*to) + padded);

	if (!to)
		return false;

	convert(to, from, trace->fn->collector.clock_offset);
	to->message.header.size = sizeof(*to) + padded;
	to->body_size = body;
	if (body && (body < offered || from->flags & REVERE_TRACE_TRUNCATED))
		to->flags = REVERE_MESSAGE_TRUNCATED;
	memcpy_and_pad(to + 1, padded, from + 1, body, 0);
	return true;
}

/* Returns whether all up to the device's index @end fitted. */
static bool put_messages(struct revere_trace *trace, u64 end)
{
	struct revere_ring *ring = device_ring(trace);

	while (ring->index < end) {
		u32 count = put_run(trace, end) ?: put_message(trace);

		if (!count)
			return false;
		ring->index += count;
	}
	return true;
}

static bool put_all(struct revere_trace *trace)
{
	struct pending_path *path, *next;
	u64 end = end_index(trace);

	list_for_each_entry_safe(path, next, &trace->paths, entry) {
		struct revere_path_record *to;

		if (!put_messages(trace, min(path->index, end)))
			return false;
		to = reserve(trace, sizeof(*to));
		if (!to)
			return false;
		*to = path->record;
		list_del(&path->entry);
		kfree(path);
	}
	return put_messages(trace, end);
}

static void drop(struct revere_trace *trace)
{
	u64 count = end_index(trace) - device_ring(trace)->index;

	trace->lost += count;
	trace->fn->stats[REVERE_STAT_LOST_RECORDS] += count;
	device_ring(trace)->index += count;
	revere_records_forget_paths(trace);
}

void revere_records_publish(struct revere_trace *trace)
{
	/* The reader must see the records before the head that covers them. */
	smp_store_release(&trace->control->head, trace->ring.head);
	if (trace->ring.head != trace->ring.tail)
		wake_up_all(&trace->wait);
}

/**
 * revere_records_hand_over() - move as many records as the reader has room for
 * @trace: the reader
 * @overwritten: how many the device has just overwritten, in a flight recorder
 */
void revere_records_hand_over(struct revere_trace *trace, u64 overwritten)
{
	/* The reader is done with the records before this; any value is harmless. */
	u64 tail = smp_load_acquire(&trace->control->tail);
	bool moved = tail != trace->ring.tail;

	trace->ring.tail = tail;
	if (moved || !trace->blocked)
		trace->tail_moved = jiffies;

	if (overwritten) {
		revere_recorder_make_room(trace, sizeof(struct revere_lost_record));
		revere_stream_put_loss(&trace->history, overwritten, ktime_get_raw_ns());
	}
	if (trace->dropping) {
		drop(trace);
		if (moved && revere_stream_fits(&trace->ring, sizeof(struct revere_lost_record))) {
			trace->dropping = false;
			put_loss(trace);
			revere_records_announce_all(trace);
		}
	}
	if (!trace->dropping) {
		WRITE_ONCE(trace->blocked, !put_all(trace));
		if (trace->blocked && time_after(jiffies, trace->tail_moved + STALL_LIMIT)) {
			trace->dropping = true;
			drop(trace);
		}
	}
	revere_records_publish(trace);
}

/* Reports what has not been handed over as lost. No more records may be added. */
void revere_records_finish(struct revere_trace *trace)
{
	if (trace->history.records)
		revere_recorder_unload(trace);
	drop(trace);
	put_loss(trace);
	revere_records_publish(trace);
}
