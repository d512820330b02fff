// SPDX-License-Identifier: GPL-2.0
/* Copies the trace rings of some devices to a file. */

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "clock.h"
#include "reader.h"
#include "recorder.h"
#include "writer.h"

#define CLOCK_PERIOD	(10 * NSEC_PER_SEC)

/**
 * messages_recorder_add() - start tracing a device
 * @recorder: the recorder, not yet begun
 * @config: what to trace, with the device named
 *
 * Return: the mode in effect, or an error of librevere.
 */
int messages_recorder_add(struct messages_recorder *recorder,
			  const struct revere_trace_config *config)
{
	struct messages_source *source = &recorder->sources[recorder->count];
	struct revere_info info;
	int ret;

	if (recorder->count == MESSAGES_MAX_DEVICES)
		return -EMFILE;
	ret = revere_get_info(config->device, &info) ?: revere_trace_start(config, &source->trace);
	if (ret < 0)
		return ret;

	snprintf(source->device.name, sizeof(source->device.name), "%s", basename(config->device));
	source->device.iidr = info.iidr;
	source->device.flags = info.flags;
	source->device.function = info.function;
	source->device.mode = ret;
	source->device.trace_flags = config->flags;
	recorder->count++;
	return ret;
}

/**
 * messages_recorder_begin() - write the start of the file
 * @recorder: the recorder
 * @file: the file, which stays the caller's
 *
 * Return: 0 or a negative errno value.
 */
int messages_recorder_begin(struct messages_recorder *recorder, FILE *file)
{
	int ret = messages_write_header(file);

	recorder->file = file;
	for (unsigned int i = 0; !ret && i < recorder->count; i++)
		ret = messages_write_chunk(file, MESSAGES_CHUNK_DEVICE, i,
					   &recorder->sources[i].device,
					   sizeof(struct messages_device));
	return ret;
}

static void tally(struct messages_recorder *recorder, const struct messages_block *block)
{
	const struct revere_record *record;

	for (record = block->start; record != block->end; record = messages_next(record)) {
		if (record->type == REVERE_RECORD_MESSAGE)
			recorder->messages++;
		else if (record->type == REVERE_RECORD_LOST)
			recorder->lost += ((const struct revere_lost_record *)record)->count;
	}
}

/* The clocks drift apart, so long recordings compare them again. Readers can do without. */
static int write_clock(struct messages_recorder *recorder)
{
	struct messages_clock clock;
	u64 now = messages_now();

	if (recorder->clock_time && now - recorder->clock_time < CLOCK_PERIOD)
		return 0;
	recorder->clock_time = now;
	if (messages_compare_clocks(&clock))
		return 0;
	return messages_write_chunk(recorder->file, MESSAGES_CHUNK_CLOCK, 0, &clock, sizeof(clock));
}

static void close_source(struct messages_source *source)
{
	revere_trace_close(source->trace);
	source->trace = NULL;
}

static int end_source(struct messages_recorder *recorder, unsigned int index)
{
	struct messages_source *source = &recorder->sources[index];
	struct messages_failure failure = { .error = -revere_trace_status(source->trace) };

	close_source(source);
	if (!failure.error)
		return 0;
	source->error = -failure.error;
	return messages_write_chunk(recorder->file, MESSAGES_CHUNK_FAILURE, index, &failure,
				    sizeof(failure));
}

/* One chunk at a time, so that a busy device does not hold up the others. */
static int serve(struct messages_recorder *recorder, unsigned int index, short events)
{
	struct messages_source *source = &recorder->sources[index];
	struct messages_block block;
	size_t size = revere_trace_peek(source->trace, MESSAGES_MAX_PAYLOAD, &block.start);
	int ret;

	if (!size)
		return events & POLLHUP ? end_source(recorder, index) : 0;

	ret = write_clock(recorder) ?:
	      messages_write_chunk(recorder->file, MESSAGES_CHUNK_RECORDS, index, block.start,
				   size);
	if (ret)
		return ret;
	block.end = block.start + size;
	tally(recorder, &block);
	revere_trace_release(source->trace, size);
	return 0;
}

/**
 * messages_recorder_run() - copy records as they come
 * @recorder: the recorder
 * @until_fd: return when this is readable; if -1, when all traces have ended
 *
 * Return: 0 or a negative errno value.
 */
int messages_recorder_run(struct messages_recorder *recorder, int until_fd)
{
	struct pollfd fds[MESSAGES_MAX_DEVICES + 1], *until = &fds[recorder->count];

	*until = (struct pollfd){ .fd = until_fd, .events = POLLIN };
	while (!until->revents) {
		bool waiting = until_fd >= 0;

		for (unsigned int i = 0; i < recorder->count; i++) {
			struct revere_trace *trace = recorder->sources[i].trace;

			fds[i].fd = trace ? revere_trace_fd(trace) : -1;
			fds[i].events = POLLIN;
			waiting |= !!trace;
		}
		if (!waiting)
			break;
		if (TEMP_FAILURE_RETRY(poll(fds, recorder->count + 1, -1)) < 0)
			return -errno;

		for (unsigned int i = 0; i < recorder->count; i++) {
			int ret = fds[i].revents ? serve(recorder, i, fds[i].revents) : 0;

			if (ret)
				return ret;
		}
	}
	return 0;
}

/**
 * messages_recorder_snapshot() - have the flight recorders give up what they hold
 * @recorder: the recorder, whose traces are all REVERE_TRACE_OVERWRITE
 *
 * Return: 0 or a negative errno value.
 */
int messages_recorder_snapshot(struct messages_recorder *recorder)
{
	for (unsigned int i = 0; i < recorder->count; i++) {
		struct revere_trace *trace = recorder->sources[i].trace;
		const void *records;

		while (trace && revere_trace_peek(trace, MESSAGES_MAX_PAYLOAD, &records)) {
			int ret = serve(recorder, i, POLLIN);

			if (ret)
				return ret;
		}
		/* With an empty ring, only a trace that has failed refuses, and it says why. */
		if (trace)
			revere_trace_snapshot(trace);
	}
	return 0;
}

/**
 * messages_recorder_finish() - stop tracing, and write the rest of the file
 * @recorder: the recorder
 *
 * Return: 0 or a negative errno value. Each source has its own error too.
 */
int messages_recorder_finish(struct messages_recorder *recorder)
{
	for (unsigned int i = 0; i < recorder->count; i++) {
		/* A trace that cannot be stopped has failed, and ends with that status. */
		if (recorder->sources[i].trace)
			revere_trace_stop(recorder->sources[i].trace);
	}
	return messages_recorder_run(recorder, -1) ?:
	       messages_write_chunk(recorder->file, MESSAGES_CHUNK_END, 0, NULL, 0);
}

/**
 * messages_recorder_close() - drop the traces that are still open
 * @recorder: the recorder
 */
void messages_recorder_close(struct messages_recorder *recorder)
{
	for (unsigned int i = 0; i < recorder->count; i++)
		close_source(&recorder->sources[i]);
}
