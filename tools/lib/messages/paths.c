// SPDX-License-Identifier: GPL-2.0
/* Follows, filters and sums a recording's paths. An ASN is a new path each time it is reused. */

#include <sys/mman.h>

#include "paths.h"
#include "util/util.h"

#define FIRST_CAPACITY	64
#define HASH_MULTIPLIER	0x9e3779b97f4a7c15ULL
#define PATHS_SIZE	(MESSAGES_MAX_PATHS * sizeof(struct messages_path))

struct messages_path_slot {
	u64 key;			/* 0 if the slot is free */
	struct messages_path *path;	/* NULL if it found no room */
	struct messages_path *total;	/* where its messages count; NULL if not selected */
	struct histogram *latency;	/* where their latencies do */
};

static u64 make_key(unsigned int device, u32 asn)
{
	return (device + 1ULL) << 32 | asn;
}

/* Returns the key's slot, or the free one where it belongs. */
static inline struct messages_path_slot *find_slot(const struct messages_paths *paths, u64 key)
{
	unsigned int mask = 2 * paths->capacity - 1;
	unsigned int index = key * HASH_MULTIPLIER >> paths->hash_shift;

	while (unlikely(paths->table[index].key != key) && paths->table[index].key)
		index = (index + 1) & mask;
	return &paths->table[index];
}

/* The slots point into them, so they must not move. Only what is used costs memory. */
static struct messages_path *reserve_paths(void)
{
	void *area = mmap(NULL, PATHS_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);

	if (area == MAP_FAILED)
		xmalloc_failed(PATHS_SIZE);
	return area;
}

static void grow(struct messages_paths *paths)
{
	struct messages_path_slot *old_table = paths->table;
	unsigned int old_slots = 2 * paths->capacity;

	paths->capacity = old_slots ?: FIRST_CAPACITY;
	paths->hash_shift = __builtin_clzll(paths->capacity);
	if (!paths->paths)
		paths->paths = reserve_paths();
	paths->table = xcalloc(2 * paths->capacity, sizeof(*paths->table));
	for (unsigned int i = 0; i < old_slots; i++) {
		if (old_table[i].key)
			*find_slot(paths, old_table[i].key) = old_table[i];
	}
	free(old_table);
}

/**
 * messages_device_selected() - ask whether the filter allows a device
 * @paths: the paths
 * @device: index in &messages_reader.devices
 *
 * Return: whether it does.
 */
bool messages_device_selected(const struct messages_paths *paths, unsigned int device)
{
	return !paths->filter.device ||
	       !strcmp(basename(paths->filter.device), paths->reader->devices[device].name);
}

static bool touches(const struct revere_path_record *path, const char *accelerator)
{
	return (path->flags & REVERE_PATH_FROM_ACCELERATOR && !strcmp(path->source, accelerator)) ||
	       (path->flags & REVERE_PATH_TO_ACCELERATOR &&
		!strcmp(path->destination, accelerator));
}

static bool path_selected(const struct messages_paths *paths, const struct messages_path *path)
{
	const struct messages_filter *filter = &paths->filter;

	return messages_device_selected(paths, path->device) &&
	       (!filter->asn || filter->asn == path->description.header.asn) &&
	       (!filter->pid || filter->pid == path->description.pid) &&
	       (!filter->accelerator || touches(&path->description, filter->accelerator));
}

