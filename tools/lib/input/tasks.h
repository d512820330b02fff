/* SPDX-License-Identifier: GPL-2.0 */
/* The history of the traced processes: which code each thread saw, and when. */
#ifndef ARMSCOPE_TASKS_H
#define ARMSCOPE_TASKS_H

#include "code/space.h"

struct tasks {
	struct spaces *spaces;
	struct objects *objects;
	void *threads;
	const struct thread *last_thread;
	struct process **processes;
	size_t nr_processes;
};

/* A moment of a thread's execution, as closely as it is known. */
struct moment {
	u32 tid;
	u64 earliest;
	u64 latest;
	u64 pc;
	bool diverted;		/* the kernel sent the thread elsewhere than it came from */
	u64 horizon;
	bool may_change;	/* the result: before @horizon, the thread may see other code */
};

/* Call these in the order of time. */
void tasks_see(struct tasks *tasks, u32 pid, u32 tid, u64 time);
void tasks_fork(struct tasks *tasks, u32 pid, u32 tid, u32 parent_pid, u64 time);
void tasks_exec(struct tasks *tasks, u32 pid, u64 time);
void tasks_map(struct tasks *tasks, u32 pid, const struct mapping *mapping, u64 time);

void tasks_rewind(struct tasks *tasks);
const struct armscope_space *tasks_locate(struct tasks *tasks, struct moment *moment);
void tasks_free(struct tasks *tasks);

#endif /* ARMSCOPE_TASKS_H */
