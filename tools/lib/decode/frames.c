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

static void put_byte(struct channel *channel, u8 byte)
{
	if (channel->stream)
		stream_room(channel->stream)[channel->size] = byte;
	channel->size++;
}

static void split_frame(struct demux *demux, const u8 *frame)
{
	struct channel *channel = &demux->channels[demux->id];

	for (unsigned int i = 0; i < FRAME_DATA; i += 2) {
		bool flag = frame[FRAME_DATA] >> i / 2 & 1;
		struct channel *odd = channel;

		if (frame[i] & 1) {
			channel = select_id(demux, frame[i] >> 1);
			if (!flag)
				odd = channel;
		} else {
			put_byte(channel, frame[i] | flag);
		}
		if (i + 1 < FRAME_DATA)
			put_byte(odd, frame[i + 1]);
	}
}

/* Move four flags to bit 0 of the even bytes. */
static u64 spread_flags(u64 flags)
{
	return (flags * 0x0000200040008001) & EVEN_BIT_0;
}

/* Take the frames that have only data, as most do. Returns the first that has not. */
static const u8 *copy_frames(struct channel *channel, const u8 *at, const u8 *end)
{
	u8 *out = channel->stream ? stream_room(channel->stream) : NULL;
	size_t size = channel->size;

	for (; end - at >= FRAME_SIZE; at += FRAME_SIZE, size += FRAME_DATA) {
		u64 half[] = { load_le64(at), load_le64(at + 8) };

		if ((half[0] | half[1]) & EVEN_BIT_0)
			break;
		if (!out)
			continue;
		half[0] = htole64(half[0] | spread_flags(at[FRAME_DATA] & 0xf));
		half[1] = htole64(half[1] | spread_flags(at[FRAME_DATA] >> 4));
		memcpy(out + size, &half[0], 8);
		memcpy(out + size + 8, &half[1], 8);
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