/* Returns NULL past the limit. */
static struct messages_accelerator *find_source(struct messages_paths *paths,
						const struct messages_path *path)
{
	size_t low = 0, high = paths->accelerator_count;
	struct messages_accelerator *source;

	while (low < high) {
		size_t middle = (low + high) / 2;
		int order;

		source = paths->accelerators[middle];
		order = compare_u64(path->device, source->device) ?:
			strcmp(path->description.source, source->name);
		if (!order)
			return source;
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	if (paths->accelerator_count == MESSAGES_MAX_ACCELERATORS) {
		snprintf(paths->error, sizeof(paths->error), "more than %u accelerators",
			 MESSAGES_MAX_ACCELERATORS);
		return NULL;
	}

	source = xcalloc(1, sizeof(*source));
	source->device = path->device;
	memcpy(source->name, path->description.source, sizeof(source->name));
	array_add(&paths->accelerators, &paths->accelerator_count);
	for (size_t i = paths->accelerator_count - 1; i > low; i--)
		paths->accelerators[i] = paths->accelerators[i - 1];
	paths->accelerators[low] = source;
	return source;
}

/* Returns NULL past the limit. */
static struct messages_path_slot *claim_slot(struct messages_paths *paths, u64 key)
{
	unsigned int limit = paths->forgetful ? MESSAGES_MAX_PATHS : MESSAGES_MAX_ASNS;
	struct messages_path_slot *slot;

	if (paths->count == paths->capacity && paths->capacity < MESSAGES_MAX_PATHS)
		grow(paths);
	slot = find_slot(paths, key);
	if (slot->key)
		return slot;
	if (paths->asns == limit) {
		snprintf(paths->error, sizeof(paths->error), "more than %u different ASNs", limit);
		return NULL;
	}
	paths->asns++;
	slot->key = key;
	return slot;
}

/* Starts the path that @record describes, or else is the first of. Returns NULL past a limit. */
static noinline struct messages_path_slot *start_path(struct messages_paths *paths,
						      unsigned int device,
						      const struct revere_record *record)
{
	struct messages_path_slot *slot = claim_slot(paths, make_key(device, record->asn));
	struct messages_path path = {
		.described = record->type == REVERE_RECORD_PATH,
		.device = device,
		.serial = ++paths->serial,
		.description.header.asn = record->asn,
	};
	bool selected;

	if (!slot)
		return NULL;
	if (path.described)
		path.description = *(const struct revere_path_record *)record;
	selected = path_selected(paths, &path);

	slot->latency = &paths->unused;
	if (selected && !paths->forgetful &&
	    path.description.flags & REVERE_PATH_FROM_ACCELERATOR) {
		struct messages_accelerator *source = find_source(paths, &path);

		if (!source)
			return NULL;
		slot->latency = &source->latency;
	}

	/* The ASN's last path gives up its place if there is nothing to say of it. */
	if (!slot->path || (slot->path->messages && !paths->forgetful))
		slot->path = paths->count == MESSAGES_MAX_PATHS ? NULL :
			     &paths->paths[paths->count++];
	if (slot->path)
		*slot->path = path;
	slot->total = selected ? slot->path ?: &paths->others : NULL;
	return slot;
}

/* After a loss, the driver repeats the paths that still exist. */
static bool is_repeat(const struct messages_path *path, const struct revere_path_record *record)
{
	return path && path->described && path->description.session == record->session;
}

/* Returns the slot of a path or message record, or NULL past a limit. */
static inline struct messages_path_slot *follow(struct messages_paths *paths, unsigned int device,
						const struct revere_record *record)
{
	struct messages_path_slot *slot = find_slot(paths, make_key(device, record->asn));

	if (likely(slot->key && (record->type == REVERE_RECORD_MESSAGE ||
				 is_repeat(slot->path, (const void *)record))))
		return slot;
	return start_path(paths, device, record);
}

static inline bool message_selected(const struct messages_filter *filter,
				    const struct revere_record *record)
{
	return record->time >= filter->start && record->time <= filter->stop - 1 &&
	       messages_timing(record).latency >= filter->min_latency;
}

/* A loss is stamped after the event and has no path, so it may concern any selection. */
static bool count_loss(struct messages_paths *paths, unsigned int device,
		       const struct revere_record *record)
{
	if (!messages_device_selected(paths, device))
		return false;
	if (record->type == REVERE_RECORD_LOST)
		paths->lost += ((const struct revere_lost_record *)record)->count;
	return true;
}

static inline bool has_path(const struct revere_record *record)
{
	return likely(record->type == REVERE_RECORD_MESSAGE) || record->type == REVERE_RECORD_PATH;
}

/**
 * messages_paths_select() - follow one record, and apply the filter to it
 * @paths: the paths, which are &messages_paths.forgetful
 * @device: the record's device
 * @record: the next record of that device
 * @path: set to its path, until the next call; NULL if its type has none
 *
 * Return: 1 if it is selected, 0 if not, or -1 with the cause in &messages_paths.error.
 */
int messages_paths_select(struct messages_paths *paths, unsigned int device,
			  const struct revere_record *record, struct messages_path **path)
{
	struct messages_path_slot *slot;

	*path = NULL;
	if (!has_path(record))
		return record->type != REVERE_RECORD_PAD && count_loss(paths, device, record);

	if (!paths->capacity)
		grow(paths);
	slot = follow(paths, device, record);
	if (!slot)
		return -1;
	*path = slot->total;
	return *path &&
	       (record->type == REVERE_RECORD_PATH || message_selected(&paths->filter, record));
}

static inline void count_message(struct messages_path *path, struct histogram *latency,
				 const struct revere_record *record)
{
	struct messages_timing timing = messages_timing(record);
	u64 gap = record->time - path->last_time;

	/* What came before the first message lies outside the path's span. */
	if (unlikely(!path->messages++)) {
		path->first_time = record->time;
		path->timed = timing.known;
		gap = 0;
	}
	path->last_time = record->time;
	path->bytes += ((const struct revere_message_record *)record)->length;
	path->stalled += min_u64(timing.stall, gap);
	path->held += min_u64(timing.latency, gap);
	if (timing.known)
		histogram_add(latency, timing.latency);
}

/**
 * messages_paths_add() - add the selected records to the totals
 * @paths: the totals
 * @block: the records
 *
 * Return: 0, or -1 with the cause in &messages_paths.error.
 */
int messages_paths_add(struct messages_paths *paths, const struct messages_block *block)
{
	const struct messages_filter *filter = &paths->filter;
	const bool all = !filter->start && !filter->stop && !filter->min_latency;
	const unsigned int device = block->device;
	const struct revere_record *record;

	if (!paths->capacity)
		grow(paths);

	for (record = block->start; record != block->end; record = messages_next(record)) {
		struct messages_path_slot *slot;

		if (!has_path(record)) {
			count_loss(paths, device, record);
			continue;
		}
		slot = follow(paths, device, record);
		if (!slot)
			return -1;
		if (slot->total && record->type == REVERE_RECORD_MESSAGE &&
		    (all || message_selected(filter, record)))
			count_message(slot->total, slot->latency, record);
	}
	return 0;
}

static int compare_paths(const void *left, const void *right)
{
	const struct messages_path *a = left, *b = right;

	return compare_u64(a->device, b->device) ?: b->described - a->described ?:
	       compare_u64(a->description.session, b->description.session) ?:
	       compare_u64(a->description.hop, b->description.hop) ?:
	       compare_u64(a->serial, b->serial);
}

/**
 * messages_paths_finish() - keep the paths that had messages, by device, session and hop
 * @paths: the totals, to which nothing more may be added
 */
void messages_paths_finish(struct messages_paths *paths)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < paths->count; i++) {
		if (paths->paths[i].messages)
			paths->paths[kept++] = paths->paths[i];
	}
	paths->count = kept;
	array_sort(paths->paths, kept, sizeof(*paths->paths), compare_paths);
}

/**
 * messages_paths_free() - free what the totals hold
 * @paths: the totals
 */
void messages_paths_free(struct messages_paths *paths)
{
	for (size_t i = 0; i < paths->accelerator_count; i++)
		free(paths->accelerators[i]);
	free(paths->accelerators);
	if (paths->paths)
		munmap(paths->paths, PATHS_SIZE);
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
	return messages_path_share(path, path->messages - 1) * 1e9;
}

/**
 * messages_path_share() - compare a duration with the time from first message to last
 * @path: the path
 * @nanoseconds: the duration
 *
 * Return: the ratio, or 0 if no time passed between them.
 */
double messages_path_share(const struct messages_path *path, u64 nanoseconds)
{
	if (path->last_time <= path->first_time)
		return 0;
	return (double)nanoseconds / (path->last_time - path->first_time);
}
