/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _MESSAGES_BOTTLENECK_H
#define _MESSAGES_BOTTLENECK_H

#include "paths.h"

#define MESSAGES_STALL_PERCENT		5
#define MESSAGES_BUSY_PERCENT		90
/* Fewer messages than this say nothing about a steady flow. */
#define MESSAGES_LEAST_FOR_BUSY		16
#define MESSAGES_MAX_BOTTLENECKS	5

enum messages_cause {
	MESSAGES_SLOW_PROCESS,		/* the path's receiving process had no room */
	MESSAGES_SLOW_ACCELERATOR,	/* its receiving accelerator had none, by its own fault */
	MESSAGES_SLOW_ONWARD,		/* it had none, and the next hop was not seen */
	MESSAGES_BUSY_ACCELERATOR,	/* its sending accelerator was hardly ever empty */
};

/**
 * struct messages_bottleneck - something that set a session's pace
 * @path: where it shows
 * @cause: what it is
 * @nanoseconds: for how long, of the time from the path's first message to its last
 */
struct messages_bottleneck {
	const struct messages_path *path;
	enum messages_cause cause;
	u64 nanoseconds;
};

/**
 * struct messages_bottlenecks - those of a recording
 * @count: how many sessions have one
 * @worst: those that lasted longest, in that order
 */
struct messages_bottlenecks {
	unsigned int count;
	struct messages_bottleneck worst[MESSAGES_MAX_BOTTLENECKS];
};

struct messages_bottlenecks messages_find_bottlenecks(const struct messages_paths *paths);

#endif /* _MESSAGES_BOTTLENECK_H */
