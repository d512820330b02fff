/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _MESSAGES_RECORDER_H
#define _MESSAGES_RECORDER_H

#include <stdio.h>

#include <librevere.h>

#include "format.h"

/**
 * struct messages_source - a device being traced
 * @device: what the file says of it
 * @trace: its trace, or NULL once that has ended
 * @error: why it ended early, as from librevere, or 0
 */
struct messages_source {
	struct messages_device device;
	struct revere_trace *trace;
	int error;
};

/**
 * struct messages_recorder - copies traces to a file; starts as all zero
 * @sources: the devices
 * @count: how many there are
 * @file: where the records go
 * @clock_time: when the clocks were last compared, or 0
 * @messages: message records written
 * @lost: message records that the driver had to drop
 */
struct messages_recorder {
	struct messages_source sources[MESSAGES_MAX_DEVICES];
	unsigned int count;
	FILE *file;
	u64 clock_time;
	u64 messages;
	u64 lost;
};

int messages_recorder_add(struct messages_recorder *recorder,
			  const struct revere_trace_config *config);
int messages_recorder_begin(struct messages_recorder *recorder, FILE *file);
int messages_recorder_run(struct messages_recorder *recorder, int until_fd);
int messages_recorder_snapshot(struct messages_recorder *recorder);
int messages_recorder_finish(struct messages_recorder *recorder);
void messages_recorder_close(struct messages_recorder *recorder);

#endif /* _MESSAGES_RECORDER_H */
