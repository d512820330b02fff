/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ARM_TRBE_RING_H
#define _ARM_TRBE_RING_H

#include <linux/perf_event.h>

#include "trbe.h"

/**
 * struct trbe_ring - a perf AUX buffer, mapped for the buffer unit
 * @data: its pages, twice in a row, after @scratch
 * @size: in bytes, a power of two
 * @scratch: a page for the unit to wrap into
 * @announced: perf has been told which trace unit writes here
 * @in_gap: the last thing that perf was told of is a loss
 */
struct trbe_ring {
	u8 *data;
	unsigned long size;
	struct page *scratch;
	bool announced;
	bool in_gap;
};

struct trbe_ring *trbe_ring_create(void **pages, int nr_pages, int node);
void trbe_ring_destroy(struct trbe_ring *ring);

struct trbe_ring *trbe_ring_begin(struct perf_output_handle *handle, struct perf_event *event);
bool trbe_ring_window(struct trbe_ring *ring, const struct perf_output_handle *handle,
		      const struct trbe_unit *trbe, struct trbe_window *window);
unsigned long trbe_ring_seal(struct trbe_ring *ring, const struct perf_output_handle *handle,
			     const struct trbe_unit *trbe, u8 *end);
void trbe_ring_end(struct trbe_ring *ring, struct perf_output_handle *handle,
		   unsigned long size, bool lost);

#if IS_ENABLED(CONFIG_KUNIT)
void *trbe_aux_begin(struct perf_output_handle *handle, struct perf_event *event);
void trbe_aux_end(struct perf_output_handle *handle, unsigned long size);
void trbe_aux_announce(struct perf_event *event, u64 hw_id);
#endif

#endif /* _ARM_TRBE_RING_H */
