// SPDX-License-Identifier: GPL-2.0
/* While revere:revere_message is in use, every function that may trace feeds it. */

#include "collector.h"
#include "hop.h"
#include "service.h"
#include "tracepoints.h"

#define CREATE_TRACE_POINTS
#include "events.h"

/* Protects the next two. Taken before a function's lock. */
static DEFINE_MUTEX(functions_lock);
static LIST_HEAD(functions);
static bool in_use;

static void update(struct revere_function *fn)
{
	struct revere_hop *hop;
	unsigned long asn;

	guard(mutex)(&fn->lock);
	WRITE_ONCE(fn->collector.tracepoints, in_use);
	xa_for_each(&fn->hops, asn, hop)
		hop->next_sequence = 0;
	revere_collector_idle(fn);
	if (in_use)
		revere_service_kick(fn);
}

static void update_all(bool use)
{
	struct revere_function *fn;

	guard(mutex)(&functions_lock);
	in_use = use;
	list_for_each_entry(fn, &functions, tracepoint_entry)
		update(fn);
}

int revere_tracepoints_enable(void)
{
	update_all(true);
	return 0;
}

void revere_tracepoints_disable(void)
{
	update_all(false);
}

void revere_tracepoints_add(struct revere_function *fn)
{
	guard(mutex)(&functions_lock);
	list_add(&fn->tracepoint_entry, &functions);
	update(fn);
}

void revere_tracepoints_remove(struct revere_function *fn)
{
	guard(mutex)(&functions_lock);
	list_del(&fn->tracepoint_entry);
}

static void emit(struct revere_function *fn, const struct revere_trace_record *record)
{
	static const struct revere_path_record closed = { .source = "?", .destination = "?" };
	struct revere_hop *hop = xa_load(&fn->hops, record->asn);

	/* An older record belongs to an earlier user of the ASN. */
	if (!hop || record->timestamp + fn->collector.clock_offset < hop->path.header.time) {
		trace_revere_message(fn, &closed, record);
		return;
	}

	if (hop->next_sequence && record->sequence > hop->next_sequence)
		trace_revere_lost(fn, record->asn, record->sequence - hop->next_sequence);
	hop->next_sequence = record->sequence + 1;
	trace_revere_message(fn, &hop->path, record);
}

/* Fires the tracepoint for the collector's records from @index up to @end. */
void revere_tracepoints_emit(struct revere_function *fn, u64 index, u64 end)
{
	for (; index < end; index++)
		emit(fn, revere_collector_record(fn, index));
}
