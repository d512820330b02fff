/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _MESSAGES_PATHS_H
#define _MESSAGES_PATHS_H

#include "reader.h"

/* Keeps memory bounded. Later paths are summed as one. */
#define MESSAGES_MAX_PATHS	131072U

/**
 * struct messages_path - one hop of one session
 * @device: index in &messages_reader.devices
 * @described: the file has said what @asn connects; otherwise only its @header.asn is set
 * @description: what it connects
 * @messages: how many have moved
 * @bytes: their total size
 * @first_time: when the first one did
 * @last_time: when the last one did
 */
struct messages_path {
	u32 device;
	bool described;
	struct revere_path_record description;
	u64 messages;
	u64 bytes;
	u64 first_time;
	u64 last_time;
};

/**
 * struct messages_paths - the totals of a recording; starts as all zero
 * @paths: in order of appearance
 * @count: how many there are
 * @others: the sum of those past MESSAGES_MAX_PATHS
 * @lost: message records that the driver had to drop
 * @table: hash table from device and ASN to its current path
 * @capacity: of @paths; @table has twice as many slots
 */
struct messages_paths {
	struct messages_path *paths;
	unsigned int count;
	struct messages_path others;
	u64 lost;
	struct messages_path_slot *table;
	unsigned int capacity;
};

int messages_paths_add(struct messages_paths *paths, const struct messages_block *block);
void messages_paths_free(struct messages_paths *paths);
double messages_path_rate(const struct messages_path *path);

#endif /* _MESSAGES_PATHS_H */
