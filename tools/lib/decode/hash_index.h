/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the entries of an array by their hash: open addressing, with 0 for a free slot. */
#ifndef ARMSCOPE_HASH_INDEX_H
#define ARMSCOPE_HASH_INDEX_H

#include "util/util.h"

/* The slots end where the array starts, so that both begin on one huge page. */
struct hash_index {
	u32 *slots;
	u32 mask;
	u32 shift;
};

/* Empty the index of @array, and give it @size slots: a power of two. */
static inline void hash_index_reset(struct hash_index *index, void *array, u32 size)
{
	index->slots = memset((u32 *)array - size, 0, size * sizeof(*index->slots));
	index->mask = size - 1;
	index->shift = 64 - __builtin_ctz(size);
}

/* A key's hash holds only until the next reset. */
static inline u32 hash_index_hash(const struct hash_index *index, u64 address, u64 rest)
{
	return (address * 0x9e3779b97f4a7c15 + rest * 0xc2b2ae3d27d4eb4f) >> index->shift;
}

static inline u32 hash_index_get(const struct hash_index *index, u32 hash)
{
	return index->slots[hash & index->mask];
}

static inline void hash_index_add(struct hash_index *index, u32 hash, u32 entry)
{
	while (hash_index_get(index, hash))
		hash++;
	index->slots[hash & index->mask] = entry;
}

#endif /* ARMSCOPE_HASH_INDEX_H */
