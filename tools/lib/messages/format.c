// SPDX-License-Identifier: GPL-2.0

#include "format.h"

#define CHECKSUM_MULTIPLIER	0x9e3779b97f4a7c15ULL

/**
 * messages_checksum() - sum a chunk's type, device, size and payload
 * @chunk: its header
 * @payload: &messages_chunk.size bytes, aligned to 8
 *
 * Each step is reversible, so damage within one word always changes the sum.
 *
 * Return: the value for &messages_chunk.checksum.
 */
u64 messages_checksum(const struct messages_chunk *chunk, const void *payload)
{
	u64 sum = chunk->type | (u64)chunk->device << 16 | (u64)chunk->size << 32;

	sum = ~sum;
	for (size_t offset = 0; offset < chunk->size; offset += sizeof(u64)) {
		u64 word;

		memcpy(&word, payload + offset, sizeof(word));
		sum = (sum << 7 | sum >> 57) + word * CHECKSUM_MULTIPLIER;
	}
	return sum;
}
