// SPDX-License-Identifier: GPL-2.0
#include "runs.h"
#include "stream.h"

static void restart(struct stream *stream)
{
	stream->state = STREAM_NEEDS_ASYNC;
	stream->parser = (struct packet_parser){ .config = &stream->config };
	speculation_clear(&stream->speculation);
	flow_break(&stream->flow);
	flow_reset(&stream->flow);
}

struct stream *stream_new(struct decoder *decoder, const struct unit_config *config, u32 source,
			  struct code_locator locator)
{
	struct stream *stream = xmalloc(sizeof(*stream));

	memset(stream, 0, offsetof(struct stream, buffer));
	stream->config = *config;
	stream->source = source;
	stream->flow.decoder = decoder;
	stream->flow.config = &stream->config;
	stream->flow.locator = locator;
	flow_reset(&stream->flow);
	speculation_init(&stream->speculation, config);
	restart(stream);
	return stream;
}

void stream_free(struct stream *stream)
{
	if (stream)
		speculation_free(&stream->speculation);
	free(stream);
}

/* How many of these bytes are not what drivers pad their buffers with? */
size_t trace_payload_size(const u8 *data, size_t size)
{
	size_t count = 0;

	for (size_t i = 0; i < size; i++)
		count += data[i] && data[i] != ETE_PKT_IGNORE;
	return count;
}

static void skip(struct stream *stream, const u8 *from, const u8 *to)
{
	losses_add(stream->flow.decoder->losses, LOSS_UNSYNCHRONIZED,
		   trace_payload_size(from, to - from));
}

static const u8 *find_async(struct stream *stream, const u8 *at, const u8 *limit, const u8 *end)
{
	static const u8 async[ETE_ASYNC_SIZE] = { [ETE_ASYNC_SIZE - 1] = ETE_ASYNC_END };
	const u8 *found = memmem(at, end - at, async, sizeof(async));

	skip(stream, at, found ?: limit);
	if (!found)
		return limit;
	stream->state = STREAM_NEEDS_INFO;
	return found + sizeof(async);
}

/*
 * The timestamp that tells when a context began comes some packets after it.
 * Fetch it now, because the time decides which code those packets ran.
 */
static void attach_timestamp(const struct stream *stream, struct packet *target, const u8 *at,
			     const u8 *end)
{
	const u8 *limit = at + min_u64(end - at, STREAM_MARGIN - 2 * PACKET_REACH);
	struct packet_parser parser = stream->parser;
	struct packet packet;

	while (at < limit) {
		at += packet_parse(&parser, at, &packet);
		if (packet.type == PACKET_IGNORED)
			continue;
		if (at > end || packet.has_context || packet.type < PACKET_TIMESTAMP)
			return;
		if (packet.has_timestamp) {
			target->has_timestamp = true;
			target->timestamp = packet.timestamp;
			return;
		}
	}
}

/* Returns false if the packet is impossible. */
static bool take_packet(struct stream *stream, const struct packet *packet)
{
	struct flow *flow = &stream->flow;

	switch (packet->type) {
	case PACKET_INVALID:
		return false;
	case PACKET_IGNORED:
	case PACKET_ASYNC:
		return true;
	case PACKET_OVERFLOW:
		losses_add(flow->decoder->losses, LOSS_OVERFLOW, 1);
		restart(stream);
		return true;
	case PACKET_DISCARD:
		speculation_clear(&stream->speculation);
		flow_break(flow);
		return true;
	default:
		break;
	}
	if (stream->state == STREAM_SYNCHRONIZED)
		return speculation_add(&stream->speculation, flow, packet);
	if (packet->type != PACKET_TRACE_INFO) {
		losses_add(flow->decoder->losses, LOSS_UNSYNCHRONIZED, 1);
		return true;
	}
	stream->state = STREAM_SYNCHRONIZED;
	return speculation_add_unseen(&stream->speculation, flow, packet->count);
}

static const u8 *decode_packet(struct stream *stream, const u8 *at, const u8 *end)
{
	struct packet packet;
	const u8 *next = at + packet_parse(&stream->parser, at, &packet);

	/* A full buffer stops in the middle of a packet; that is no damage. */
	if (next > end)
		return end;
	if (packet.type == PACKET_TARGET && packet.has_context && stream->config.timestamps)
		attach_timestamp(stream, &packet, next, end);
	if (take_packet(stream, &packet))
		return next;

	losses_add_damage(stream->flow.decoder->losses, LOSS_BAD_PACKET,
			  stream->offset + (at - stream->buffer));
	restart(stream);
	return at + 1;
}

/* With a return stack, a run's end depends on all the calls before it. */
static bool uses_paths(const struct stream *stream)
{
	return !stream->config.max_speculation && !stream->config.return_stack;
}

/* Take the shortest way that there is through atoms and addresses. Returns where it ended. */
static const u8 *decode_common(struct stream *stream, const u8 *at, const u8 *limit)
{
	const u8 *slice = stream->buffer;

	if (stream->config.max_speculation || !flow_is_simple(&stream->flow))
		return at;
	if (!uses_paths(stream))
		return flow_follow(&stream->flow, &stream->parser, at, limit);
	return slice + runs_follow(&stream->flow, &stream->parser, slice, at - slice,
				   limit - slice);
}

/* Decode the packets that start before the buffer's last @keep bytes. */
static void decode_buffer(struct stream *stream, size_t keep)
{
	const u8 *at = stream->buffer, *end = at + stream->used, *limit = end - keep;
	struct decoder *decoder = stream->flow.decoder;

	memset(stream_room(stream), 0, PACKET_REACH);
	decoder_prepare(decoder, stream->source, stream->used);
	flow_revalidate(&stream->flow);
	if (uses_paths(stream))
		runs_prepare(decoder, stream->buffer, limit - stream->buffer);

	while (at < limit) {
		if (stream->state == STREAM_NEEDS_ASYNC) {
			at = find_async(stream, at, limit, end);
			continue;
		}
		at = decode_common(stream, at, limit);
		if (at < limit)
			at = decode_packet(stream, at, end);
	}
	stream->used = at < end ? end - at : 0;
	stream->offset += at - stream->buffer;
	memmove(stream->buffer, at, stream->used);
}

/* Decode the @size bytes put at stream_room(), which came from @offset in the file. */
void stream_commit(struct stream *stream, size_t size, u64 offset)
{
	stream->offset = offset - min_u64(offset, stream->used);
	stream->used += size;
	if (stream->used > STREAM_MARGIN)
		decode_buffer(stream, STREAM_MARGIN);
}

void stream_feed(struct stream *stream, const u8 *data, size_t size, u64 offset)
{
	for (size_t done = 0; done < size && !stream->flow.decoder->stopped; done += STREAM_SLICE) {
		size_t slice = min_u64(size - done, STREAM_SLICE);

		memcpy(stream_room(stream), data + done, slice);
		stream_commit(stream, slice, offset + done);
	}
}

/* Decode what is left. Whatever is fed after this has to synchronize anew. */
void stream_end(struct stream *stream)
{
	decode_buffer(stream, 0);
	restart(stream);
}
