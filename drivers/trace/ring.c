// SPDX-License-Identifier: GPL-2.0
/* perf's AUX buffer: where the next trace goes, and the records that deliver it. */

#include <kunit/static_stub.h>
#include <kunit/visibility.h>
#include <linux/align.h>
#include <linux/cleanup.h>
#include <linux/export.h>
#include <linux/minmax.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include <armscope/ete_packets.h>

#include "ete.h"
#include "ring.h"

/* With less room than this, little but the opening sync would fit. */
#define TRBE_MIN_WINDOW		512
/* A tiny watermark would let the return from one interrupt raise the next. */
#define TRBE_MIN_WATERMARK	SZ_4K
#define TRBE_MAX_WATERMARK	SZ_2G

/* PERF_RECORD_AUX_OUTPUT_HW_ID, version 0.1 */
#define TRBE_HW_ID_TRACE_ID	GENMASK_ULL(7, 0)
#define TRBE_HW_ID_SINK		GENMASK_ULL(39, 8)
#define TRBE_HW_ID_MINOR	GENMASK_ULL(59, 56)

/* Only user space can map an AUX buffer, so KUnit stands in for these three. */
VISIBLE_IF_KUNIT void *trbe_aux_begin(struct perf_output_handle *handle, struct perf_event *event)
{
	KUNIT_STATIC_STUB_REDIRECT(trbe_aux_begin, handle, event);
	return perf_aux_output_begin(handle, event);
}
EXPORT_SYMBOL_IF_KUNIT(trbe_aux_begin);

VISIBLE_IF_KUNIT void trbe_aux_end(struct perf_output_handle *handle, unsigned long size)
{
	KUNIT_STATIC_STUB_REDIRECT(trbe_aux_end, handle, size);
	perf_aux_output_end(handle, size);
}
EXPORT_SYMBOL_IF_KUNIT(trbe_aux_end);

VISIBLE_IF_KUNIT void trbe_aux_announce(struct perf_event *event, u64 hw_id)
{
	KUNIT_STATIC_STUB_REDIRECT(trbe_aux_announce, event, hw_id);
	perf_report_aux_output_id(event, hw_id);
}
EXPORT_SYMBOL_IF_KUNIT(trbe_aux_announce);

static u8 *trbe_ring_map(struct page *scratch, void **pages, int nr_pages)
{
	size_t nr_mapped = 1 + 2 * (size_t)nr_pages;
	struct page **list __free(kvfree) = kvmalloc_array(nr_mapped, sizeof(*list), GFP_KERNEL);
	size_t i;

	if (!list)
		return NULL;

	list[0] = scratch;
	for (i = 1; i < nr_mapped; i++)
		list[i] = virt_to_page(pages[(i - 1) % nr_pages]);
	return vmap(list, nr_mapped, VM_MAP, PAGE_KERNEL);
}

/**
 * trbe_ring_create() - map an AUX buffer
 * @pages: the address of each page
 * @nr_pages: a power of two
 * @node: where to allocate
 *
 * Mapped twice, the free part of the ring is always one run of addresses, so
 * the unit need not stop at the end. The page before is the unit's base: with
 * errata 2119858 and 2139208, a full unit overwrites what lies there.
 *
 * Return: the ring, or NULL without memory.
 */
struct trbe_ring *trbe_ring_create(void **pages, int nr_pages, int node)
{
	struct trbe_ring *ring __free(kfree) = kzalloc_node(sizeof(*ring), GFP_KERNEL, node);
	u8 *mapping;

	if (!ring)
		return NULL;

	ring->scratch = alloc_pages_node(node, GFP_KERNEL, 0);
	if (!ring->scratch)
		return NULL;

	mapping = trbe_ring_map(ring->scratch, pages, nr_pages);
	if (!mapping) {
		__free_page(ring->scratch);
		return NULL;
	}

	ring->data = mapping + PAGE_SIZE;
	ring->size = nr_pages * PAGE_SIZE;
	return_ptr(ring);
}
EXPORT_SYMBOL_IF_KUNIT(trbe_ring_create);

void trbe_ring_destroy(struct trbe_ring *ring)
{
	vunmap(ring->data - PAGE_SIZE);
	__free_page(ring->scratch);
	kfree(ring);
}
EXPORT_SYMBOL_IF_KUNIT(trbe_ring_destroy);

