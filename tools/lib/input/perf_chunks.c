// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's AUX records say which stretches of an AUX buffer have trace, and
 * whose. perf copies the buffer into AUXTRACE records whenever it wakes up.
 * This file finds the bytes of each AUX record among those copies.
 */
#include "perf.h"

/* Offsets in the bodies of the two records. */
enum { AUX_POSITION = 0, AUX_SIZE = 8, AUX_FLAGS = 16, AUX_END = 24 };
enum { COPY_POSITION = 8, COPY_TID = 28, COPY_CPU = 32, COPY_END = 36 };

#define AUX_FLAG_RAW	0x100

struct aux_copy {
	u64 position;
	u64 size;
	u64 file_offset;
	u64 claimed;		/* up to here, it is accounted for */
	u32 queue;		/* the CPU, or the thread if each has its own buffer */
};

void perf_read_aux(struct perf_input *perf, const struct perf_record *record)
{
	struct losses *losses = &perf->input.losses;
	u64 flags;

	if (!perf_record_has(&perf->file, record, AUX_END))
		return;
	flags = load_le64(record->body + AUX_FLAGS);
	if (flags & PERF_AUX_FLAG_TRUNCATED)
		losses_add(losses, LOSS_BUFFER_FULL, 1);
	else if (flags & (PERF_AUX_FLAG_PARTIAL | PERF_AUX_FLAG_COLLISION))
		losses_add(losses, LOSS_BUFFER_STOPPED, 1);
	if (!load_le64(record->body + AUX_SIZE))
		return;

	*array_add(&perf->chunks.list, &perf->chunks.count) = (struct chunk){
		.time = record->time ?: ~0ULL,
		.record_offset = record->offset,
		.position = load_le64(record->body + AUX_POSITION),
		.size = load_le64(record->body + AUX_SIZE),
		.cpu = record->cpu,
		.tid = record->tid,
		.raw = flags & AUX_FLAG_RAW,
		.overwritten = flags & PERF_AUX_FLAG_OVERWRITE,
	};
}

void perf_read_aux_copy(struct perf_input *perf, const struct perf_record *record)
{
	struct chunks *chunks = &perf->chunks;
	u32 cpu, tid;

	if (!perf_record_has(&perf->file, record, COPY_END))
		return;
	cpu = load_le32(record->body + COPY_CPU);
	tid = load_le32(record->body + COPY_TID);
	if (!chunks->nr_copies) {
		chunks->per_thread = cpu == NO_ID;
		chunks->system_wide = tid == NO_ID;
	}
	*array_add(&chunks->copies, &chunks->nr_copies) = (struct aux_copy){
		.position = load_le64(record->body + COPY_POSITION),
		.size = record->payload_size,
		.file_offset = record->payload_offset,
		.queue = chunks->per_thread ? tid : cpu,
	};
}

static u32 queue_of(const struct chunks *chunks, const struct chunk *chunk)
{
	return chunks->per_thread ? chunk->tid : chunk->cpu;
}

static int compare_copies(const void *left, const void *right)
{
	const struct aux_copy *a = left, *b = right;

	return compare_u64(a->queue, b->queue) ?: compare_u64(a->position, b->position) ?:
	       compare_u64(a->size, b->size);
}

static int compare_times(const void *left, const void *right)
{
	const struct chunk *a = left, *b = right;

	return compare_u64(a->time, b->time) ?: compare_u64(a->record_offset, b->record_offset);
}

/* How many copies sort no later than a longest one of @queue at @position? */
static size_t rank_copies(const struct chunks *chunks, u32 queue, u64 position)
{
	const struct aux_copy key = { .position = position, .size = ~0ULL, .queue = queue };
	size_t low = 0, high = chunks->nr_copies;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare_copies(&chunks->copies[middle], &key) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Trace between the chunks is padding, unless its AUX record was lost. */
static void claim_up_to(struct perf_input *perf, struct aux_copy *copy, u64 end)
{
	const u8 *data = perf->file.file.data + copy->file_offset;

	if (end > copy->claimed)
		losses_add(&perf->input.losses, LOSS_TRACE_UNCLAIMED,
			   trace_payload_size(data + copy->claimed, end - copy->claimed));
	copy->claimed = max_u64(copy->claimed, end);
}

/* Narrow @chunk to the part that the file has. Returns false if that is nothing. */
static bool match_chunk(struct perf_input *perf, struct chunk *chunk)
{
	const struct chunks *chunks = &perf->chunks;
	u64 end = chunk->position + (chunk->overwritten ? 0 : chunk->size);
	u64 size = chunk->size, start, stop;
	u32 queue = queue_of(chunks, chunk);
	size_t rank = rank_copies(chunks, queue, end - 1);
	struct aux_copy *copy;

	chunk->size = 0;
	if (rank && chunks->copies[rank - 1].queue == queue) {
		copy = &chunks->copies[rank - 1];
		end -= copy->position;
		stop = min_u64(end, copy->size);
		/* Starting at what is claimed keeps any byte from being decoded twice. */
		start = min_u64(max_u64(end - min_u64(size, end), copy->claimed), stop);
		if (start < stop && !chunk->overwritten)
			claim_up_to(perf, copy, start);
		if (start < stop)
			copy->claimed = stop;
		chunk->position = copy->file_offset + start;
		chunk->size = stop - start;
	}
	losses_add(&perf->input.losses, LOSS_TRACE_ABSENT, size - chunk->size);
	return chunk->size;
}

/* A chunk began after the one before it in its buffer had ended. */
static void set_begin(const struct chunks *chunks, struct chunk *chunk, u64 *last_ends)
{
	u64 *last_end = &last_ends[rank_copies(chunks, queue_of(chunks, chunk), ~0ULL)];

	chunk->begin = *last_end;
	if (chunk->time != ~0ULL)
		*last_end = chunk->time;
}

/* Afterwards the chunks are in the order of time, and each is a range of the file. */
void perf_match_chunks(struct perf_input *perf)
{
	struct chunks *chunks = &perf->chunks;
	u64 *last_ends = xcalloc(chunks->nr_copies + 1, sizeof(*last_ends));
	bool snapshot = false;
	size_t kept = 0;

	for (size_t i = 0; perf_time_is_offset(perf) && i < chunks->count; i++)
		chunks->list[i].time = chunks->list[i].record_offset;
	array_sort(chunks->list, chunks->count, sizeof(*chunks->list), compare_times);
	array_sort(chunks->copies, chunks->nr_copies, sizeof(*chunks->copies), compare_copies);

	for (size_t i = 0; i < chunks->count; i++) {
		struct chunk chunk = chunks->list[i];

		snapshot |= chunk.overwritten;
		if (!match_chunk(perf, &chunk))
			continue;
		set_begin(chunks, &chunk, last_ends);
		if (chunks->system_wide)
			chunk.tid = NO_ID;
		perf->input.trace_bytes += chunk.size;
		chunks->list[kept++] = chunk;
	}
	chunks->count = kept;
	free(last_ends);

	/* Snapshots overlap, and copy stale parts of the buffer too. */
	for (size_t i = 0; i < chunks->nr_copies && !snapshot; i++)
		claim_up_to(perf, &chunks->copies[i], chunks->copies[i].size);
}
