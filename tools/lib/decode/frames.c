// SPDX-License-Identifier: GPL-2.0
/*
 * In a frame, the odd bytes up to 13 are data. An even byte with bit 0 set has
 * a new trace ID above it; otherwise it is data, whose bit 0 is in byte 15.
 * For an ID, that bit says that the next byte still belongs to the old source.
 */
#include "frames.h"

#define FRAME_SIZE	16
#define FRAME_DATA	15
#define EVEN_BIT_0	0x0001000100010001ULL

/* A trace port puts this word between frames. Linux writes four where trace was lost. */
#define FRAME_SYNC	0x7fffffffU
#define FRAME_SYNC_PAIR	((u64)FRAME_SYNC << 32 | FRAME_SYNC)

#define ID_UNKNOWN	NR_TRACE_IDS

struct channel {
	bool opened;
	struct stream *stream;
	size_t size;			/* bytes in this slice */
};

struct demux {
	struct deframer *deframer;
	u8 id;
	u8 nr_open;
	u8 open[NR_TRACE_IDS + 1];
	struct channel channels[NR_TRACE_IDS + 1];
};

static bool is_source(u8 id)
{
	return id && id < FIRST_RESERVED_TRACE_ID;
}

static struct channel *select_id(struct demux *demux, u8 id)
{
	struct channel *channel = &demux->channels[id];

	if (!channel->opened) {
		channel->opened = true;
		if (is_source(id))
			channel->stream = demux->deframer->open(demux->deframer->context, id);
		demux->open[demux->nr_open++] = id;
	}
	demux->id = id;
	return channel;
}

/* Move four flags to bit 0 of the even bytes. */
static u64 spread_flags(u64 flags)
{
	return (flags * 0x0000200040008001) & EVEN_BIT_0;
}

/* Write a frame with the flags put back into its even bytes, and a 16th byte of no use. */
static inline void restore_data(u8 *to, const u8 *frame)
{
	u64 low = htole64(load_le64(frame) | spread_flags(frame[FRAME_DATA] & 0xf));
	u64 high = htole64(load_le64(frame + 8) | spread_flags(frame[FRAME_DATA] >> 4));

	memcpy(to, &low, sizeof(low));
	memcpy(to + sizeof(low), &high, sizeof(high));
}

/* Returns bit N set if byte N of these eight is a trace ID. */
static unsigned int find_ids(const u8 *bytes)
{
	return (load_le64(bytes) & EVEN_BIT_0) * 0x0100040010004000 >> 56;
}

/* This copies a whole frame's worth, for which a stream's padding has room. */
static void put_data(struct channel *channel, const u8 *data, size_t size)
{
	if (channel->stream)
		memcpy(stream_room(channel->stream) + channel->size, data, FRAME_SIZE);
	channel->size += size;
}

static void split_frame(struct demux *demux, const u8 *frame)
{
	unsigned int ids = find_ids(frame) | find_ids(frame + 8) << 8, done = 0;
	struct channel *channel = &demux->channels[demux->id];
	u8 data[2 * FRAME_SIZE] = {};

	restore_data(data, frame);
	for (; ids; ids &= ids - 1) {
		unsigned int at = __builtin_ctz(ids);
		bool delayed = frame[FRAME_DATA] >> at / 2 & (at + 1 < FRAME_DATA);

		put_data(channel, data + done, at - done);
		put_data(channel, data + at + 1, delayed);
		channel = select_id(demux, frame[at] >> 1);
		done = at + 1 + delayed;
	}
	put_data(channel, data + done, FRAME_DATA - done);
}

/* Take the frames that have only data, as most do. Returns the first that has not. */
static const u8 *copy_frames(struct channel *channel, const u8 *at, const u8 *end)
{
	u8 *out = channel->stream ? stream_room(channel->stream) : NULL;
	size_t size = channel->size;

	for (; end - at >= FRAME_SIZE; at += FRAME_SIZE, size += FRAME_DATA) {
		if ((load_le64(at) | load_le64(at + 8)) & EVEN_BIT_0)
			break;
		if (out)
			restore_data(out + size, at);
	}
	channel->size = size;
	return at;
}

static void commit_slice(struct demux *demux, u64 offset, bool last)
{
	for (unsigned int i = 0; i < demux->nr_open; i++) {
		u8 id = demux->open[i];
		struct channel *channel = &demux->channels[id];

		if (channel->stream) {
			if (channel->size)
				stream_commit(channel->stream, channel->size, offset);
			if (last)
				stream_end(channel->stream);
		} else if (is_source(id) || id == ID_UNKNOWN) {
			demux->deframer->skipped[id % NR_TRACE_IDS] += channel->size;
		}
		channel->size = 0;
	}
}

static bool is_barrier(const u8 *at)
{
	return load_le64(at) == FRAME_SYNC_PAIR && load_le64(at + 8) == FRAME_SYNC_PAIR;
}

/* Returns where it stopped: at a barrier, or less than a frame from @end. */
static const u8 *split_slice(struct demux *demux, const u8 *at, const u8 *end)
{
	for (;;) {
		at = copy_frames(&demux->channels[demux->id], at, end);
		if (end - at < FRAME_SIZE || is_barrier(at))
			return at;
		if (load_le32(at) == FRAME_SYNC) {
			at += sizeof(u32);
		} else {
			split_frame(demux, at);
			at += FRAME_SIZE;
		}
	}
}

/* Decode a whole buffer of frames, found at @offset in the file, and end its streams. */
void frames_decode(struct deframer *deframer, const u8 *data, size_t size, u64 offset)
{
	struct demux demux = { .deframer = deframer };
	size_t done = 0;

	select_id(&demux, ID_UNKNOWN);
	while (size - done >= FRAME_SIZE && !deframer->decoder->stopped) {
		const u8 *at = data + done;

		if (is_barrier(at)) {
			commit_slice(&demux, offset + done, true);
			select_id(&demux, ID_UNKNOWN);
			deframer->barriers++;
			done += FRAME_SIZE;
			continue;
		}
		at = split_slice(&demux, at, at + min_u64(size - done, STREAM_SLICE));
		commit_slice(&demux, offset + done, false);
		done = at - data;
	}
	commit_slice(&demux, offset + done, true);
	if (!deframer->decoder->stopped)
		deframer->leftover += size - done;
}
