/* SPDX-License-Identifier: GPL-2.0 */
/* Decodes the bytes of one trace unit, which may arrive in pieces of any size. */
#ifndef ARMSCOPE_STREAM_H
#define ARMSCOPE_STREAM_H

#include "speculation.h"

#define STREAM_SLICE	(MAX_SLICE - STREAM_MARGIN)
/* Bytes that wait for the next slice, so that the decoder can always look this far ahead. */
#define STREAM_MARGIN	256

enum stream_state {
	STREAM_NEEDS_ASYNC,
	STREAM_NEEDS_INFO,
	STREAM_SYNCHRONIZED,
};

struct stream {
	struct unit_config config;
	u32 source;
	enum stream_state state;
	struct packet_parser parser;
	struct speculation speculation;
	struct flow flow;
	u64 offset;		/* in the file, of the start of @buffer */
	size_t used;
	u8 buffer[MAX_SLICE + PACKET_REACH];
};

struct stream *stream_new(struct decoder *decoder, const struct unit_config *config, u32 source,
			  struct code_locator locator);
void stream_free(struct stream *stream);
void stream_feed(struct stream *stream, const u8 *data, size_t size, u64 offset);
void stream_commit(struct stream *stream, size_t size, u64 offset);
void stream_end(struct stream *stream);
size_t trace_payload_size(const u8 *data, size_t size);

/* Where to put up to STREAM_SLICE bytes, before stream_commit(). */
static inline u8 *stream_room(struct stream *stream)
{
	return stream->buffer + stream->used;
}

#endif /* ARMSCOPE_STREAM_H */
