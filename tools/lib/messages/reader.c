// SPDX-License-Identifier: GPL-2.0
/* Reads and checks a file of messages, one chunk at a time. */

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>

#include "reader.h"
#include "util/util.h"

/**
 * messages_reader_new() - prepare to read a file
 * @file: the file, which stays the caller's
 *
 * Return: a reader for free(), or NULL if memory is short.
 */
struct messages_reader *messages_reader_new(FILE *file)
{
	struct messages_reader *reader = calloc(1, sizeof(*reader));

	if (reader)
		reader->file = file;
	return reader;
}

static __printf(2, 3) int fail(struct messages_reader *reader, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(reader->error, sizeof(reader->error), format, args);
	va_end(args);
	return -1;
}

static int read_exactly(struct messages_reader *reader, void *buffer, size_t size)
{
	size_t done = fread(buffer, 1, size, reader->file);

	reader->offset += done;
	if (done == size)
		return 0;
	if (ferror(reader->file))
		return fail(reader, "%s", strerror(errno));
	if (!reader->offset)
		return fail(reader, "the file is empty");
	return fail(reader, "truncated at byte %llu: the end of the recording is missing",
		    reader->offset);
}

static int read_header(struct messages_reader *reader)
{
	struct messages_header header;
	int ret = read_exactly(reader, &header, sizeof(header));

	if (memcmp(header.magic, MESSAGES_MAGIC,
		   reader->offset < sizeof(header.magic) ? reader->offset : sizeof(header.magic)))
		return fail(reader, "not a file from 'armscope messages record'");
	if (ret)
		return ret;
	if (header.version != MESSAGES_VERSION)
		return fail(reader, "the file has format version %u, and this armscope reads %u",
			    header.version, MESSAGES_VERSION);
	return 0;
}

static bool terminated(const char name[REVERE_NAME_SIZE])
{
	return memchr(name, 0, REVERE_NAME_SIZE);
}

static bool valid_path(const struct revere_path_record *path)
{
	return path->header.size >= sizeof(*path) && terminated(path->source) &&
	       terminated(path->destination);
}

static bool valid_message(const struct revere_message_detail *detail)
{
	size_t size = detail->message.header.size;

	return size < sizeof(*detail) || detail->body_size <= size - sizeof(*detail);
}

static bool valid_record(const struct revere_record *record, size_t room)
{
	/* Message and loss records have the least size that any record has. */
	_Static_assert(sizeof(struct revere_message_record) == REVERE_RECORD_ALIGN, "");
	_Static_assert(sizeof(struct revere_lost_record) == REVERE_RECORD_ALIGN, "");

	if (!record->size || record->size % REVERE_RECORD_ALIGN || record->size > room)
		return false;
	if (record->type == REVERE_RECORD_MESSAGE)
		return valid_message((const void *)record);
	return record->type != REVERE_RECORD_PATH || valid_path((const void *)record);
}

/*
 * Returns the checksum, and sets @valid to the size of the leading records that
 * are well formed. Each step of the sum waits for the last, so the checks are free.
 */
static u64 scan(const struct messages_chunk *chunk, const void *payload, size_t *valid)
{
	u64 sum = messages_checksum_start(chunk);
	size_t offset = 0;

	while (offset < chunk->size && valid_record(payload + offset, chunk->size - offset)) {
		size_t end = offset + ((const struct revere_record *)(payload + offset))->size;

		for (; offset < end; offset += REVERE_RECORD_ALIGN)
			sum = messages_checksum_add(sum, payload + offset, REVERE_RECORD_ALIGN);
	}
	*valid = offset;
	return messages_checksum_add(sum, payload + offset, chunk->size - offset);
}

static bool add_device(struct messages_reader *reader, const struct messages_chunk *chunk)
{
	struct messages_device *device = &reader->devices[reader->device_count];

	if (chunk->device != reader->device_count || chunk->device == MESSAGES_MAX_DEVICES ||
	    chunk->size < offsetof(struct messages_device, mode))
		return false;
	memcpy(device, reader->payload, min_u64(chunk->size, sizeof(*device)));
	if (!terminated(device->name))
		return false;
	reader->device_count++;
	return true;
}

