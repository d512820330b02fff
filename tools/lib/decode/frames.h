/* SPDX-License-Identifier: GPL-2.0 */
/* Separates the sources that a CoreSight formatter has interleaved in 16-byte frames. */
#ifndef ARMSCOPE_FRAMES_H
#define ARMSCOPE_FRAMES_H

#include "stream.h"

#define NR_TRACE_IDS	128

/* 0 and the IDs from here on belong to no source. */
#define FIRST_RESERVED_TRACE_ID	0x70

struct deframer {
	struct decoder *decoder;
	/* Asked once for each ID that has data. Returns NULL to skip the source. */
	struct stream *(*open)(void *context, u8 id);
	void *context;

	/* Results: bytes skipped by ID, with those before the first ID under 0 */
	u64 skipped[NR_TRACE_IDS];
	u64 barriers;
	u64 leftover;		/* bytes after the last whole frame */
};

void frames_decode(struct deframer *deframer, const u8 *data, size_t size, u64 offset);

#endif /* ARMSCOPE_FRAMES_H */
