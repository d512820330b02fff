/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ARMSCOPE_MESSAGES_H
#define ARMSCOPE_MESSAGES_H

#include <messages/paths.h>

#define MESSAGES_DEFAULT_FILE	"messages.data"

/* Both ends with their pids, and the arrow. */
#define PATH_NAME_SIZE		(2 * (REVERE_NAME_SIZE + sizeof("[4294967295]")) + sizeof(" -> "))

struct path_name {
	char text[PATH_NAME_SIZE];
};

/**
 * struct recording - a file that an action reads
 * @path: its name
 * @perf_clock: use the clock of perf; the action sets the default
 * @takes_json: the action has --json
 * @json: that was given
 * @reader: its reader
 * @paths: its paths, with the filter
 */
struct recording {
	const char *path;
	bool perf_clock;
	bool takes_json;
	bool json;
	struct messages_reader *reader;
	struct messages_paths paths;
};

/* @path is NULL for a record whose type has none. */
typedef void record_visitor(const struct recording *recording, unsigned int device,
			    const struct revere_record *record, const struct messages_path *path);

int open_recording(int argc, char **argv, struct recording *recording);
void visit_records(struct recording *recording, record_visitor *visit);
int close_recording(struct recording *recording);

bool parse_number(const char *text, u64 most, u64 *number);
bool parse_seconds(const char *text, u64 *nanoseconds);
struct path_name name_path(const struct messages_path *path);
struct path_name name_receiver(const struct messages_path *path);
void print_json_string(const char *text);

int messages_usage(int status);
int messages_record(int argc, char **argv);
int messages_dump(int argc, char **argv);
int messages_report(int argc, char **argv);
int messages_timeline(int argc, char **argv);

#endif /* ARMSCOPE_MESSAGES_H */
