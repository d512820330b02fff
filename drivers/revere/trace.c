// SPDX-License-Identifier: GPL-2.0
/* A function's trace reader. */

#include <kunit/visibility.h>
#include <linux/capability.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "collector.h"
#include "recorder.h"
#include "records.h"
#include "service.h"
#include "trace.h"

#define DEFAULT_RING_SIZE	SZ_4M
#define MAX_BODY_SIZE		SZ_4K

/* Replaces @mode by the one that the trace can give. */
static int settle_mode(struct revere_trace *trace, u32 *mode)
{
	if (*mode > REVERE_MODE_OFF)
		return -EINVAL;
	*mode = array_index_nospec(*mode, REVERE_MODE_OFF + 1);

	if (*mode == REVERE_MODE_BODY && !trace->body_size)
		return -ENOBUFS;
	if (*mode == REVERE_MODE_EXTERNAL && !(trace->fn->info.flags & REVERE_INFO_EXTERNAL_SINK)) {
		dev_info_ratelimited(&trace->fn->dev,
				     "no external trace sink: tracing to the ring instead\n");
		*mode = REVERE_MODE_METADATA;
	}
	return 0;
}

static int collect(struct revere_function *fn)
{
	return revere_collect(fn) ? revere_fail(fn, -EPROTO, "the trace ring has a wild index") : 0;
}

/* Takes the reader, if any, from the function, and leaves it with its own ring. */
void revere_trace_release(struct revere_function *fn)
{
	if (fn->trace)
		revere_records_forget_paths(fn->trace);
	fn->trace = NULL;
	if (revere_hops_set_mode(fn, 0, REVERE_MODE_METADATA))
		revere_fail(fn, -EIO, "a trace could not be ended");
	revere_collector_idle(fn);
}

static int attach(struct revere_trace *trace)
{
	struct revere_function *fn = trace->fn;
	int ret;

	guard(mutex)(&fn->lock);
	ret = revere_ensure_running(fn);
	if (ret)
		return ret;
	if (!revere_may_trace(fn))
		return -ENOKEY;
	if (fn->trace)
		return -EBUSY;
	if (fn->exclusive)
		return -EUSERS;

	/* What the ring holds so far is the tracepoints' alone. */
	ret = revere_hops_set_mode(fn, 0, trace->mode) ?:
	      revere_collector_start(fn, trace->body_size, trace->history.records) ?: collect(fn);
	if (ret) {
		revere_trace_release(fn);
		return ret;
	}
	fn->trace = trace;
	revere_records_announce_all(trace);
	revere_service_kick(fn);
	return 0;
}

static int alloc_rings(struct revere_trace *trace, u32 size, bool overwrite)
{
	trace->control = vmalloc_user(PAGE_SIZE + size);
	if (!trace->control)
		return -ENOMEM;
	trace->ring.records = (void *)trace->control + PAGE_SIZE;
	trace->ring.size = size;
	if (!overwrite)
		return 0;

	trace->history.records = vzalloc(size);
	trace->history.size = size;
	return trace->history.records ? 0 : -ENOMEM;
}

static void free_trace(struct revere_trace *trace)
{
	revere_recorder_free(trace);
	put_pid_ns(trace->pid_ns);
	vfree(trace->control);
	kfree(trace);
}

