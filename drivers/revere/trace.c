// SPDX-License-Identifier: GPL-2.0
/* A function's trace reader, and the trace ring that exists while there is one. */

#include <kunit/visibility.h>
#include <linux/capability.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <linux/vmalloc.h>

#include "command.h"
#include "records.h"
#include "service.h"
#include "trace.h"

#define DEFAULT_RING_SIZE	SZ_4M
#define DEVICE_RING_SLOTS	4096
/* Interrupt when the device's ring is a quarter full. */
#define DEVICE_RING_THRESHOLD	ilog2(DEVICE_RING_SLOTS / 4)

static bool may_trace(struct revere_function *fn)
{
	return revere_is_pf(fn) || revere_read(fn, REVERE_FEATURES) & REVERE_FEATURES_MAY_TRACE;
}

static int attach(struct revere_trace *trace)
{
	struct revere_function *fn = trace->fn;
	u64 device_time;
	int ret;

	guard(mutex)(&fn->lock);
	ret = revere_ensure_running(fn);
	if (ret)
		return ret;
	if (!may_trace(fn))
		return -ENOKEY;
	if (fn->trace)
		return -EBUSY;
	ret = revere_ring_alloc(fn, REVERE_MGT_TRACE, DEVICE_RING_SLOTS);
	if (ret)
		return ret;

	scoped_guard(irqsave) {
		device_time = revere_read(fn, REVERE_CLOCK);
		trace->clock_offset = ktime_get_raw_ns() - device_time;
	}
	fn->trace = trace;
	revere_ring_start(fn, REVERE_MGT_TRACE, DEVICE_RING_THRESHOLD);
	revere_records_announce_all(trace);
	revere_set_control(fn, REVERE_CR_TRACE_EN, true);
	revere_service_kick(fn);
	return 0;
}

static void free_trace(struct revere_trace *trace)
{
	vfree(trace->control);
	kfree(trace);
}

/**
 * revere_trace_open() - start tracing all sessions of a function
 * @fn: the function
 * @args: what the current process asks for, not yet checked; completed on success
 *
 * Return: a trace for revere_trace_close(), or an error pointer.
 */
struct revere_trace *revere_trace_open(struct revere_function *fn, struct revere_trace_args *args)
{
	u32 size = args->ring_size ?: DEFAULT_RING_SIZE;
	struct revere_trace *trace;
	int ret;

	if (!perfmon_capable())
		return ERR_PTR(-EPERM);
	if (!(fn->info.flags & REVERE_INFO_TRACING))
		return ERR_PTR(-EOPNOTSUPP);
	if (args->flags || memchr_inv(args->reserved, 0, sizeof(args->reserved)))
		return ERR_PTR(-EINVAL);
	if (!is_power_of_2(size) || size < REVERE_TRACE_MIN_RING_SIZE ||
	    size > REVERE_TRACE_MAX_RING_SIZE)
		return ERR_PTR(-ERANGE);

	trace = kzalloc(sizeof(*trace), GFP_KERNEL);
	if (!trace)
		return ERR_PTR(-ENOMEM);
	trace->fn = fn;
	trace->size = size;
	trace->control = vmalloc_user(PAGE_SIZE + size);
	trace->records = (void *)trace->control + PAGE_SIZE;
	INIT_LIST_HEAD(&trace->paths);
	init_waitqueue_head(&trace->wait);

	ret = trace->control ? attach(trace) : -ENOMEM;
	if (ret) {
		free_trace(trace);
		return ERR_PTR(ret);
	}
	args->ring_size = size;
	args->ring_offset = PAGE_SIZE;
	return trace;
}
EXPORT_SYMBOL_IF_KUNIT(revere_trace_open);

static void end(struct revere_trace *trace, int error)
{
	WRITE_ONCE(trace->error, error);
	/* Pairs with poll(): whoever sees the end also sees the last head. */
	smp_store_release(&trace->state, REVERE_TRACE_ENDED);
	wake_up_all(&trace->wait);
}

/* Takes the trace ring from the function, and leaves the reader with its own. */
void revere_trace_release(struct revere_function *fn)
{
	if (!fn->trace)
		return;

	revere_set_control(fn, REVERE_CR_TRACE_EN, false);
	revere_write(fn, REVERE_MSK_BASE_PTR(REVERE_MGT_TRACE), 0);
	revere_flush_writes(fn);
	revere_dma_free(fn, &fn->rings[REVERE_MGT_TRACE].dma);
	revere_records_forget_paths(fn->trace);
	fn->trace = NULL;
}

/* Ends the trace, if there is one, without waiting for its reader. */
void revere_trace_abort(struct revere_function *fn, int error)
{
	if (!fn->trace || fn->trace->state == REVERE_TRACE_ENDED)
		return;

	revere_set_control(fn, REVERE_CR_TRACE_EN, false);
	revere_records_give_up(fn->trace);
	end(fn->trace, error);
}

void revere_trace_service(struct revere_function *fn)
{
	struct revere_trace *trace = fn->trace;

	if (!trace || fn->error)
		return;

	if (revere_records_hand_over(trace)) {
		revere_fail(fn, -EPROTO, "the trace ring has a wild index");
	} else if (!may_trace(fn)) {
		revere_trace_abort(fn, -ENOKEY);
		revere_trace_release(fn);
	} else if (trace->state == REVERE_TRACE_STOPPING && !trace->blocked) {
		end(trace, 0);
		revere_trace_release(fn);
	}
}

/**
 * revere_trace_stop() - trace no more messages, and hand over those that are left
 * @trace: the trace
 *
 * Return: 0, or the error that has ended the trace.
 */
int revere_trace_stop(struct revere_trace *trace)
{
	struct revere_function *fn = trace->fn;

	guard(mutex)(&fn->lock);
	if (trace->state == REVERE_TRACE_RUNNING && !revere_check_health(fn)) {
		revere_set_control(fn, REVERE_CR_TRACE_EN, false);
		WRITE_ONCE(trace->state, REVERE_TRACE_STOPPING);
		revere_trace_service(fn);
	}
	return trace->error;
}
EXPORT_SYMBOL_IF_KUNIT(revere_trace_stop);

int revere_trace_status(struct revere_trace *trace)
{
	return READ_ONCE(trace->error);
}

int revere_trace_mmap(struct revere_trace *trace, struct vm_area_struct *vma)
{
	vm_flags_set(vma, VM_DONTCOPY);
	return remap_vmalloc_range(vma, trace->control, vma->vm_pgoff);
}

__poll_t revere_trace_poll(struct revere_trace *trace, struct file *file, poll_table *table)
{
	struct revere_trace_control *control = trace->control;
	__poll_t events = 0;

	poll_wait(file, &trace->wait, table);
	/* Pairs with end(). */
	if (smp_load_acquire(&trace->state) == REVERE_TRACE_ENDED)
		events = trace->error ? EPOLLHUP | EPOLLERR : EPOLLHUP;
	else if (READ_ONCE(trace->blocked))
		revere_service_kick(trace->fn);

	if (READ_ONCE(control->head) != READ_ONCE(control->tail))
		events |= EPOLLIN | EPOLLRDNORM;
	return events;
}

/**
 * revere_trace_close() - free a trace, ended or not
 * @trace: the trace, which nobody maps or waits on
 */
void revere_trace_close(struct revere_trace *trace)
{
	struct revere_function *fn = trace->fn;

	scoped_guard(mutex, &fn->lock) {
		if (fn->trace == trace)
			revere_trace_release(fn);
	}
	free_trace(trace);
}
EXPORT_SYMBOL_IF_KUNIT(revere_trace_close);
