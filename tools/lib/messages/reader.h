/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _MESSAGES_READER_H
#define _MESSAGES_READER_H

#include <stdio.h>

#include "format.h"

/**
 * struct messages_reader - a file being read from start to end
 * @file: the file, which need not be seekable
 * @use_perf_clock: give times on the clock of perf, where the file has @clock
 * @clock: the latest comparison of the clocks, or zero
 * @offset: how much of it has been read
 * @device_count: how many devices it has declared so far
 * @devices: those devices
 * @device_errors: why each one's trace ended early, as from librevere, or 0
 * @error: why messages_read() failed, or empty
 * @payload: the current chunk
 * @buffer: where messages_read() puts it
 */
struct messages_reader {
	FILE *file;
	bool use_perf_clock;
	struct messages_clock clock;
	u64 offset;
	unsigned int device_count;
	struct messages_device devices[MESSAGES_MAX_DEVICES];
	int device_errors[MESSAGES_MAX_DEVICES];
	char error[160];
	void *payload;
	u64 buffer[MESSAGES_MAX_PAYLOAD / sizeof(u64)];
};

/* Records of one device. Each is as long as its type needs, with its names terminated. */
struct messages_block {
	unsigned int device;
	const void *start;
	const void *end;
};

static inline const struct revere_record *messages_next(const struct revere_record *record)
{
	return (const void *)record + record->size;
}

/* In nanoseconds. Records of older drivers lack these, and give zeros. */
struct messages_timing {
	bool known;
	u32 latency;	/* in the accelerator that the message leaves */
	u32 stall;	/* without room at the receiver, since the last message */
};

static inline struct messages_timing messages_timing(const struct revere_record *record)
{
	const struct revere_message_detail *detail = (const void *)record;

	if (record->size < sizeof(*detail))
		return (struct messages_timing){};
	return (struct messages_timing){ true, detail->agent_ns, detail->stall_ns };
}

/* Returns as much of the message as was recorded, and sets @size. */
static inline const void *messages_body(const struct revere_record *record, size_t *size)
{
	const struct revere_message_detail *detail = (const void *)record;

	*size = record->size < sizeof(*detail) ? 0 : detail->body_size;
	return *size ? detail + 1 : NULL;
}

struct messages_reader *messages_reader_new(FILE *file);
int messages_read(struct messages_reader *reader, struct messages_block *block);
int messages_read_into(struct messages_reader *reader, void *buffer, struct messages_block *block);

#endif /* _MESSAGES_READER_H */
