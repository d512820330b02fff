/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _MESSAGES_PATHS_H
#define _MESSAGES_PATHS_H

#include "histogram.h"
#include "reader.h"

/* These keep memory bounded. Paths past the limit are summed as one. */
#define MESSAGES_MAX_PATHS		131072U
#define MESSAGES_MAX_ASNS		(MESSAGES_MAX_PATHS / 2 * 3)
#define MESSAGES_MAX_ACCELERATORS	4096U

/**
 * struct messages_filter - which messages to use; a field that is zero allows all
 * @device: the name of their device
 * @accelerator: the name of an accelerator that they enter or leave
 * @pid: the process that opened their session
 * @asn: their ASN
 * @start: the earliest time
 * @stop: the first time that is too late
 * @min_latency: the least nanoseconds in the accelerator that they leave
 */
struct messages_filter {
	const char *device;
	const char *accelerator;
	u32 pid;
	u32 asn;
	u64 start;
	u64 stop;
	u32 min_latency;
};

/**
 * struct messages_accelerator - one accelerator, as one device uses it
 * @device: index in &messages_reader.devices
 * @name: its name
 * @latency: nanoseconds from each message's entry until its reply left
 */
struct messages_accelerator {
	u32 device;
	char name[REVERE_NAME_SIZE];
	struct histogram latency;
};

/**
 * struct messages_path - one hop of one session
 * @messages: how many have moved
 * @bytes: their total size
 * @first_time: when the first one did
 * @last_time: when the last one did
 * @stalled: nanoseconds between those times that the receiver had no room
 * @held: nanoseconds between those times that the sending accelerator had a message
 * @timed: its records give stalls and latencies
 * @described: the file has said what it connects; otherwise only the ASN is known
 * @device: index in &messages_reader.devices
 * @serial: its place among the file's paths, from 1
 * @description: what it connects
 */
struct messages_path {
	u64 messages;
	u64 bytes;
	u64 first_time;
	u64 last_time;
	u64 stalled;
	u64 held;
	bool timed;
	bool described;
	u32 device;
	u64 serial;
	struct revere_path_record description;
};

/**
 * struct messages_paths - the paths of a recording; starts as all zero but for the first three
 * @reader: the recording
 * @filter: which messages to use
 * @forgetful: drop a path when its ASN is used again, as no totals are wanted
 * @paths: the paths
 * @count: how many there are
 * @others: the sum of those past MESSAGES_MAX_PATHS
 * @accelerators: those that selected paths leave, in order of device and name
 * @accelerator_count: how many there are
 * @unused: takes the latencies of paths from software, which is quicker than a branch
 * @lost: message records that the driver had to drop, on the selected devices
 * @error: the limit that the recording exceeds, or empty
 * @serial: that of the newest path
 * @table: hash table from device and ASN to its current path
 * @asns: how many of its slots are in use
 * @capacity: half the number of its slots
 * @hash_shift: leaves of a hash the bits that number a slot
 */
struct messages_paths {
	struct messages_reader *reader;
	struct messages_filter filter;
	bool forgetful;
	struct messages_path *paths;
	unsigned int count;
	struct messages_path others;
	struct messages_accelerator **accelerators;
	size_t accelerator_count;
	struct histogram unused;
	u64 lost;
	char error[64];
	u64 serial;
	struct messages_path_slot *table;
	unsigned int asns;
	unsigned int capacity;
	unsigned int hash_shift;
};

bool messages_device_selected(const struct messages_paths *paths, unsigned int device);
int messages_paths_select(struct messages_paths *paths, unsigned int device,
			  const struct revere_record *record, struct messages_path **path);
int messages_paths_add(struct messages_paths *paths, const struct messages_block *block);
void messages_paths_finish(struct messages_paths *paths);
void messages_paths_free(struct messages_paths *paths);

double messages_path_rate(const struct messages_path *path);
double messages_path_share(const struct messages_path *path, u64 nanoseconds);

#endif /* _MESSAGES_PATHS_H */
