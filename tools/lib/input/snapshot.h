/* SPDX-License-Identifier: GPL-2.0 */
/* An Arm debug snapshot: a folder of trace buffers, memory dumps and .ini files. */
#ifndef ARMSCOPE_SNAPSHOT_H
#define ARMSCOPE_SNAPSHOT_H

#include "ini_file.h"
#include "input.h"

/* Each exception level, Secure and Non-secure, can see different memory. */
#define NR_REGIMES	8

struct core_memory {
	struct armscope_space *spaces[NR_REGIMES];
};

struct source {
	struct unit_config config;
	struct core_memory memory;
	struct stream *stream;
};

struct snapshot {
	struct armscope_input input;
	const char *folder;
	struct ini_file trace;
	struct ini_file *devices;
	const char **device_names;
	size_t nr_devices;

	struct file buffer;
	bool framed;
	struct source *sources[NR_TRACE_IDS];
	unsigned int nr_sources;

	/* For one pass over a framed buffer */
	struct deframer deframer;
	unsigned int wanted_id;
};

const char *snapshot_path(struct armscope_input *input, const char *folder, const char *name);
bool core_memory_read(struct core_memory *memory, struct armscope_input *input, const char *folder,
		      const struct ini_file *core, struct armscope_error *error);
const struct armscope_space *core_memory_locate(void *memory, struct code_query *query);

#endif /* ARMSCOPE_SNAPSHOT_H */
