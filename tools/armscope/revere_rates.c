// SPDX-License-Identifier: GPL-2.0
/* The rates of a function's sessions and accelerators, between two readings of its counters. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <messages/clock.h>
#include <util/util.h>

#include "revere.h"

static char *find_address(int fd)
{
	char link[64], target[PATH_MAX] = "";
	struct stat stat;

	if (fstat(fd, &stat))
		return xstrdup("");
	snprintf(link, sizeof(link), "/sys/dev/char/%u:%u/device", major(stat.st_rdev),
		 minor(stat.st_rdev));
	return xstrdup(readlink(link, target, sizeof(target) - 1) < 0 ? "" : basename(target));
}

/* Returns 0 or an error of librevere. Close the function in either case. */
int live_function_open(struct live_function *function, const char *name)
{
	int ret;

	*function = (struct live_function){ .name = xstrdup(name), .list = revere_list_open(name) };
	ret = function->list < 0 ? function->list : revere_get_info(name, &function->info);
	if (ret)
		return ret;

	function->address = find_address(function->list);
	function->accelerators = xcalloc(function->info.accelerators,
					 sizeof(*function->accelerators));
	for (unsigned int i = 0; !ret && i < function->info.accelerators; i++)
		ret = revere_get_accelerator(name, i, &function->accelerators[i].info);
	return ret;
}

void live_function_close(struct live_function *function)
{
	if (function->list >= 0)
		close(function->list);
	free(function->name);
	free(function->address);
	free(function->accelerators);
	free(function->sessions);
}

static void set_rates(struct live_session *session, const struct live_session *before)
{
	double seconds = max_u64(session->time - before->time, 1) / 1e9;

	for (unsigned int hop = 0; hop <= session->info.chain_length; hop++) {
		const struct revere_hop_info *now = &session->info.hops[hop];
		struct revere_hop_info then = before->info.hops[hop];
		struct rate *rate = &session->hops[hop];

		/* The hop to a peer comes and goes. */
		if (then.asn != now->asn)
			then = (struct revere_hop_info){};
		rate->messages = (now->messages - then.messages) / seconds;
		rate->bytes = (now->bytes - then.bytes) / seconds;
		rate->stalled = (now->stalled_cycles - then.stalled_cycles) / seconds / 1e7;
		/* A stall reaches its counter late, so some of it may be from before. */
		if (rate->stalled > 100)
			rate->stalled = 100;
	}
}

static void add_to_accelerators(struct live_function *function, const struct live_session *session)
{
	for (unsigned int i = 0; i < session->info.chain_length; i++) {
		struct live_accelerator *used = &function->accelerators[session->info.chain[i]];
		bool first_use = true;

		for (unsigned int earlier = 0; earlier < i; earlier++)
			first_use &= session->info.chain[earlier] != session->info.chain[i];
		used->sessions += first_use;
		used->replies.messages += session->hops[i + 1].messages;
		used->replies.bytes += session->hops[i + 1].bytes;
	}
}

/* Sets the rates since the last call; the first call's mean nothing. Returns 0 or an error. */
int live_function_read(struct live_function *function)
{
	struct live_session *earlier = function->sessions, unborn = { .time = function->time };
	size_t earlier_count = function->session_count, next = 0;
	struct revere_session_info info = {};
	int ret;

	function->time = messages_now();
	function->sessions = NULL;
	function->session_count = 0;
	for (unsigned int i = 0; i < function->info.accelerators; i++) {
		function->accelerators[i].sessions = 0;
		function->accelerators[i].replies = (struct rate){};
	}

	while (!(ret = revere_list_next(function->list, &info))) {
		struct live_session *session = array_add(&function->sessions,
							 &function->session_count);

		session->info = info;
		session->time = messages_now();
		while (next < earlier_count && earlier[next].info.session < info.session)
			next++;
		if (next < earlier_count && earlier[next].info.session == info.session)
			set_rates(session, &earlier[next]);
		else
			set_rates(session, &unborn);
		add_to_accelerators(function, session);
	}
	free(earlier);
	return ret == -ESRCH ? 0 : ret;
}
