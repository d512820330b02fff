/* SPDX-License-Identifier: GPL-2.0 */
/* What the streams of one decode share: the caches, and the way out to the sink. */
#ifndef ARMSCOPE_DECODER_H
#define ARMSCOPE_DECODER_H

#include "losses.h"
#include "paths.h"

/* The most trace that is decoded at a time, and the steps that go to the sink at a time. */
#define MAX_SLICE	16384
#define BATCH_STEPS	2048

struct decoder {
	struct blocks blocks;
	struct paths paths;
	struct losses *losses;
	struct armscope_sink sink;
	bool stopped;			/* by the sink */
	u32 source;
	u32 generation;
	bool large;
	u64 undrained_bytes;
	u32 nr_steps;
	u32 steps[BATCH_STEPS + PATH_MAX_STEPS + PATH_COPY_STEPS];

	/* Scratch space for runs.c */
	u8 non_atoms[MAX_SLICE / 8 + 2 * sizeof(u64)];
	u8 atoms[MAX_SLICE + PACKET_REACH];
	struct path *order[MAX_SLICE];
};

struct decoder *decoder_new(const struct armscope_sink *sink, struct losses *losses,
			    u64 trace_bytes);
void decoder_finish(struct decoder *decoder);
void decoder_prepare(struct decoder *decoder, u32 source, size_t bytes);
void decoder_deliver(struct decoder *decoder);

static inline void decoder_step(struct decoder *decoder, u32 step)
{
	decoder->blocks.hits[step]++;
	decoder->steps[decoder->nr_steps++] = step;
	if (decoder->nr_steps >= BATCH_STEPS)
		decoder_deliver(decoder);
}

#endif /* ARMSCOPE_DECODER_H */
