/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The path cache. The same atoms at the same PC always lead through the same
 * blocks, and programs repeat themselves, so a run of atom packets is followed
 * once. After that it costs one look-up, however many branches it stands for.
 */
#ifndef ARMSCOPE_PATHS_H
#define ARMSCOPE_PATHS_H

#include "blocks.h"

/* A key has up to this many atom packets, and above them the view's tag. */
#define PATH_MAX_PACKETS	6
#define PATH_MAX_STEPS		(PATH_MAX_PACKETS * (ETE_ATOM_F6_MAX_RUN + 1))

/* Steps may be copied in groups of this many, past the end of their path. */
#define PATH_COPY_STEPS		16

struct path {
	u64 pc;
	u64 key;
	u64 next_pc;
	u32 hits;
	u32 nr_steps : 8;
	u32 first_step : 24;
};

struct paths {
	struct path *entries;		/* the first is unused, and matches no key */
	u32 count;
	u32 capacity;
	struct hash_index index;
	u32 *steps;
	u32 nr_steps;
	u32 steps_capacity;
};

void paths_init(struct paths *paths);
void paths_free(struct paths *paths);
void paths_drain(struct paths *paths, struct blocks *blocks);
struct path *paths_find_slow(struct paths *paths, struct blocks *blocks, const struct view *view,
			     u64 pc, u64 key);

static inline u64 path_key(u64 packets, unsigned int count, u16 tag)
{
	return (packets & (BIT_ULL(8 * count) - 1)) | (u64)tag << 8 * PATH_MAX_PACKETS;
}

static inline struct path *paths_find(struct paths *paths, struct blocks *blocks,
				      const struct view *view, u64 pc, u64 key)
{
	u32 index = paths->index.slots[hash_pair(pc, key) & paths->index.mask];
	struct path *path = &paths->entries[index];

	if (likely(path->pc == pc && path->key == key))
		return path;
	return paths_find_slow(paths, blocks, view, pc, key);
}

#endif /* ARMSCOPE_PATHS_H */
