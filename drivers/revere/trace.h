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
 * struct revere_trace - a trace reader, protected by its function's lock
 * @fn: the function
 * @control: the start of the reader's mapping
 * @records: the reader's ring
 * @size: of that ring, in bytes
 * @head: where the next record goes; the copy in @control is the reader's to spoil
 * @tail: the reader's position, when last seen
 * @tail_moved: when it last moved or had no need to, in jiffies
 * @clock_offset: from the device's clock to CLOCK_MONOTONIC_RAW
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
	void *records;
	u32 size;
	u64 head;
	u64 tail;
	unsigned long tail_moved;
	u64 clock_offset;
	struct list_head paths;
	bool blocked;
	bool dropping;
	u64 lost;
	enum revere_trace_state state;
	int error;
	wait_queue_head_t wait;
};

struct revere_trace *revere_trace_open(struct revere_function *fn, struct revere_trace_args *args);
int revere_trace_stop(struct revere_trace *trace);
int revere_trace_status(struct revere_trace *trace);
int revere_trace_mmap(struct revere_trace *trace, struct vm_area_struct *vma);
__poll_t revere_trace_poll(struct revere_trace *trace, struct file *file, poll_table *table);
void revere_trace_close(struct revere_trace *trace);

void revere_trace_service(struct revere_function *fn);
void revere_trace_abort(struct revere_function *fn, int error);
void revere_trace_release(struct revere_function *fn);

#endif /* _REVERE_TRACE_H */
