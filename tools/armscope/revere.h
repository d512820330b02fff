/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ARMSCOPE_REVERE_H
#define ARMSCOPE_REVERE_H

#include <armscope/base.h>
#include <librevere.h>

struct rate {
	double messages;	/* a second */
	double bytes;		/* a second */
	double stalled;		/* percent of the time */
};

struct live_accelerator {
	struct revere_accelerator info;
	unsigned int sessions;
	struct rate replies;
};

struct live_session {
	struct revere_session_info info;
	u64 time;
	struct rate hops[REVERE_MAX_CHAIN + 1];
};

/**
 * struct live_function - a function being watched
 * @name: as the user gave it
 * @address: of the device that it belongs to, such as a PCI address
 * @info: what it offers
 * @list: keeps its counters running, or -1
 * @time: when the last reading began
 * @accelerators: &revere_info.accelerators of them
 * @sessions: in order of their numbers
 * @session_count: how many there are
 */
struct live_function {
	char *name;
	char *address;
	struct revere_info info;
	int list;
	u64 time;
	struct live_accelerator *accelerators;
	struct live_session *sessions;
	size_t session_count;
};

int live_function_open(struct live_function *function, const char *name);
int live_function_read(struct live_function *function);
void live_function_close(struct live_function *function);

#endif /* ARMSCOPE_REVERE_H */