/**
 * revere_trace_open() - start tracing all ASNs that a function monitors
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
	if (args->flags & ~REVERE_TRACE_OVERWRITE ||
	    memchr_inv(args->reserved, 0, sizeof(args->reserved)))
		return ERR_PTR(-EINVAL);
	if (!is_power_of_2(size) || size < REVERE_TRACE_MIN_RING_SIZE ||
	    size > REVERE_TRACE_MAX_RING_SIZE)
		return ERR_PTR(-ERANGE);

	trace = kzalloc(sizeof(*trace), GFP_KERNEL);
	if (!trace)
		return ERR_PTR(-ENOMEM);
	trace->fn = fn;
	trace->pid_ns = get_pid_ns(task_active_pid_ns(current));
	trace->stop_index = U64_MAX;
	trace->body_size = umin(fn->info.max_message_size, MAX_BODY_SIZE);
	if (args->body_size || args->mode != REVERE_MODE_BODY)
		trace->body_size = min(trace->body_size, args->body_size);
	xa_init(&trace->old_paths);
	INIT_LIST_HEAD(&trace->paths);
	init_waitqueue_head(&trace->wait);

	ret = settle_mode(trace, &args->mode);
	trace->mode = args->mode;
	ret = ret ?: alloc_rings(trace, size, args->flags & REVERE_TRACE_OVERWRITE) ?:
	      attach(trace);
	if (ret) {
		free_trace(trace);
		return ERR_PTR(ret);
	}
	args->ring_size = size;
	args->ring_offset = PAGE_SIZE;
	args->body_size = trace->body_size;
	return trace;
}
EXPORT_SYMBOL_IF_KUNIT(revere_trace_open);

static int check_running(struct revere_trace *trace)
{
	return trace->state == REVERE_TRACE_RUNNING ? 0 : trace->error ?: -EINVAL;
}

/**
 * revere_trace_set_mode() - change how one session is traced, or all
 * @trace: the trace
 * @args: what the reader asks for, not yet checked; completed on success
 *
 * Return: 0 or a negative errno value.
 */
int revere_trace_set_mode(struct revere_trace *trace, struct revere_mode_args *args)
{
	int ret;

	if (memchr_inv(args->reserved, 0, sizeof(args->reserved)))
		return -EINVAL;

	guard(mutex)(&trace->fn->lock);
	ret = check_running(trace) ?: settle_mode(trace, &args->mode) ?:
	      revere_hops_set_mode(trace->fn, args->session, args->mode);
	if (!ret && !args->session)
		trace->mode = args->mode;
	return ret;
}
EXPORT_SYMBOL_IF_KUNIT(revere_trace_set_mode);

/**
 * revere_trace_snapshot() - let the reader have what a flight recorder holds
 * @trace: the trace
 *
 * Return: 0, -EAGAIN while the last snapshot is unread, or another negative errno value.
 */
int revere_trace_snapshot(struct revere_trace *trace)
{
	int ret;

	if (!trace->history.records)
		return -EINVAL;

	guard(mutex)(&trace->fn->lock);
	ret = check_running(trace) ?: collect(trace->fn);
	if (ret)
		return ret;
	if (trace->ring.head != trace->ring.tail)
		return -EAGAIN;
	revere_recorder_unload(trace);
	revere_records_publish(trace);
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(revere_trace_snapshot);

static void end(struct revere_trace *trace, int error)
{
	revere_records_finish(trace);
	WRITE_ONCE(trace->error, error);
	/* Pairs with poll(): whoever sees the end also sees the last head. */
	smp_store_release(&trace->state, REVERE_TRACE_ENDED);
	wake_up_all(&trace->wait);
}

/* Ends all tracing, without waiting for the reader. */
void revere_trace_abort(struct revere_function *fn, int error)
{
	revere_collector_enable(fn, false);
	revere_collect(fn);
	if (fn->trace && fn->trace->state != REVERE_TRACE_ENDED)
		end(fn->trace, error);
}

void revere_trace_service(struct revere_function *fn)
{
	struct revere_trace *trace = fn->trace;

	if (fn->error || collect(fn))
		return;

	if (!trace) {
		revere_collector_idle(fn);
	} else if (!revere_may_trace(fn)) {
		revere_trace_abort(fn, -ENOKEY);
		revere_trace_release(fn);
	} else if (trace->state == REVERE_TRACE_STOPPING && (!trace->blocked || trace->dropping)) {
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
	if (trace->state != REVERE_TRACE_RUNNING || revere_check_health(fn))
		return trace->error;

	revere_collector_enable(fn, fn->collector.tracepoints);
	if (!collect(fn)) {
		trace->stop_index = fn->collector.written;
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
		if (fn->trace != trace)
			break;
		/* Count what a reader that dies has not been given. */
		if (!fn->error && !collect(fn))
			end(trace, 0);
		revere_trace_release(fn);
	}
	free_trace(trace);
}
EXPORT_SYMBOL_IF_KUNIT(revere_trace_close);
