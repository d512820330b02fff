// SPDX-License-Identifier: GPL-2.0
/*
 * Finds what set the pace of each session. A full receiver holds up all the
 * hops before it too, so a hop's receiver is blamed only for the stalls that
 * those of the next hop do not explain.
 */

#include "bottleneck.h"
#include "util/util.h"

static bool same_session(const struct messages_path *path, const struct messages_path *later)
{
	return path->described && later->described && path->device == later->device &&
	       path->description.session == later->description.session;
}

static u64 excess(u64 a, u64 b)
{
	return a - min_u64(a, b);
}

static struct messages_bottleneck blame_receiver(const struct messages_path *path, bool last)
{
	struct messages_bottleneck found = { path, MESSAGES_SLOW_ONWARD, path->stalled };

	if (!last && path[1].description.hop == path->description.hop + 1) {
		found.cause = MESSAGES_SLOW_ACCELERATOR;
		found.nanoseconds = excess(path->stalled, path[1].stalled);
	} else if (path->described && !(path->description.flags & REVERE_PATH_TO_ACCELERATOR)) {
		found.cause = MESSAGES_SLOW_PROCESS;
	}
	return found;
}

static void keep_worse(struct messages_bottleneck *worst, struct messages_bottleneck found,
		       unsigned int percent)
{
	if (messages_path_share(found.path, 100 * found.nanoseconds) > percent &&
	    found.nanoseconds > worst->nanoseconds)
		*worst = found;
}

static struct messages_bottleneck judge_session(const struct messages_path *hops, size_t count)
{
	struct messages_bottleneck stall = {}, busy = {};

	for (const struct messages_path *path = hops; path < hops + count; path++) {
		struct messages_bottleneck sender = {
			path, MESSAGES_BUSY_ACCELERATOR, excess(path->held, path->stalled)
		};

		keep_worse(&stall, blame_receiver(path, path + 1 == hops + count),
			   MESSAGES_STALL_PERCENT);
		if (path->messages >= MESSAGES_LEAST_FOR_BUSY)
			keep_worse(&busy, sender, MESSAGES_BUSY_PERCENT);
	}
	return stall.path ? stall : busy;
}

static void rank(struct messages_bottlenecks *all, struct messages_bottleneck found)
{
	all->count++;
	for (size_t i = 0; i < ARRAY_SIZE(all->worst); i++) {
		struct messages_bottleneck displaced = all->worst[i];

		if (found.nanoseconds > displaced.nanoseconds) {
			all->worst[i] = found;
			found = displaced;
		}
	}
}

/**
 * messages_find_bottlenecks() - find what set the pace of each session
 * @paths: the totals, after messages_paths_finish()
 *
 * Return: the worst, which point into @paths.
 */
struct messages_bottlenecks messages_find_bottlenecks(const struct messages_paths *paths)
{
	struct messages_bottlenecks all = {};
	unsigned int end;

	for (unsigned int first = 0; first < paths->count; first = end) {
		const struct messages_path *hops = &paths->paths[first];
		struct messages_bottleneck found;

		end = first + 1;
		while (end < paths->count && same_session(hops, &paths->paths[end]))
			end++;
		found = judge_session(hops, end - first);
		if (found.path)
			rank(&all, found);
	}
	return all;
}
