/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_TRACE_H
#define _REVERE_TRACE_H

#include <linux/poll.h>

#include "function.h"

enum revere_trace_state {
	REVERE_TRACE_RUNNING,
	REVERE_TRACE_STOPPING,		/* no new records; some may be left to hand over */
	REVERE_TRACE_ENDED,
};

/**
 * struct revere_stream - a ring of the records that readers get
 * @records: its memory
 * @size: in bytes
 * @head: where the next record goes
 * @tail: where the oldest is
 */
struct revere_stream {
	void *records;
	u32 size;
	u64 head;
	u64 tail;
};

/**
 * struct revere_trace - a trace reader, protected by its function's lock
 * @fn: the function
 * @control: the start of the reader's mapping, which is the reader's to spoil
 * @ring: the rest of that mapping; its tail is the reader's, when last seen
 * @history: a flight recorder's private ring; otherwise it has no memory
 * @old_paths: by ASN, the last path record that has left @history unread
 * @old_path_count: how many those are
 * @pid_ns: the reader's namespace
 * @mode: for new sessions
 * @body_size: the most bytes of a body to keep
 * @stop_index: the device's records from here on are not the reader's
 * @tail_moved: when the reader last moved or had no need to, in jiffies
 * @paths: path records that await their turn
 * @blocked: the reader's ring is too full for what is waiting
 * @dropping: the reader has stalled, and records are counted instead
 * @lost: how many, since the last loss record
 * @state: how far it is
 * @error: why it ended early, or 0
 * @wait: for poll()
 */
struct revere_trace {
	struct revere_function *fn;
	struct revere_trace_control *control;
	struct revere_stream ring;
	struct revere_stream history;
	struct xarray old_paths;
	unsigned int old_path_count;
	struct pid_namespace *pid_ns;
	enum revere_trace_mode mode;
	u32 body_size;
	u64 stop_index;
	unsigned long tail_moved;
	struct list_head paths;
	bool blocked;
	bool dropping;
	u64 lost;
	enum revere_trace_state state;
	int error;
	wait_queue_head_t wait;
};

struct revere_trace *revere_trace_open(struct revere_function *fn, struct revere_trace_args *args);
int revere_trace_set_mode(struct revere_trace *trace, struct revere_mode_args *args);
int revere_trace_snapshot(struct revere_trace *trace);
int revere_trace_stop(struct revere_trace *trace);
int revere_trace_status(struct revere_trace *trace);
int revere_trace_mmap(struct revere_trace *trace, struct vm_area_struct *vma);
__poll_t revere_trace_poll(struct revere_trace *trace, struct file *file, poll_table *table);
void revere_trace_close(struct revere_trace *trace);

void revere_trace_service(struct revere_function *fn);
void revere_trace_abort(struct revere_function *fn, int error);
void revere_trace_release(struct revere_function *fn);

#endif /* _REVERE_TRACE_H */
