// SPDX-License-Identifier: GPL-2.0
#include "paths.h"

/* Sparse, because every collision is a mispredicted branch in the inner loop. */
#define SLOTS_PER_PATH	4

/* Near either limit the cache starts again. */
#define MAX_PATHS	(512 * 1024)
#define MAX_STEPS	(8192 * 1024)

/* @large says that the trace is not tiny. */
void paths_init(struct paths *paths, bool large)
{
	*paths = (struct paths){ .count = 1 };
	paths->entries = table_map(&paths->tables, SLOTS_PER_PATH * MAX_PATHS * sizeof(u32),
				   MAX_PATHS * sizeof(*paths->entries), large);
	paths->steps = table_map(&paths->tables, 0, MAX_STEPS * sizeof(*paths->steps), large);
	hash_index_reset(&paths->index, paths->entries, large ? 131072 : 8192);
}

void paths_free(struct paths *paths)
{
	tables_unmap(&paths->tables);
}

/* Hand the paths' hits on to their blocks. */
void paths_drain(struct paths *paths, struct blocks *blocks)
{
	for (struct path *path = paths->entries; path < paths->entries + paths->count; path++) {
		const u32 *steps = paths->steps + path->first_step;
		u32 hits = path->hits, count = path->nr_steps;

		for (u32 i = 0; i < count; i++)
			blocks->hits[steps[i]] += hits;
		path->hits = 0;
	}
}

/* Make room for all the paths that so many atom packets can add. */
void paths_reserve(struct paths *paths, struct blocks *blocks, size_t packets)
{
	if (paths->count + packets < MAX_PATHS &&
	    paths->nr_steps + packets * (ETE_ATOM_F6_MAX_RUN + 1) + PATH_COPY_STEPS < MAX_STEPS)
		return;
	paths_drain(paths, blocks);
	paths->count = 1;
	paths->nr_steps = 0;
	hash_index_reset(&paths->index, paths->entries, paths->index.mask + 1);
}

static void grow_index(struct paths *paths)
{
	hash_index_reset(&paths->index, paths->entries, 4 * (paths->index.mask + 1));
	for (u32 i = 1; i < paths->count; i++) {
		const struct path *path = &paths->entries[i];

		hash_index_add(&paths->index, hash_index_hash(&paths->index, path->pc, path->key),
			       i);
	}
}

/* Take as many packets from @packets as one struct atoms is sure to hold. */
static struct atoms take_atoms(u64 *packets)
{
	struct atoms all = {};

	for (; *packets && all.count < 64 - ETE_ATOM_F6_MAX_RUN; *packets >>= 8) {
		struct atoms atoms = packet_atoms(*packets & 0xff);

		all.bits |= atoms.bits << all.count;
		all.count += atoms.count;
	}
	return all;
}

struct path *paths_find(struct paths *paths, struct blocks *blocks, const struct view *view,
			u64 pc, u64 key)
{
	u32 hash = hash_index_hash(&paths->index, pc, key), index, count = 0;
	struct cursor cursor = { .pc = pc };
	struct path *path;

	for (; (index = hash_index_get(&paths->index, hash)); hash++)
		if (paths->entries[index].pc == pc && paths->entries[index].key == key)
			return &paths->entries[index];

	for (u64 packets = key & PATH_KEY_PACKETS; packets;)
		count += blocks_follow(blocks, view, &cursor, take_atoms(&packets),
				       paths->steps + paths->nr_steps + count);

	hash_index_add(&paths->index, hash, paths->count);
	path = &paths->entries[paths->count++];
	*path = (struct path){ pc, key, cursor.pc, .nr_steps = count, paths->nr_steps };
	paths->nr_steps += count;
	if (SLOTS_PER_PATH * paths->count > paths->index.mask)
		grow_index(paths);
	return path;
}
