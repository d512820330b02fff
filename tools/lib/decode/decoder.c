// SPDX-License-Identifier: GPL-2.0
#include "decoder.h"

/*
 * Past either limit both caches start again, so that memory does not grow with
 * the trace. Each leaves room for all that one slice of a stream can add.
 */
#define BLOCKS_LIMIT		(MAX_BLOCKS - 32 * MAX_SLICE)
#define TAGS_LIMIT		32768

#define LARGE_TRACE		(256 * 1024)

/* A path is hit at most once a byte, and counts in 32 bits. */
#define MAX_UNDRAINED_BYTES	INT32_MAX

static void start_caches(struct decoder *decoder)
{
	blocks_init(&decoder->blocks, decoder->large);
	paths_init(&decoder->paths, decoder->large);
	decoder->generation++;
}

struct decoder *decoder_new(const struct armscope_sink *sink, struct losses *losses,
			    u64 trace_bytes)
{
	struct decoder *decoder = xcalloc(1, sizeof(*decoder));

	decoder->large = trace_bytes >= LARGE_TRACE;
	decoder->sink = *sink;
	decoder->losses = losses;
	start_caches(decoder);
	return decoder;
}

/* Pass the steps collected so far to the sink. */
void decoder_deliver(struct decoder *decoder)
{
	const struct armscope_batch batch = {
		.source = decoder->source,
		.generation = decoder->generation,
		.ranges = decoder->blocks.ranges,
		.nr_ranges = decoder->blocks.count,
		.steps = decoder->steps,
		.nr_steps = decoder->nr_steps,
	};

	if (batch.nr_steps && decoder->sink.ordered && !decoder->stopped)
		decoder->stopped = !decoder->sink.ordered(decoder->sink.context, &batch);
	decoder->nr_steps = 0;
}

static void count_losses(struct losses *losses, const struct armscope_range *range,
			 u64 not_taken, u64 taken)
{
	const struct mapping *mapping;

	switch (range->ending) {
	case ARMSCOPE_END_DIRECT:
	case ARMSCOPE_END_INDIRECT:
		if (!range->conditional)
			losses_add(losses, LOSS_MISMATCH, not_taken);
		break;
	case ARMSCOPE_END_NO_CODE:
		mapping = space_find(range->space, range->end);
		if (mapping)
			mapping->object->misses += not_taken + taken;
		else
			losses_add(losses, LOSS_UNMAPPED, not_taken + taken);
		break;
	}
}

/* Report all that the caches have counted, and free them. */
static void end_caches(struct decoder *decoder)
{
	struct blocks *blocks = &decoder->blocks;

	decoder_deliver(decoder);
	paths_drain(&decoder->paths, blocks);
	losses_add(decoder->losses, LOSS_MISMATCH, blocks->hits[STEP_ASTRAY]);
	for (u32 i = 1; i < blocks->count; i++) {
		const struct armscope_range *range = &blocks->ranges[i];
		const u64 *hits = &blocks->hits[2 * i];

		count_losses(decoder->losses, range, hits[0], hits[1]);
		if (decoder->sink.counted && range->instructions && hits[0] + hits[1])
			decoder->sink.counted(decoder->sink.context, range, hits[0] + hits[1]);
	}
	blocks_free(blocks);
	paths_free(&decoder->paths);
}

/* Call before decoding a slice. Tags and steps from before the call may no longer hold. */
void decoder_prepare(struct decoder *decoder, u32 source, size_t bytes)
{
	if (source != decoder->source)
		decoder_deliver(decoder);
	decoder->source = source;

	if (decoder->blocks.count > BLOCKS_LIMIT || decoder->blocks.nr_tags > TAGS_LIMIT) {
		end_caches(decoder);
		start_caches(decoder);
	}
	paths_reserve(&decoder->paths, &decoder->blocks, bytes);
	decoder->undrained_bytes += bytes;
	if (decoder->undrained_bytes > MAX_UNDRAINED_BYTES) {
		paths_drain(&decoder->paths, &decoder->blocks);
		decoder->undrained_bytes = bytes;
	}
}

void decoder_finish(struct decoder *decoder)
{
	end_caches(decoder);
	free(decoder);
}
