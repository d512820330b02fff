/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The file that "armscope messages record" writes: a header, then chunks.
 * Everything is little-endian. See Documentation/messages.rst.
 */
#ifndef _MESSAGES_FORMAT_H
#define _MESSAGES_FORMAT_H

#include <armscope/base.h>
#include <linux/revere.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "records are used in place");

#define MESSAGES_MAGIC		"ARMSMSG\n"
/* Rises only for a change that older readers cannot skip. */
#define MESSAGES_VERSION	1
#define MESSAGES_MAX_PAYLOAD	(256 * 1024)
#define MESSAGES_MAX_DEVICES	1024
#define MESSAGES_CHECKSUM_MULTIPLIER 0x9e3779b97f4a7c15ULL

struct messages_header {
	char magic[8];
	u32 version;
	u32 reserved;
};

/* Readers skip the types that they do not know, and what follows known fields. */
enum messages_chunk_type {
	MESSAGES_CHUNK_DEVICE = 1,	/* struct messages_device, numbered from 0 in order */
	MESSAGES_CHUNK_RECORDS = 2,	/* whole records, as the driver gave them */
	MESSAGES_CHUNK_END = 3,		/* empty; missing from a file that was cut short */
	MESSAGES_CHUNK_FAILURE = 4,	/* struct messages_failure */
	MESSAGES_CHUNK_CLOCK = 5,	/* struct messages_clock */
};

struct messages_chunk {
	u16 type;
	u16 device;
	u32 size;			/* of the payload that follows, a multiple of 8 */
	u64 checksum;
};

struct messages_device {
	char name[REVERE_NAME_SIZE];
	u64 iidr;
	u32 flags;			/* REVERE_INFO_* */
	u32 function;
	/* Early files lack the rest, which then counts as zero. */
	u32 mode;			/* enum revere_trace_mode */
	u32 trace_flags;		/* REVERE_TRACE_OVERWRITE */
};

/* The device's trace ended before the recording did. */
struct messages_failure {
	u32 error;			/* errno value of Linux */
	u32 reserved;
};

/* One moment on two clocks. It holds for all devices, until the next. */
struct messages_clock {
	u64 raw;			/* CLOCK_MONOTONIC_RAW, as in records */
	u64 perf;			/* the default clock of perf record */
};

/* Each step is reversible, so damage within one word always changes the sum. */
static inline u64 messages_checksum_start(const struct messages_chunk *chunk)
{
	return ~(chunk->type | (u64)chunk->device << 16 | (u64)chunk->size << 32);
}

static inline u64 messages_checksum_add(u64 sum, const void *words, size_t size)
{
#pragma GCC unroll 4
	for (size_t offset = 0; offset < size; offset += sizeof(u64)) {
		u64 word;

		memcpy(&word, words + offset, sizeof(word));
		sum = (sum << 7 | sum >> 57) + word * MESSAGES_CHECKSUM_MULTIPLIER;
	}
	return sum;
}

#endif /* _MESSAGES_FORMAT_H */
