// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "perf.h"

#define LOST_COUNT	8	/* the offset in a LOST record's body */

static struct perf_input *to_perf(struct armscope_input *input)
{
	return container_of(input, struct perf_input, input);
}

/* Returns NULL, or why the file cannot be decoded. */
static const char *read_record(struct perf_input *perf, const struct perf_record *record)
{
	switch (record->type) {
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED2:
		return "a compressed perf.data is not supported; record without -z";
	case RECORD_AUXTRACE_INFO:
		return perf_read_units(perf, record);
	case RECORD_AUX_OUTPUT_HW_ID:
		perf_read_hw_id(perf, record);
		break;
	case RECORD_TIME_CONV:
		perf_read_clock(perf, record);
		break;
	case RECORD_AUXTRACE:
		perf_read_aux_copy(perf, record);
		break;
	case PERF_RECORD_AUX:
		perf_read_aux(perf, record);
		break;
	case PERF_RECORD_LOST:
		if (perf_record_has(&perf->file, record, LOST_COUNT + sizeof(u64)))
			losses_add(&perf->input.losses, LOSS_RECORDS,
				   load_le64(record->body + LOST_COUNT));
		break;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		perf_note_task_record(perf, record);
		break;
	}
	return NULL;
}

static bool explain_no_units(const struct losses *losses, const char *path,
			     struct armscope_error *error)
{
	if (losses->count[LOSS_FILE_DAMAGED])
		return set_error(error, "%s: damaged at offset %llu, and no trace was found", path,
				 losses->offset[LOSS_FILE_DAMAGED]);
	if (losses->count[LOSS_FILE_TRUNCATED])
		return set_error(error, "%s: truncated at offset %llu, before any trace", path,
				 losses->offset[LOSS_FILE_TRUNCATED]);
	return set_error(error, "%s: has no instruction trace; record with -e cs_etm//u", path);
}

static bool perf_open(struct armscope_input *input, const char *path,
		      const struct armscope_options *options, struct armscope_error *error)
{
	struct perf_input *perf = to_perf(input);
	struct perf_record record;
	struct stat status;

	if (options->buffer)
		return set_error(error, "%s: only a snapshot has named buffers", path);
	/* With --kcore, perf writes a folder. */
	if (!stat(path, &status) && S_ISDIR(status.st_mode)) {
		perf->kernel.kcore_folder = pool_printf(&input->pool, "%s/kcore_dir", path);
		path = pool_printf(&input->pool, "%s/data", path);
	}
	if (!perf_file_open(&perf->file, path, &input->losses, error))
		return false;

	for (u64 offset = perf->file.data_start; perf_file_next(&perf->file, &offset, &record);) {
		const char *problem = read_record(perf, &record);

		if (problem)
			return set_error(error, "%s: offset %llu: %s", path, record.offset,
					 problem);
	}
	if (!perf->nr_units)
		return explain_no_units(&input->losses, path, error);

	perf->tasks = (struct tasks){ .spaces = &input->spaces, .objects = &input->objects };
	perf->no_space = space_new(&input->spaces, NULL);
	perf_match_chunks(perf);
	perf_replay_tasks(perf);
	return true;
}

static u32 thread_of(const struct perf_unit *unit, const struct pe_context *context)
{
	u32 traced = unit->tid_source == TID_IN_VMID ? context->vmid :
		     unit->tid_source == TID_IN_CONTEXT_ID ? context->context_id : 0;

	/*
	 * A kernel without CONFIG_PID_IN_CONTEXTIDR leaves the register 0. One with
	 * it ignores PID namespaces, so a thread's own buffer is the better witness.
	 */
	return traced && !unit->perf->chunks.per_thread ? traced : unit->perf->chunk->tid;
}

static const struct armscope_space *locate(void *context, struct code_query *query)
{
	const struct perf_unit *unit = context;
	struct perf_input *perf = unit->perf;
	struct moment moment = {
		.tid = thread_of(unit, &query->context),
		.earliest = perf->chunk->begin,
		.latest = perf->chunk->time,
		.pc = query->pc,
		.horizon = perf->chunk->time,
		.diverted = query->diverted,
	};
	const struct armscope_space *space;
	u64 time;
	bool timed = perf_convert_time(unit, query->timestamp, &time);

	/* Under a kernel at EL2, which is what puts thread IDs in the VMID, EL1 is a guest. */
	if (query->context.el == 1 && unit->tid_source == TID_IN_VMID)
		return perf->no_space;
	if (query->context.el)
		return perf_kernel_space(perf);

	if (timed && query->has_timestamp && time >= moment.earliest && time <= moment.latest) {
		moment.earliest = time;
		if (query->timestamp_is_now)
			moment.latest = time;
	}
	space = tasks_locate(&perf->tasks, &moment);
	query->lasting = !timed || !moment.may_change;
	return space ?: perf->no_space;
}

static struct stream *stream_of(struct perf_unit *unit)
{
	if (!unit->stream)
		unit->stream = stream_new(unit->perf->decoder, &unit->config, unit->cpu,
					  (struct code_locator){ locate, unit });
	return unit->stream;
}

static struct stream *open_trace_id(void *context, u8 id)
{
	const struct perf_input *perf = context;
	struct perf_unit *unit = perf_unit_of_trace_id(perf, id, perf->chunk->cpu);

	return unit ? stream_of(unit) : NULL;
}

static void decode_framed(struct perf_input *perf, const struct chunk *chunk)
{
	struct deframer deframer = { perf->decoder, open_trace_id, .context = perf };

	frames_decode(&deframer, perf->file.file.data + chunk->position, chunk->size,
		      chunk->position);
	losses_add(perf->decoder->losses, LOSS_UNSYNCHRONIZED, deframer.skipped[0]);
	for (int id = 1; id < NR_TRACE_IDS; id++)
		losses_add(perf->decoder->losses, LOSS_UNKNOWN_SOURCE, deframer.skipped[id]);
}

static void decode_raw(struct perf_input *perf, const struct chunk *chunk)
{
	/* Old versions of perf do not record where a thread ran. */
	struct perf_unit *unit = chunk->cpu == NO_ID ? perf->units :
						       perf_unit_of_cpu(perf, chunk->cpu);

	if (!unit) {
		losses_add(perf->decoder->losses, LOSS_UNKNOWN_SOURCE, chunk->size);
		return;
	}
	stream_feed(stream_of(unit), perf->file.file.data + chunk->position, chunk->size,
		    chunk->position);
	stream_end(unit->stream);
}

static void perf_decode(struct armscope_input *input, struct decoder *decoder)
{
	struct perf_input *perf = to_perf(input);

	perf->decoder = decoder;
	tasks_rewind(&perf->tasks);
	for (size_t i = 0; i < perf->chunks.count && !decoder->stopped; i++) {
		perf->chunk = &perf->chunks.list[i];
		if (perf->chunk->raw)
			decode_raw(perf, perf->chunk);
		else
			decode_framed(perf, perf->chunk);
	}
	for (size_t i = 0; i < perf->nr_units; i++) {
		stream_free(perf->units[i].stream);
		perf->units[i].stream = NULL;
	}
}

static void perf_close(struct armscope_input *input)
{
	struct perf_input *perf = to_perf(input);

	tasks_free(&perf->tasks);
	free(perf->task_records);
	free(perf->chunks.list);
	free(perf->chunks.copies);
	free(perf->units);
	perf_file_close(&perf->file);
}

const struct input_format perf_format = {
	.size = sizeof(struct perf_input),
	.open = perf_open,
	.decode = perf_decode,
	.close = perf_close,
};
