// SPDX-License-Identifier: GPL-2.0
/* armscope messages report and dump */
#include <err.h>
#include <getopt.h>
#include <stdlib.h>

#include <librevere.h>
#include <messages/paths.h>

#include "commands.h"
#include "messages.h"
#include "text.h"

#define NSEC_PER_SEC	1000000000ULL

struct input {
	const char *path;
	struct messages_reader *reader;
};

/* Returns an exit status, or -1 to go on. */
static int open_input(int argc, char **argv, struct input *input)
{
	static const struct option known[] = { { "help", no_argument, NULL, 'h' }, {} };
	int option = getopt_long(argc, argv, "h", known, NULL);
	FILE *file;

	if (option != -1 || argc - optind > 1)
		return messages_usage(option == 'h' ? STATUS_OK : STATUS_USAGE);

	input->path = optind < argc ? argv[optind] : MESSAGES_DEFAULT_FILE;
	file = strcmp(input->path, "-") ? fopen(input->path, "r") : stdin;
	input->reader = file ? messages_reader_new(file) : NULL;
	if (input->reader)
		return -1;
	warn("%s", input->path);
	return STATUS_FAILED;
}

/* Says what is wrong with the recording, and returns the exit status. */
static int close_input(struct input *input)
{
	struct messages_reader *reader = input->reader;
	int status = STATUS_OK;

	fflush(stdout);
	for (unsigned int i = 0; i < reader->device_count; i++) {
		if (reader->device_errors[i]) {
			fprintf(stderr, "armscope: %s: the trace of ", input->path);
			print_text(stderr, reader->devices[i].name);
			fprintf(stderr, " ended early: %s\n",
				revere_strerror(reader->device_errors[i]));
			status = STATUS_DAMAGED;
		}
	}
	if (reader->error[0]) {
		warnx("%s: %s", input->path, reader->error);
		status = reader->device_count ? STATUS_DAMAGED : STATUS_FAILED;
	}
	fclose(reader->file);
	free(reader);
	return status;
}

static void print_end(const char *name, bool accelerator, u32 pid)
{
	print_text(stdout, name);
	if (!accelerator)
		printf("[%u]", pid);
}

static void print_path(const struct revere_path_record *path)
{
	print_end(path->source, path->flags & REVERE_PATH_FROM_ACCELERATOR, path->pid);
	fputs(" -> ", stdout);
	print_end(path->destination, path->flags & REVERE_PATH_TO_ACCELERATOR, path->pid);
}

static void print_socket(const struct revere_socket *socket)
{
	printf("f%u.%s%u.%u", socket->function,
	       socket->flags & REVERE_SOCKET_HARDWARE ? "hw" : "sw", socket->ami, socket->ams);
}

static void dump_record(const char *device, const struct revere_record *record)
{
	const struct revere_message_record *message = (const void *)record;

	if (record->type == REVERE_RECORD_PAD)
		return;

	printf("%llu.%09llu ", record->time / NSEC_PER_SEC, record->time % NSEC_PER_SEC);
	print_text(stdout, device);
	switch (record->type) {
	case REVERE_RECORD_MESSAGE:
		printf(" message asn %u ", record->asn);
		print_socket(&message->source);
		fputs(" -> ", stdout);
		print_socket(&message->destination);
		printf(" %u bytes", message->length);
		break;
	case REVERE_RECORD_PATH:
		printf(" path asn %u ", record->asn);
		print_path((const void *)record);
		break;
	case REVERE_RECORD_LOST:
		printf(" lost %llu messages", ((const struct revere_lost_record *)record)->count);
		break;
	default:
		printf(" unknown type %u", record->type);
	}
	putchar('\n');
}

int messages_dump(int argc, char **argv)
{
	struct messages_block block;
	struct input input;
	int status = open_input(argc, argv, &input);

	if (status >= 0)
		return status;
	while (!ferror(stdout) && messages_read(input.reader, &block) > 0) {
		const struct revere_record *record;

		for (record = block.start; record != block.end; record = messages_next(record))
			dump_record(input.reader->devices[block.device].name, record);
	}
	return close_input(&input);
}

static void print_row(const struct messages_reader *reader, const struct messages_path *path)
{
	double rate = messages_path_rate(path);

	printf("%12llu %15llu ", path->messages, path->bytes);
	if (rate)
		printf("%12.0f %10.2f ", rate, rate * path->bytes / path->messages / 1e6);
	else
		printf("%12s %10s ", "-", "-");
	printf("%5u  ", path->description.header.asn);
	print_text(stdout, reader->devices[path->device].name);
	fputs(": ", stdout);
	if (path->described)
		print_path(&path->description);
	else
		fputs("unknown", stdout);
	putchar('\n');
}

static void print_sum(u64 messages, u64 bytes, const char *label)
{
	printf("%12llu %15llu %31s%s\n", messages, bytes, "", label);
}

static void print_report(const struct messages_reader *reader, const struct messages_paths *paths)
{
	u64 messages = paths->others.messages, bytes = paths->others.bytes;

	printf("%12s %15s %12s %10s %5s  %s\n", "messages", "bytes", "messages/s", "MB/s", "ASN",
	       "path");
	for (unsigned int i = 0; i < paths->count; i++) {
		if (paths->paths[i].messages)
			print_row(reader, &paths->paths[i]);
		messages += paths->paths[i].messages;
		bytes += paths->paths[i].bytes;
	}
	if (paths->others.messages)
		print_sum(paths->others.messages, paths->others.bytes, "later paths");
	print_sum(messages, bytes, "total");
	if (paths->lost)
		printf("%12llu %15s %31s%s\n", paths->lost, "-", "", "lost");

	for (unsigned int i = 0; i < reader->device_count; i++) {
		if (reader->devices[i].flags & REVERE_INFO_SIMULATED) {
			print_text(stdout, reader->devices[i].name);
			puts(" is simulated.");
		}
	}
}

int messages_report(int argc, char **argv)
{
	struct messages_paths paths = {};
	struct messages_block block;
	struct input input;
	int status = open_input(argc, argv, &input);

	if (status >= 0)
		return status;
	while (messages_read(input.reader, &block) > 0) {
		if (messages_paths_add(&paths, &block))
			errx(STATUS_FAILED, "out of memory");
	}
	if (input.reader->device_count)
		print_report(input.reader, &paths);
	messages_paths_free(&paths);
	return close_input(&input);
}
