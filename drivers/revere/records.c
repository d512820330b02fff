// SPDX-License-Identifier: GPL-2.0
/*
 * Moves trace records from the device's ring to the reader's.
 *
 * The device's ring applies back-pressure, and is emptied only as fast as the
 * reader makes room, so nothing is lost. But a reader that does not move for
 * STALL_LIMIT must not hold up traffic: until it moves again, records are
 * counted and dropped.
 */

#include <linux/jiffies.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "command.h"
#include "records.h"

#define STALL_LIMIT	HZ

static_assert(sizeof(struct revere_trace_record) == REVERE_MGT_MSG_BYTES);
static_assert(sizeof(struct revere_message_record) == REVERE_RECORD_ALIGN);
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

static const char *stop_name(const struct revere_session *session, unsigned int stop)
{
	if (!stop || stop > session->args.chain_length)
		return session->comm;
	return session->fn->accelerators[session->args.chain[stop - 1]].name;
}

static void queue_paths(struct revere_trace *trace, struct revere_session *session, u64 index)
{
	for (unsigned int hop = 0; hop < session->hops; hop++) {
		struct pending_path *path = kzalloc(sizeof(*path), GFP_KERNEL);

		/* The messages are still traced, only without names. */
		if (!path)
			return;

		path->index = index;
		path->record = (struct revere_path_record){
			.header.type = REVERE_RECORD_PATH,
			.header.size = sizeof(path->record),
			.header.asn = session->args.asn[hop],
			.header.time = ktime_get_raw_ns(),
			.pid = session->pid,
			.flags = (hop ? REVERE_PATH_FROM_ACCELERATOR : 0) |
				 (hop + 1 < session->hops ? REVERE_PATH_TO_ACCELERATOR : 0),
			.session = session->serial,
			.hop = hop,
		};
		strscpy(path->record.source, stop_name(session, hop));
		strscpy(path->record.destination, stop_name(session, hop + 1));
		list_add_tail(&path->entry, &trace->paths);
	}
}

/* Describes a new session to the reader, if there is one. */
void revere_records_announce(struct revere_session *session)
{
	struct revere_trace *trace = session->fn->trace;
	int pending;

	if (!trace || trace->state != REVERE_TRACE_RUNNING || trace->dropping)
		return;

	/* The records so far may belong to an earlier user of the same ASNs. */
	pending = revere_ring_pending(trace->fn, REVERE_MGT_TRACE);
	if (pending >= 0)
		queue_paths(trace, session, device_ring(trace)->index + pending);
}

/* Describes all sessions, to a reader that has no older records to come. */
void revere_records_announce_all(struct revere_trace *trace)
{
	struct revere_session *session;
	unsigned long ami;

	xa_for_each(&trace->fn->sessions, ami, session)
		queue_paths(trace, session, device_ring(trace)->index);
}

void revere_records_forget_paths(struct revere_trace *trace)
{
	struct pending_path *path, *next;

	list_for_each_entry_safe(path, next, &trace->paths, entry)
		kfree(path);
	INIT_LIST_HEAD(&trace->paths);
}

/* In bytes. The last slot is kept back, so that a loss can always be reported. */
static u32 room(const struct revere_trace *trace)
{
	u64 used = trace->head - trace->tail;

	if (used > trace->size - sizeof(struct revere_lost_record))
		return 0;
	return trace->size - sizeof(struct revere_lost_record) - used;
}

static u32 bytes_to_end(const struct revere_trace *trace)
{
	return trace->size - (trace->head & (trace->size - 1));
}

static void *append(struct revere_trace *trace, u32 size)
{
	void *record = trace->records + (trace->head & (trace->size - 1));

	trace->head += size;
	return record;
}

static bool put_path(struct revere_trace *trace, const struct revere_path_record *path)
{
	u32 padding = bytes_to_end(trace) < sizeof(*path) ? bytes_to_end(trace) : 0;

	if (room(trace) < padding + sizeof(*path))
		return false;
	if (padding) {
		struct revere_record *pad = memset(append(trace, padding), 0, padding);

		pad->type = REVERE_RECORD_PAD;
		pad->size = padding;
	}
	memcpy(append(trace, sizeof(*path)), path, sizeof(*path));
	return true;
}

static void put_loss(struct revere_trace *trace)
{
	struct revere_lost_record record = {
		.header.type = REVERE_RECORD_LOST,
		.header.size = sizeof(record),
		.header.time = ktime_get_raw_ns(),
		.count = trace->lost,
	};

	if (trace->lost)
		memcpy(append(trace, sizeof(record)), &record, sizeof(record));
	trace->lost = 0;
}