static bool add_failure(struct messages_reader *reader, const struct messages_chunk *chunk)
{
	struct messages_failure failure;

	if (chunk->device >= reader->device_count || chunk->size < sizeof(failure))
		return false;
	memcpy(&failure, reader->payload, sizeof(failure));
	if (!failure.error || failure.error > INT_MAX)
		return false;
	reader->device_errors[chunk->device] = -(int)failure.error;
	return true;
}

static bool add_clock(struct messages_reader *reader, const struct messages_chunk *chunk)
{
	if (chunk->size < sizeof(reader->clock))
		return false;
	memcpy(&reader->clock, reader->payload, sizeof(reader->clock));
	return true;
}

static void move_to_perf_clock(struct messages_reader *reader, size_t size)
{
	for (size_t offset = 0; offset < size;) {
		struct revere_record *record = reader->payload + offset;

		record->time += reader->clock.perf - reader->clock.raw;
		offset += record->size;
	}
}

static int read_chunk(struct messages_reader *reader, struct messages_chunk *chunk)
{
	u64 start = reader->offset;
	const char *fault = NULL;
	size_t valid;

	if (read_exactly(reader, chunk, sizeof(*chunk)))
		return -1;

	if (chunk->size > MESSAGES_MAX_PAYLOAD || chunk->size % sizeof(u64))
		fault = "an impossible size";
	else if (read_exactly(reader, reader->payload, chunk->size))
		return -1;
	else if (chunk->checksum != scan(chunk, reader->payload, &valid))
		fault = "a wrong checksum";
	else if (chunk->type == MESSAGES_CHUNK_DEVICE && !add_device(reader, chunk))
		fault = "a malformed device";
	else if (chunk->type == MESSAGES_CHUNK_FAILURE && !add_failure(reader, chunk))
		fault = "a malformed failure";
	else if (chunk->type == MESSAGES_CHUNK_CLOCK && !add_clock(reader, chunk))
		fault = "a malformed clock";
	else if (chunk->type == MESSAGES_CHUNK_RECORDS && chunk->device >= reader->device_count)
		fault = "an unknown device";
	else if (chunk->type == MESSAGES_CHUNK_RECORDS && valid != chunk->size)
		fault = "a malformed record";

	if (fault)
		return fail(reader, "damaged: the chunk at byte %llu has %s", start, fault);
	return 0;
}

/**
 * messages_read_into() - get the next records
 * @reader: the reader
 * @buffer: MESSAGES_MAX_PAYLOAD bytes to put them in, aligned to 8
 * @block: the result
 *
 * Return: 1 with a block, 0 at the end of a complete file, or -1 with the
 * cause in &messages_reader.error.
 */
int messages_read_into(struct messages_reader *reader, void *buffer, struct messages_block *block)
{
	struct messages_chunk chunk;

	reader->payload = buffer;
	if (!reader->offset && read_header(reader))
		return -1;

	do {
		if (read_chunk(reader, &chunk))
			return -1;
		if (chunk.type != MESSAGES_CHUNK_END)
			continue;
		if (fgetc(reader->file) == EOF)
			return 0;
		return fail(reader, "damaged: more follows the end of the recording, at byte %llu",
			    reader->offset);
	} while (chunk.type != MESSAGES_CHUNK_RECORDS);

	if (reader->use_perf_clock)
		move_to_perf_clock(reader, chunk.size);
	block->device = chunk.device;
	block->start = reader->payload;
	block->end = block->start + chunk.size;
	return 1;
}

/**
 * messages_read() - get the next records, in the reader's own buffer
 * @reader: the reader
 * @block: the result, valid until the next call
 *
 * Return: as messages_read_into().
 */
int messages_read(struct messages_reader *reader, struct messages_block *block)
{
	return messages_read_into(reader, reader->buffer, block);
}
