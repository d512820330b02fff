/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM revere

#if !defined(_REVERE_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define _REVERE_EVENTS_H

#include <linux/tracepoint.h>

#include "collector.h"
#include "tracepoints.h"

TRACE_EVENT_FN(revere_message,
	       TP_PROTO(struct revere_function *fn, const struct revere_path_record *path,
			const struct revere_trace_record *record),
	       TP_ARGS(fn, path, record),
	       TP_STRUCT__entry(__field(u64, time)
				__field(u64, sequence)
				__field(u32, device)
				__field(u32, asn)
				__field(u32, session)
				__field(u32, length)
				__field(u32, agent_ns)
				__field(u32, stall_ns)
				__array(char, source, REVERE_NAME_SIZE)
				__array(char, destination, REVERE_NAME_SIZE)),
	       TP_fast_assign(__entry->time = record->timestamp + fn->collector.clock_offset;
			      __entry->sequence = record->sequence;
			      __entry->device = MINOR(fn->dev.devt);
			      __entry->asn = record->asn;
			      __entry->session = path->session;
			      __entry->length = revere_record_length(record);
			      __entry->agent_ns = record->agent_ns;
			      __entry->stall_ns = record->stall_ns;
			      strscpy_pad(__entry->source, path->source);
			      strscpy_pad(__entry->destination, path->destination);),
	       TP_printk("revere%u asn=%u session=%u %s -> %s sequence=%llu length=%u time=%llu agent_ns=%u stall_ns=%u",
			 __entry->device, __entry->asn, __entry->session, __entry->source,
			 __entry->destination, __entry->sequence, __entry->length, __entry->time,
			 __entry->agent_ns, __entry->stall_ns),
	       revere_tracepoints_enable, revere_tracepoints_disable);

TRACE_EVENT(revere_lost,
	    TP_PROTO(struct revere_function *fn, u32 asn, u64 count),
	    TP_ARGS(fn, asn, count),
	    TP_STRUCT__entry(__field(u64, count)
			     __field(u32, device)
			     __field(u32, asn)),
	    TP_fast_assign(__entry->count = count;
			   __entry->device = MINOR(fn->dev.devt);
			   __entry->asn = asn;),
	    TP_printk("revere%u asn=%u count=%llu", __entry->device, __entry->asn, __entry->count));

TRACE_EVENT(revere_counter_overflow,
	    TP_PROTO(struct revere_function *fn, const struct revere_counter_overflow *overflow),
	    TP_ARGS(fn, overflow),
	    TP_STRUCT__entry(__field(u32, device)
			     __field(u16, function)
			     __field(u16, ami)
			     __field(u16, counter)
			     __field(bool, hardware)),
	    TP_fast_assign(__entry->device = MINOR(fn->dev.devt);
			   __entry->function = overflow->function;
			   __entry->ami = overflow->ami;
			   __entry->counter = overflow->counter;
			   __entry->hardware = overflow->socket & REVERE_OVERFLOW_HW;),
	    TP_printk("revere%u source=f%u.%s%u counter=%u", __entry->device, __entry->function,
		      __entry->hardware ? "hw" : "sw", __entry->ami, __entry->counter));

#endif /* _REVERE_EVENTS_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE events
#include <trace/define_trace.h>
