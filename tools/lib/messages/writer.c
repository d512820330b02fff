// SPDX-License-Identifier: GPL-2.0

#include <errno.h>

#include "writer.h"

/**
 * messages_write_header() - start a file
 * @file: where to write
 *
 * Return: 0 or a negative errno value.
 */
int messages_write_header(FILE *file)
{
	struct messages_header header = { .version = MESSAGES_VERSION };

	memcpy(header.magic, MESSAGES_MAGIC, sizeof(header.magic));
	return fwrite(&header, sizeof(header), 1, file) ? 0 : -errno;
}

/**
 * messages_write_chunk() - append a chunk, flushed so that it survives a kill
 * @file: where to write
 * @type: what it holds
 * @device: the device that it is about
 * @payload: its contents
 * @size: a multiple of 8, at most MESSAGES_MAX_PAYLOAD
 *
 * Return: 0 or a negative errno value.
 */
int messages_write_chunk(FILE *file, enum messages_chunk_type type, unsigned int device,
			 const void *payload, size_t size)
{
	struct messages_chunk chunk = { .type = type, .device = device, .size = size };

	chunk.checksum = messages_checksum_add(messages_checksum_start(&chunk), payload, size);
	if (!fwrite(&chunk, sizeof(chunk), 1, file) ||
	    (size && !fwrite(payload, size, 1, file)) || fflush(file))
		return -errno;
	return 0;
}
