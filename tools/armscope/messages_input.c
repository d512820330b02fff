// SPDX-License-Identifier: GPL-2.0
/* What the actions that read a recording share: options, filters and errors. */
#include <err.h>
#include <getopt.h>
#include <stdint.h>
#include <stdlib.h>

#include <librevere.h>

#include "commands.h"
#include "messages.h"
#include "text.h"

static bool parse_positive(const char *option, u32 *value)
{
	u64 number;

	if (!parse_number(optarg, UINT32_MAX, &number) || !number) {
		warnx("--%s takes a number from 1 to %u", option, UINT32_MAX);
		return false;
	}
	*value = number;
	return true;
}

static bool parse_times(struct messages_filter *filter)
{
	char *stop = optarg, *start = strsep(&stop, ",");

	filter->start = 0;
	filter->stop = 0;
	if (stop && (!*start || parse_seconds(start, &filter->start)) &&
	    (!*stop || (parse_seconds(stop, &filter->stop) && filter->stop > filter->start)))
		return true;
	warnx("--time takes START,STOP in seconds, in that order; either may be empty");
	return false;
}

static bool parse_option(int option, struct recording *recording)
{
	struct messages_filter *filter = &recording->paths.filter;

	switch (option) {
	case 'd':
		filter->device = optarg;
		return true;
	case 'a':
		filter->accelerator = optarg;
		return true;
	case 'p':
		return parse_positive("pid", &filter->pid);
	case 'n':
		return parse_positive("asn", &filter->asn);
	case 'l':
		return parse_positive("min-latency", &filter->min_latency);
	case 't':
		return parse_times(filter);
	case 'c':
		recording->perf_clock = !strcmp(optarg, "perf");
		if (recording->perf_clock || !strcmp(optarg, "raw"))
			return true;
		warnx("--clock takes perf or raw");
		return false;
	default:
		recording->json = true;
		if (!recording->takes_json)
			warnx("only report has --json");
		return recording->takes_json;
	}
}

/* Returns an exit status, or -1 to go on. */
static int parse_options(int argc, char **argv, struct recording *recording)
{
	static const struct option known[] = {
		{ "device", required_argument, NULL, 'd' },
		{ "accelerator", required_argument, NULL, 'a' },
		{ "pid", required_argument, NULL, 'p' },
		{ "asn", required_argument, NULL, 'n' },
		{ "min-latency", required_argument, NULL, 'l' },
		{ "time", required_argument, NULL, 't' },
		{ "clock", required_argument, NULL, 'c' },
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	bool given[128] = {};
	int option;

	while ((option = getopt_long(argc, argv, "d:a:p:h", known, NULL)) != -1) {
		if (option == 'h' || option == '?')
			return messages_usage(option == 'h' ? STATUS_OK : STATUS_USAGE);
		/* Letting the last one win would quietly drop half of what was asked for. */
		if (given[option]) {
			warnx("each option may be given only once");
			return STATUS_USAGE;
		}
		given[option] = true;
		if (!parse_option(option, recording))
			return STATUS_USAGE;
	}
	if (argc - optind > 1)
		return messages_usage(STATUS_USAGE);
	recording->path = optind < argc ? argv[optind] : MESSAGES_DEFAULT_FILE;
	return -1;
}

/* Returns an exit status, or -1 to go on. */
int open_recording(int argc, char **argv, struct recording *recording)
{
	int status = parse_options(argc, argv, recording);
	FILE *file;

	if (status >= 0)
		return status;
	file = strcmp(recording->path, "-") ? fopen(recording->path, "r") : stdin;
	recording->reader = file ? messages_reader_new(file) : NULL;
	if (!recording->reader) {
		warn("%s", recording->path);
		return STATUS_FAILED;
	}
	recording->reader->use_perf_clock = recording->perf_clock;
	recording->paths.reader = recording->reader;
	return -1;
}

/* Calls @visit for each selected record. Its path counts the messages visited before it. */
void visit_records(struct recording *recording, record_visitor *visit)
{
	struct messages_block block;

	recording->paths.forgetful = true;
	while (!ferror(stdout) && messages_read(recording->reader, &block) > 0) {
		const struct revere_record *record;

		for (record = block.start; record != block.end; record = messages_next(record)) {
			struct messages_path *path;
			int ret = messages_paths_select(&recording->paths, block.device, record,
							&path);

			if (ret < 0)
				return;
			if (!ret)
				continue;
			visit(recording, block.device, record, path);
			if (record->type == REVERE_RECORD_MESSAGE) {
				path->messages++;
				path->last_time = record->time;
			}
		}
	}
}

static int check_devices(const struct recording *recording)
{
	const struct messages_reader *reader = recording->reader;
	const char *wanted = recording->paths.filter.device;
	int status = STATUS_OK;

	for (unsigned int i = 0; i < reader->device_count; i++) {
		if (!messages_device_selected(&recording->paths, i))
			continue;
		wanted = NULL;
		if (reader->device_errors[i]) {
			fprintf(stderr, "armscope: %s: the trace of ", recording->path);
			print_text(stderr, reader->devices[i].name);
			fprintf(stderr, " ended early: %s\n",
				revere_strerror(reader->device_errors[i]));
			status = STATUS_DAMAGED;
		}
	}
	if (!wanted || !reader->device_count)
		return status;
	warnx("%s: %s was not recorded", recording->path, wanted);
	return STATUS_FAILED;
}

/* Says what is wrong with the recording, and returns the exit status. */
int close_recording(struct recording *recording)
{
	struct messages_reader *reader = recording->reader;
	const char *error = recording->paths.error[0] ? recording->paths.error : reader->error;
	int status;

	fflush(stdout);
	status = check_devices(recording);
	if (recording->perf_clock && !reader->clock.raw && recording->paths.serial)
		warnx("%s lacks perf's default clock; times match 'perf record -k monotonic_raw'",
		      recording->path);
	if (*error) {
		warnx("%s: %s", recording->path, error);
		status = reader->device_count ? STATUS_DAMAGED : STATUS_FAILED;
	}
	messages_paths_free(&recording->paths);
	fclose(reader->file);
	free(reader);
	return status;
}