static void convert(struct revere_message_record *to, const struct revere_trace_record *from,
		    u64 clock_offset)
{
	u32 flags = from->flags, sockets = from->sockets;

	to->header.type = REVERE_RECORD_MESSAGE;
	to->header.size = sizeof(*to);
	to->header.asn = from->asn;
	to->header.time = from->timestamp + clock_offset;
	to->length = REVERE_MSG_BYTES(FIELD_GET(REVERE_TRACE_LOG2_MSG_LENGTH, flags));
	to->source.function = from->src_function;
	to->source.ami = from->src_ami;
	to->source.ams = FIELD_GET(REVERE_ASN_SRC_AMS, sockets);
	to->source.flags = flags & REVERE_TRACE_SRC_HW ? REVERE_SOCKET_HARDWARE : 0;
	to->destination.function = from->dst_function;
	to->destination.ami = from->dst_ami;
	to->destination.ams = FIELD_GET(REVERE_ASN_DST_AMS, sockets);
	to->destination.flags = flags & REVERE_TRACE_DST_HW ? REVERE_SOCKET_HARDWARE : 0;
}

/* Returns whether all up to the device's index @end fitted. */
static bool put_messages(struct revere_trace *trace, u64 end)
{
	struct revere_ring *ring = device_ring(trace);
	u64 left = umin(end - ring->index, room(trace) / sizeof(struct revere_message_record));
	u64 clock_offset = trace->clock_offset;

	/* In runs that wrap around neither ring. */
	while (left) {
		const struct revere_trace_record *from = revere_ring_slot(ring);
		struct revere_message_record *to;
		u32 run = umin(left, umin(ring->slots - (ring->index & (ring->slots - 1)),
					  bytes_to_end(trace) / sizeof(*to)));

		to = append(trace, run * sizeof(*to));
		ring->index += run;
		left -= run;
		while (run--)
			convert(to++, from++, clock_offset);
	}
	return ring->index == end;
}

static bool put_all(struct revere_trace *trace, u64 end)
{
	struct pending_path *path, *next;

	list_for_each_entry_safe(path, next, &trace->paths, entry) {
		if (!put_messages(trace, path->index) || !put_path(trace, &path->record))
			return false;
		list_del(&path->entry);
		kfree(path);
	}
	return put_messages(trace, end);
}

static void drop(struct revere_trace *trace, u64 end)
{
	trace->lost += end - device_ring(trace)->index;
	device_ring(trace)->index = end;
	revere_records_forget_paths(trace);
}

static void publish(struct revere_trace *trace)
{
	/* The reader must see the records before the head that covers them. */
	smp_store_release(&trace->control->head, trace->head);
	if (trace->head != trace->tail)
		wake_up_all(&trace->wait);
}

/**
 * revere_records_hand_over() - move as many records as the reader has room for
 * @trace: the reader
 *
 * Return: 0, or -EPROTO if the device's index is wild.
 */
int revere_records_hand_over(struct revere_trace *trace)
{
	int pending = revere_ring_pending(trace->fn, REVERE_MGT_TRACE);
	/* The reader is done with the records before this; any value is harmless. */
	u64 tail = smp_load_acquire(&trace->control->tail);
	u64 start = device_ring(trace)->index;
	bool moved = tail != trace->tail;

	if (pending < 0)
		return pending;

	trace->tail = tail;
	if (moved || !trace->blocked)
		trace->tail_moved = jiffies;

	if (trace->dropping) {
		drop(trace, start + pending);
		if (moved && room(trace) >= sizeof(struct revere_lost_record)) {
			trace->dropping = false;
			put_loss(trace);
			revere_records_announce_all(trace);
		}
	}
	if (!trace->dropping) {
		WRITE_ONCE(trace->blocked, !put_all(trace, start + pending));
		if (trace->blocked && time_after(jiffies, trace->tail_moved + STALL_LIMIT)) {
			trace->dropping = true;
			drop(trace, start + pending);
		}
	}

	if (device_ring(trace)->index != start)
		revere_ring_release(trace->fn, REVERE_MGT_TRACE);
	publish(trace);
	return 0;
}

/* Hands over what fits, and reports the rest as lost. No more records may be added. */
void revere_records_give_up(struct revere_trace *trace)
{
	if (!revere_records_hand_over(trace))
		drop(trace, device_ring(trace)->index +
			    max(revere_ring_pending(trace->fn, REVERE_MGT_TRACE), 0));
	put_loss(trace);
	publish(trace);
}
