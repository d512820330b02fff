/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The file that "armscope messages record" writes: a header, then chunks.
 * Everything is little-endian. See Documentation/revere.rst.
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
};

/* The device's trace ended before the recording did. */
struct messages_failure {
	u32 error;			/* errno value of Linux */
	u32 reserved;
};

u64 messages_checksum(const struct messages_chunk *chunk, const void *payload);

#endif /* _MESSAGES_FORMAT_H */
