/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_SESSION_H
#define _REVERE_SESSION_H

#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/wait.h>

#include "function.h"
#include "mapping.h"

/* The most that can be allocated in one piece, for a function without an IOMMU. */
#define REVERE_MAX_RING_SIZE	SZ_4M

/* The socket that a session uses, in each direction of each of its AMIs. */
#define REVERE_SESSION_AMS	0

/**
 * struct revere_stop - an AMI on a session's route
 * @phy: its physical id
 * @ami: its local id
 */
struct revere_stop {
	struct revere_phy_ami phy;
	u16 ami;
};

/**
 * struct revere_session - a route from an AMI-SW through accelerators, and back or to a peer
 * @fn: its function
 * @args: what was asked for, and the answer
 * @serial: its number in traces
 * @pid: the process that opened it
 * @comm: that process's name
 * @ami: the local id of its AMI-SW
 * @stops: the AMI-SW, then an AMI-HW for each accelerator
 * @mapped_stops: how many of those are mapped
 * @hops: how many of their ASNs exist
 * @listening: it awaits a caller with its key
 * @peer: the session that its route ends at, if not its own
 * @buffers: the memory that it has registered
 * @pinned_pages: how much that is
 * @mapping: its memory, as user space sees it
 * @vector: its interrupt, whose lock protects the rest
 * @armed: the poll events whose digests are unmasked
 * @armed_entry: in &revere_vector.armed
 * @wait: for poll()
 * @hung_up: its peer has gone
 * @error: why it has ended, or 0; changes under the function's lock too
 */
struct revere_session {
	struct revere_function *fn;
	struct revere_session_args args;
	u32 serial;
	struct pid *pid;
	char comm[TASK_COMM_LEN];

	u32 ami;
	struct revere_stop stops[REVERE_MAX_CHAIN + 1];
	unsigned int mapped_stops;
	unsigned int hops;
	bool listening;
	struct revere_session *peer;
	struct list_head buffers;
	atomic_long_t pinned_pages;
	struct revere_mapping mapping;

	struct revere_vector *vector;
	__poll_t armed;
	struct list_head armed_entry;
	wait_queue_head_t wait;
	bool hung_up;
	int error;
};

struct revere_session *revere_session_open(struct revere_function *fn,
					   const struct revere_session_args *args);
void revere_session_close(struct revere_session *session);
int revere_session_set_qos(struct revere_session *session, struct revere_qos qos);
int revere_session_next(struct revere_function *fn, struct revere_session_info *info);
bool revere_reaches_memory(const struct revere_function *fn,
			   const struct revere_session_args *args);
void revere_session_fault(struct revere_function *fn, u16 ami);
void revere_sessions_revoke(struct revere_function *fn, int error);
void revere_sessions_release(struct revere_function *fn);

#endif /* _REVERE_SESSION_H */
