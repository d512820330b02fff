/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The path cache. The same atoms at the same PC always lead through the same
 * blocks, and programs repeat themselves, so a few atom packets are followed
 * once. After that they cost one look-up, however many branches they stand for.
 */
#ifndef ARMSCOPE_PATHS_H
#define ARMSCOPE_PATHS_H

#include "blocks.h"

/* Longer paths would seldom repeat in code whose branches depend on data. */
#define PATH_PACKETS		5
#define PATH_MAX_STEPS		(PATH_PACKETS * (ETE_ATOM_F6_MAX_RUN + 1))

#define PATH_KEY_PACKETS	GENMASK_ULL(8 * PATH_PACKETS - 1, 0)
#define PATH_KEY_TAG		GENMASK_ULL(63, 48)	/* of the view */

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
	struct hash_index index;
	u32 *steps;
	u32 nr_steps;
	struct tables tables;
};

void paths_init(struct paths *paths, bool large);
void paths_free(struct paths *paths);
void paths_drain(struct paths *paths, struct blocks *blocks);
void paths_reserve(struct paths *paths, struct blocks *blocks, size_t packets);
struct path *paths_find(struct paths *paths, struct blocks *blocks, const struct view *view,
			u64 pc, u64 key);

/* The path that paths_find() would try first. */
static inline struct path *paths_guess(const struct paths *paths, u64 pc, u64 key)
{
	u32 hash = hash_index_hash(&paths->index, pc, key);

	return &paths->entries[paths->index.slots[hash]];
}

#endif /* ARMSCOPE_PATHS_H */
