/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_COLLECTOR_H
#define _REVERE_COLLECTOR_H

#include "function.h"

static inline bool revere_collector_exists(const struct revere_function *fn)
{
	return fn->rings[REVERE_MGT_TRACE].dma.cpu;
}

/* From the ring's index up to &revere_collector.written, these do not change. */
static inline const struct revere_trace_record *
revere_collector_record(const struct revere_function *fn, u64 index)
{
	const struct revere_ring *ring = &fn->rings[REVERE_MGT_TRACE];

	return (fn->collector.mirror ?: ring->dma.cpu) +
	       (index & (ring->slots - 1)) * ring->slot_size;
}

static inline u32 revere_record_length(const struct revere_trace_record *record)
{
	return REVERE_MSG_BYTES(FIELD_GET(REVERE_TRACE_LOG2_MSG_LENGTH, record->flags));
}

bool revere_may_trace(struct revere_function *fn);
int revere_collector_start(struct revere_function *fn, u32 body_size, bool overwrite);
void revere_collector_enable(struct revere_function *fn, bool enable);
void revere_collector_idle(struct revere_function *fn);
int revere_collector_written(struct revere_function *fn, u64 *written);
int revere_collect(struct revere_function *fn);

#endif /* _REVERE_COLLECTOR_H */
