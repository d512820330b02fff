/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _MESSAGES_READER_H
#define _MESSAGES_READER_H

#include <stdio.h>

#include "format.h"

/**
 * struct messages_reader - a file being read from start to end
 * @file: the file, which need not be seekable
 * @offset: how much of it has been read
 * @device_count: how many devices it has declared so far
 * @devices: those devices
 * @device_errors: why each one's trace ended early, as from librevere, or 0
 * @error: why messages_read() failed, or empty
 * @payload: the current chunk
 */
struct messages_reader {
	FILE *file;
	u64 offset;
	unsigned int device_count;
	struct messages_device devices[MESSAGES_MAX_DEVICES];
	int device_errors[MESSAGES_MAX_DEVICES];
	char error[160];
	u64 payload[MESSAGES_MAX_PAYLOAD / sizeof(u64)];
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

struct messages_reader *messages_reader_new(FILE *file);
int messages_read(struct messages_reader *reader, struct messages_block *block);

#endif /* _MESSAGES_READER_H */