/**
 * trbe_ring_begin() - open an AUX record
 * @handle: the record, until trbe_ring_end()
 * @event: whose buffer to use
 *
 * Return: the ring, or NULL if @event has none.
 */
struct trbe_ring *trbe_ring_begin(struct perf_output_handle *handle, struct perf_event *event)
{
	struct trbe_ring *ring = trbe_aux_begin(handle, event);

	if (unlikely(!ring))
		return NULL;

	/*
	 * perf takes one ID for a buffer, even if a thread takes it to other
	 * CPUs, and shares decoders between buffers that name the same sink.
	 */
	if (unlikely(!ring->announced)) {
		trbe_aux_announce(event, FIELD_PREP(TRBE_HW_ID_MINOR, 1) |
				  FIELD_PREP(TRBE_HW_ID_SINK, raw_smp_processor_id() + 1) |
				  FIELD_PREP(TRBE_HW_ID_TRACE_ID, ETE_TRACE_ID));
		ring->announced = true;
	}
	return ring;
}

static u8 *trbe_ring_head(struct trbe_ring *ring, const struct perf_output_handle *handle)
{
	return ring->data + (handle->head & (ring->size - 1));
}

static u8 *trbe_ring_pad(u8 *from, const struct trbe_unit *trbe)
{
	u8 *to = PTR_ALIGN(from, trbe->align);

	if (to != from)
		memset(from, ETE_PKT_IGNORE, to - from);
	return to;
}

/**
 * trbe_ring_window() - find where the open record's trace can go
 * @ring: the ring
 * @handle: the open record
 * @trbe: the unit that will write
 * @window: set to the free space
 *
 * Return: false if the reader has left too little of it.
 */
bool trbe_ring_window(struct trbe_ring *ring, const struct perf_output_handle *handle,
		      const struct trbe_unit *trbe, struct trbe_window *window)
{
	u8 *head = trbe_ring_head(ring, handle);
	unsigned long room, watermark;

	/* One byte stays free: the perf core disables an event whose buffer is full. */
	window->limit = PTR_ALIGN_DOWN(head + handle->size - 1, trbe->granule) - trbe->overrun;
	if (window->limit < PTR_ALIGN(head, trbe->align) + max(TRBE_MIN_WINDOW, trbe->align))
		return false;

	/* The head is aligned already, unless a thread came from another kind of core. */
	window->start = trbe_ring_pad(head, trbe);
	window->base = ring->data - PAGE_SIZE;

	/* Interrupt when the reader is due, but leave room for what comes meanwhile. */
	room = window->limit - window->start;
	watermark = handle->wakeup - handle->head;
	watermark = clamp_val(watermark, TRBE_MIN_WATERMARK, TRBE_MAX_WATERMARK);
	window->watermark = ALIGN(min(watermark, room - room / 4), trbe->align);
	return true;
}

/**
 * trbe_ring_seal() - pad the trace, so that the next record can start with its sync
 * @ring: the ring
 * @handle: the open record
 * @trbe: the unit that wrote
 * @end: where it stopped
 *
 * Return: the record's size.
 */
unsigned long trbe_ring_seal(struct trbe_ring *ring, const struct perf_output_handle *handle,
			     const struct trbe_unit *trbe, u8 *end)
{
	return trbe_ring_pad(end, trbe) - trbe_ring_head(ring, handle);
}

/**
 * trbe_ring_end() - close the record, and hand it to the reader
 * @ring: the ring
 * @handle: the open record
 * @size: its bytes
 * @lost: trace is missing after them; one gap is flagged once, however long
 */
void trbe_ring_end(struct trbe_ring *ring, struct perf_output_handle *handle,
		   unsigned long size, bool lost)
{
	struct perf_event *event = handle->event;
	u64 flags = PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW;

	if (size)
		ring->in_gap = false;
	if (unlikely(lost) && !ring->in_gap) {
		flags |= PERF_AUX_FLAG_TRUNCATED;
		ring->in_gap = true;
	}
	perf_aux_output_flag(handle, flags);
	trbe_aux_end(handle, size);

	/*
	 * For a truncated record the core means to disable the event, but only
	 * at its next switch. perf has usually re-enabled it by then, and never
	 * does so again, which would lose the rest of the run. We resume unaided.
	 */
	if (flags & PERF_AUX_FLAG_TRUNCATED)
		event->pending_disable = 0;
}
