// SPDX-License-Identifier: GPL-2.0
/* The reader's end of a trace ring. */

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <armscope/base.h>
#include <librevere.h>

#include "device.h"

struct revere_trace {
	struct revere_trace_args args;
	void *mapping;
	int fd;
};

static size_t mapping_size(const struct revere_trace *trace)
{
	return trace->args.ring_offset + trace->args.ring_size;
}

/**
 * revere_trace_start() - start tracing all sessions of a device
 * @config: what to trace
 * @trace: the result, for revere_trace_close()
 *
 * Return: the &enum revere_trace_mode in effect, which differs from the one
 * asked for if the device has no external sink, or an error.
 */
int revere_trace_start(const struct revere_trace_config *config, struct revere_trace **trace)
{
	struct revere_trace *new = calloc(1, sizeof(*new));
	int ret;

	if (!new)
		return -ENOMEM;
	new->args.flags = config->flags;
	new->args.ring_size = config->ring_size;
	new->args.mode = config->mode;
	new->args.body_size = config->body_size;
	new->fd = revere_device_open(config->device);
	ret = new->fd < 0 ? new->fd :
			    revere_device_ioctl(new->fd, REVERE_IOC_TRACE_START, &new->args);
	if (!ret)
		ret = revere_device_map(new->fd, 0, mapping_size(new), &new->mapping);
	if (ret) {
		revere_trace_close(new);
		return ret;
	}
	*trace = new;
	return new->args.mode;
}

/**
 * revere_trace_open() - start tracing the metadata of all sessions of a device
 * @device: its name or path, or NULL
 * @ring_size: bytes, a power of two, or 0 for the default
 * @trace: the result, for revere_trace_close()
 *
 * Return: 0 or an error.
 */
int revere_trace_open(const char *device, unsigned int ring_size, struct revere_trace **trace)
{
	struct revere_trace_config config = { .device = device, .ring_size = ring_size };

	return revere_trace_start(&config, trace);
}

/**
 * revere_trace_set_mode() - change what is traced, while traffic flows
 * @trace: the trace
 * @session: a session's number, or 0 for all, later ones included
 * @mode: the new mode
 *
 * Return: the mode in effect, as revere_trace_start(), or an error.
 */
int revere_trace_set_mode(struct revere_trace *trace, unsigned int session,
			  enum revere_trace_mode mode)
{
	struct revere_mode_args args = { .session = session, .mode = mode };

	return revere_device_ioctl(trace->fd, REVERE_IOC_TRACE_MODE, &args) ?: (int)args.mode;
}

/**
 * revere_trace_snapshot() - make a flight recorder's records readable, and record on
 * @trace: the trace, with nothing left unread
 *
 * Return: 0 or an error.
 */
int revere_trace_snapshot(struct revere_trace *trace)
{
	return revere_device_ioctl(trace->fd, REVERE_IOC_TRACE_SNAPSHOT, NULL);
}

/**
 * revere_trace_close() - stop tracing and drop the unread records
 * @trace: the trace, or NULL
 */
void revere_trace_close(struct revere_trace *trace)
{
	if (!trace)
		return;
	if (trace->mapping)
		munmap(trace->mapping, mapping_size(trace));
	if (trace->fd >= 0)
		close(trace->fd);
	free(trace);
}

/**
 * revere_trace_fd() - get the descriptor, for poll() or epoll
 * @trace: the trace
 *
 * It gives POLLIN for records, and POLLHUP once no more will be added.
 *
 * Return: a descriptor that stays the trace's.
 */
int revere_trace_fd(const struct revere_trace *trace)
{
	return trace->fd;
}

/**
 * revere_trace_peek() - get the oldest unread records, without waiting
 * @trace: the trace
 * @limit: the most bytes to return, at least 64 KiB so that any record fits
 * @records: set to the first &struct revere_record
 *
 * Return: the size of a run of whole records, or 0 if there are none.
 */
size_t revere_trace_peek(struct revere_trace *trace, size_t limit, const void **records)
{
	struct revere_trace_control *control = trace->mapping;
	size_t offset = control->tail & (trace->args.ring_size - 1);
	size_t size = __atomic_load_n(&control->head, __ATOMIC_ACQUIRE) - control->tail;
	const void *start = trace->mapping + trace->args.ring_offset + offset;

	*records = start;
	if (size > trace->args.ring_size - offset)
		size = trace->args.ring_size - offset;
	if (size <= limit)
		return size;

	for (size = 0;;) {
		const struct revere_record *record = start + size;

		if (size + record->size > limit)
			return size;
		size += record->size;
	}
}

/**
 * revere_trace_release() - give the space of records back to the driver
 * @trace: the trace
 * @size: the result of revere_trace_peek(), or less by whole records
 */
void revere_trace_release(struct revere_trace *trace, size_t size)
{
	struct revere_trace_control *control = trace->mapping;

	__atomic_store_n(&control->tail, control->tail + size, __ATOMIC_RELEASE);
}

/**
 * revere_trace_stop() - trace no more messages
 * @trace: the trace
 *
 * Read on until POLLHUP, for the records that are still on their way.
 *
 * Return: 0 or an error.
 */
int revere_trace_stop(struct revere_trace *trace)
{
	return revere_device_ioctl(trace->fd, REVERE_IOC_TRACE_STOP, NULL);
}

/**
 * revere_trace_status() - ask whether the device cut the trace short
 * @trace: the trace
 *
 * Return: 0, or the error that did.
 */
int revere_trace_status(struct revere_trace *trace)
{
	return revere_device_ioctl(trace->fd, REVERE_IOC_STATUS, NULL);
}
