// SPDX-License-Identifier: GPL-2.0
/* Sums a recording's messages by path. An ASN is a new path each time it is reused. */

#include <errno.h>
#include <stdlib.h>

#include "paths.h"

#define FIRST_CAPACITY	64
#define OTHERS		(~0U)

struct messages_path_slot {
	u64 key;	/* 0 if the slot is free */
	u32 path;	/* index, or OTHERS */
};

static u64 make_key(unsigned int device, u32 asn)
{
	return (device + 1ULL) << 32 | asn;
}

/* Returns the key's slot, or the free one where it belongs. */
static struct messages_path_slot *find_slot(const struct messages_paths *paths, u64 key)
{
	unsigned int mask = 2 * paths->capacity - 1;
	unsigned int index = key * 0x9e3779b97f4a7c15ULL >> 40;

	while (paths->table[index & mask].key && paths->table[index & mask].key != key)
		index++;
	return &paths->table[index & mask];
}

static int grow(struct messages_paths *paths)
{
	unsigned int old_slots = 2 * paths->capacity;
	unsigned int capacity = old_slots ?: FIRST_CAPACITY;
	struct messages_path_slot *table, *old_table = paths->table;
	struct messages_path *array = reallocarray(paths->paths, capacity, sizeof(*array));

	if (!array)
		return -ENOMEM;
	paths->paths = array;
	table = calloc(2 * capacity, sizeof(*table));
	if (!table)
		return -ENOMEM;

	paths->table = table;
	paths->capacity = capacity;
	for (unsigned int i = 0; i < old_slots; i++) {
		if (old_table[i].key)
			*find_slot(paths, old_table[i].key) = old_table[i];
	}
	free(old_table);
	return 0;
}

static struct messages_path *current_path(struct messages_paths *paths, u64 key)
{
	const struct messages_path_slot *slot = find_slot(paths, key);

	if (!slot->key)
		return NULL;
	return slot->path == OTHERS ? &paths->others : &paths->paths[slot->path];
}

static struct messages_path *new_path(struct messages_paths *paths, unsigned int device, u32 asn)
{
	u64 key = make_key(device, asn);
	struct messages_path *path;

	if (paths->count == MESSAGES_MAX_PATHS) {
		find_slot(paths, key)->path = OTHERS;
		return &paths->others;
	}
	if (paths->count == paths->capacity && grow(paths))
		return NULL;

	*find_slot(paths, key) = (struct messages_path_slot){ key, paths->count };
	path = &paths->paths[paths->count++];
	*path = (struct messages_path){ .device = device, .description.header.asn = asn };
	return path;
}

static int describe(struct messages_paths *paths, unsigned int device,
		    const struct revere_path_record *record)
{
	struct messages_path *path = current_path(paths, make_key(device, record->header.asn));

	/* After a loss, the driver repeats the paths that still exist. */
	if (path && path->described && path->description.session == record->session)
		return 0;
	path = new_path(paths, device, record->header.asn);
	if (!path)
		return -ENOMEM;
	if (path != &paths->others) {
		path->described = true;
		path->description = *record;
	}
	return 0;
}

static int count_message(struct messages_paths *paths, unsigned int device,
			 const struct revere_message_record *record)
{
	struct messages_path *path = current_path(paths, make_key(device, record->header.asn)) ?:
				     new_path(paths, device, record->header.asn);

	if (!path)
		return -ENOMEM;
	if (!path->messages++)
		path->first_time = record->header.time;
	path->last_time = record->header.time;
	path->bytes += record->length;
	return 0;
}

/**
 * messages_paths_add() - add records to the totals
 * @paths: the totals
 * @block: the records
 *
 * Return: 0 or -ENOMEM.
 */
int messages_paths_add(struct messages_paths *paths, const struct messages_block *block)
{
	const struct revere_record *record;

	if (!paths->capacity && grow(paths))
		return -ENOMEM;

	for (record = block->start; record != block->end; record = messages_next(record)) {
		int ret = 0;

		if (record->type == REVERE_RECORD_MESSAGE)
			ret = count_message(paths, block->device, (const void *)record);
		else if (record->type == REVERE_RECORD_PATH)
			ret = describe(paths, block->device, (const void *)record);
		else if (record->type == REVERE_RECORD_LOST)
			paths->lost += ((const struct revere_lost_record *)record)->count;
		if (ret)
			return ret;
	}
	return 0;
}

/**
 * messages_paths_free() - free what the totals hold
 * @paths: the totals
 */
void messages_paths_free(struct messages_paths *paths)
{
	free(paths->paths);
	free(paths->table);
}

/**
 * messages_path_rate() - get a path's rate, from its first message to its last
 * @path: the path
 *
 * Return: messages a second, or 0 if no time passed between them.
 */
double messages_path_rate(const struct messages_path *path)
{
	if (path->last_time <= path->first_time)
		return 0;
	return (path->messages - 1) * 1e9 / (path->last_time - path->first_time);
}
