/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_STREAM_H
#define _REVERE_STREAM_H

#include <linux/string.h>

#include "trace.h"

/* In bytes. The last slot is kept back, so that a loss can always be reported. */
static inline u32 revere_stream_room(const struct revere_stream *stream)
{
	u32 capacity = stream->size - sizeof(struct revere_lost_record);
	u64 used = stream->head - stream->tail;

	return used > capacity ? 0 : capacity - used;
}

static inline u32 revere_stream_to_end(const struct revere_stream *stream)
{
	return stream->size - (stream->head & (stream->size - 1));
}

/* No record wraps around the end of the ring. */
static inline u32 revere_stream_padding(const struct revere_stream *stream, u32 size)
{
	return revere_stream_to_end(stream) < size ? revere_stream_to_end(stream) : 0;
}

static inline bool revere_stream_fits(const struct revere_stream *stream, u32 size)
{
	return revere_stream_room(stream) >= revere_stream_padding(stream, size) + size;
}

static inline void *revere_stream_at(const struct revere_stream *stream, u64 position)
{
	return stream->records + (position & (stream->size - 1));
}

/* Returns where to write @size bytes, which must fit. */
static inline void *revere_stream_append(struct revere_stream *stream, u32 size)
{
	u32 padding = revere_stream_padding(stream, size);

	if (padding) {
		struct revere_record *pad = revere_stream_at(stream, stream->head);

		memset(pad, 0, padding);
		pad->type = REVERE_RECORD_PAD;
		pad->size = padding;
	}
	stream->head += padding + size;
	return revere_stream_at(stream, stream->head - size);
}

static inline bool revere_stream_put(struct revere_stream *stream, const void *record, u32 size)
{
	if (!revere_stream_fits(stream, size))
		return false;
	memcpy(revere_stream_append(stream, size), record, size);
	return true;
}

/* There must be room, or the slot that is kept back. */
static inline void revere_stream_put_loss(struct revere_stream *stream, u64 count, u64 time)
{
	struct revere_lost_record *record = revere_stream_append(stream, sizeof(*record));

	*record = (struct revere_lost_record){
		.header = { .type = REVERE_RECORD_LOST, .size = sizeof(*record), .time = time },
		.count = count,
	};
}

#endif /* _REVERE_STREAM_H */
