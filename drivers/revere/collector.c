// SPDX-License-Identifier: GPL-2.0
/*
 * The device's trace ring, which exists while the function has a reader or the
 * tracepoints are in use. A reader chooses its shape, and sets its pace.
 */

#include <linux/log2.h>
#include <linux/sizes.h>
#include <linux/timekeeping.h>
#include <linux/vmalloc.h>

#include "collector.h"
#include "command.h"
#include "records.h"
#include "service.h"
#include "tracepoints.h"

#define MAX_SLOTS	4096U
#define MAX_BYTES	SZ_4M
/* Further than an overwriting ring can get between two looks at it. */
#define WILD_DISTANCE	BIT_ULL(36)

bool revere_may_trace(struct revere_function *fn)
{
	return revere_is_pf(fn) || revere_read(fn, REVERE_FEATURES) & REVERE_FEATURES_MAY_TRACE;
}

/* Returns -EPROTO if the device's index is wild. */
int revere_collector_written(struct revere_function *fn, u64 *written)
{
	struct revere_ring *ring = &fn->rings[REVERE_MGT_TRACE];
	u64 index = revere_ring_written(fn, REVERE_MGT_TRACE);

	if (index < fn->collector.written ||
	    index - ring->index > (fn->collector.mirror ? WILD_DISTANCE : ring->slots))
		return -EPROTO;
	*written = index;
	return 0;
}

/* Copies what is left before @end, and moves the ring's index past what was not whole. */
static int mirror(struct revere_function *fn, u64 end)
{
	struct revere_ring *ring = &fn->rings[REVERE_MGT_TRACE];
	u64 index, written;

	for (index = revere_oldest_intact(ring->index, end, ring->slots); index < end; index++) {
		size_t offset = (index & (ring->slots - 1)) * ring->slot_size;

		memcpy(fn->collector.mirror + offset, ring->dma.cpu + offset, ring->slot_size);
	}

	/* The second look must cover every write that the copy may have seen. */
	rmb();
	if (revere_collector_written(fn, &written) || written < end)
		return -EPROTO;
	ring->index = min(revere_oldest_intact(ring->index, written, ring->slots), end);
	return 0;
}

/**
 * revere_collect() - pass new records on to the tracepoints and the reader
 * @fn: the function, locked
 *
 * Return: 0, or -EPROTO if the device's index is wild.
 */
int revere_collect(struct revere_function *fn)
{
	struct revere_ring *ring = &fn->rings[REVERE_MGT_TRACE];
	struct revere_collector *collector = &fn->collector;
	u64 start = ring->index, end;

	if (!revere_collector_exists(fn))
		return 0;
	if (revere_collector_written(fn, &end) || (collector->mirror && mirror(fn, end)))
		return -EPROTO;

	if (collector->tracepoints)
		revere_tracepoints_emit(fn, max(collector->written, ring->index), end);
	collector->written = end;

	if (fn->trace && fn->trace->state != REVERE_TRACE_ENDED)
		revere_records_hand_over(fn->trace, ring->index - start);
	else
		ring->index = end;
	if (ring->index != start)
		revere_ring_release(fn, REVERE_MGT_TRACE);
	return 0;
}

void revere_collector_enable(struct revere_function *fn, bool enable)
{
	if (fn->collector.enabled != enable)
		revere_set_control(fn, REVERE_CR_TRACE_EN, enable);
	fn->collector.enabled = enable;
}

static void remove_ring(struct revere_function *fn)
{
	if (!revere_collector_exists(fn))
		return;

	revere_collector_enable(fn, false);
	/* A function that has been reset has no ring, and may be out of reach. */
	if (!fn->error) {
		revere_collect(fn);
		revere_write(fn, REVERE_MSK_BASE_PTR(REVERE_MGT_TRACE), 0);
		revere_flush_writes(fn);
	}
	revere_dma_free(fn, &fn->rings[REVERE_MGT_TRACE].dma);
	vfree(fn->collector.mirror);
	fn->collector.mirror = NULL;
}

static int create_ring(struct revere_function *fn, u32 slot_size, bool overwrite)
{
	struct revere_ring *ring = &fn->rings[REVERE_MGT_TRACE];
	struct revere_collector *collector = &fn->collector;
	u64 device_time;
	int ret;

	ret = revere_ring_alloc(fn, REVERE_MGT_TRACE, min(MAX_SLOTS, MAX_BYTES / slot_size),
				slot_size);
	if (ret)
		return ret;
	if (overwrite) {
		collector->mirror = vmalloc(ring->dma.size);
		if (!collector->mirror) {
			revere_dma_free(fn, &ring->dma);
			return -ENOMEM;
		}
	}

	scoped_guard(irqsave) {
		device_time = revere_read(fn, REVERE_CLOCK);
		collector->clock_offset = ktime_get_raw_ns() - device_time;
	}
	collector->written = 0;
	revere_write(fn, REVERE_TRACE_SLOT, ilog2(slot_size / sizeof(u64)));
	revere_write(fn, REVERE_MGT_TRACE_RX_CTRL, overwrite ? REVERE_MGT_TRACE_OVERWRITE : 0);
	/* Interrupt when it is half full, or sooner if being late would lose records. */
	revere_ring_start(fn, REVERE_MGT_TRACE, ilog2(max(ring->slots / (overwrite ? 4 : 2), 1)));
	return 0;
}

/**
 * revere_collector_start() - have the device write records, to a ring of this shape
 * @fn: the function, locked, running and without a reader
 * @body_size: each record has room for this much of its message
 * @overwrite: a full ring loses records, instead of holding up traffic
 *
 * Return: 0 or -ENOMEM.
 */
int revere_collector_start(struct revere_function *fn, u32 body_size, bool overwrite)
{
	u32 slot_size = roundup_pow_of_two(sizeof(struct revere_trace_record) + body_size);

	if (slot_size != fn->rings[REVERE_MGT_TRACE].slot_size ||
	    overwrite != !!fn->collector.mirror)
		remove_ring(fn);
	if (!revere_collector_exists(fn)) {
		int ret = create_ring(fn, slot_size, overwrite);

		if (ret)
			return ret;
	}
	revere_collector_enable(fn, true);
	return 0;
}

/* In a function without a reader, keeps a ring only if the tracepoints can use it. */
void revere_collector_idle(struct revere_function *fn)
{
	if (fn->trace)
		return;

	/* An exclusive session could read the older records, and forge new ones. */
	if (!fn->collector.tracepoints || fn->error || fn->exclusive ||
	    !(fn->info.flags & REVERE_INFO_TRACING) || !revere_may_trace(fn))
		remove_ring(fn);
	else if (revere_collector_start(fn, 0, false))
		dev_warn_ratelimited(&fn->dev, "no memory to feed the tracepoints\n");
}
