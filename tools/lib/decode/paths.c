// SPDX-License-Identifier: GPL-2.0
#include "paths.h"

#define FIRST_CAPACITY	1024
#define FIRST_STEPS	8192

/* Sparse, because every collision is a mispredicted branch in the inner loop. */
#define SLOTS_PER_PATH	4

/* At either limit the cache starts again, which keeps it under 40 MiB. */
#define MAX_PATHS	(1U << 19)
#define MAX_STEPS	(1U << 22)

static void resize(struct paths *paths, u32 capacity)
{
	paths->capacity = capacity;
	paths->entries = xrealloc(paths->entries, capacity * sizeof(*paths->entries));
	hash_index_reset(&paths->index, SLOTS_PER_PATH * capacity);
	for (u32 i = 1; i < paths->count; i++)
		hash_index_add(&paths->index,
			       hash_pair(paths->entries[i].pc, paths->entries[i].key), i);
}

void paths_init(struct paths *paths)
{
	*paths = (struct paths){ .count = 1, .steps_capacity = FIRST_STEPS };
	paths->steps = xmalloc(FIRST_STEPS * sizeof(*paths->steps));
	resize(paths, FIRST_CAPACITY);
	paths->entries[0] = (struct path){};
}

void paths_free(struct paths *paths)
{
	free(paths->entries);
	free(paths->index.slots);
	free(paths->steps);
}

/* Hand the paths' hits on to their blocks. */
void paths_drain(struct paths *paths, struct blocks *blocks)
{
	for (struct path *path = paths->entries; path < paths->entries + paths->count; path++) {
		const u32 *steps = paths->steps + path->first_step;

		for (u32 i = 0; i < path->nr_steps; i++)
			blocks->hits[steps[i]] += path->hits;
		path->hits = 0;
	}
}

static void make_room(struct paths *paths, struct blocks *blocks)
{
	bool steps_full = paths->steps_capacity - paths->nr_steps <
			  PATH_MAX_STEPS + PATH_COPY_STEPS;

	if (paths->count == MAX_PATHS || (steps_full && paths->steps_capacity == MAX_STEPS)) {
		paths_drain(paths, blocks);
		paths->count = 1;
		paths->nr_steps = 0;
		resize(paths, paths->capacity);
		return;
	}
	if (paths->count == paths->capacity)
		resize(paths, 2 * paths->capacity);
	if (steps_full) {
		paths->steps_capacity *= 2;
		paths->steps = xrealloc(paths->steps, paths->steps_capacity * sizeof(*paths->steps));
	}
}

static struct path *add_path(struct paths *paths, struct blocks *blocks, const struct view *view,
			     u64 pc, u64 key)
{
	u32 *steps = paths->steps + paths->nr_steps;
	struct cursor cursor = { .pc = pc };
	struct path *path;
	u32 count = 0;

	for (u64 packets = path_key(key, PATH_MAX_PACKETS, 0); packets; packets >>= 8) {
		struct atoms atoms = packet_atoms(packets & 0xff);

		for (; atoms.count; atoms.count--, atoms.bits >>= 1) {
			steps[count] = blocks_follow(blocks, view, &cursor, atoms.bits & 1);
			count += steps[count] != STEP_NONE;
		}
	}

	hash_index_add(&paths->index, hash_pair(pc, key), paths->count);
	path = &paths->entries[paths->count++];
	*path = (struct path){ pc, key, cursor.pc, .nr_steps = count, paths->nr_steps };
	paths->nr_steps += count;
	return path;
}

struct path *paths_find_slow(struct paths *paths, struct blocks *blocks, const struct view *view,
			     u64 pc, u64 key)
{
	u32 index;

	for (u32 hash = hash_pair(pc, key); (index = paths->index.slots[hash & paths->index.mask]);
	     hash++)
		if (paths->entries[index].pc == pc && paths->entries[index].key == key)
			return &paths->entries[index];

	make_room(paths, blocks);
	return add_path(paths, blocks, view, pc, key);
}
