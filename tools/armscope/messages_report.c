// SPDX-License-Identifier: GPL-2.0
/* armscope messages report */
#include <messages/bottleneck.h>
#include <messages/sum.h>
#include <util/util.h>

#include "messages.h"
#include "text.h"

#define BAR_WIDTH	40

static const struct {
	const char *name;
	unsigned int permille;
} percentiles[] = { { "p50", 500 }, { "p90", 900 }, { "p99", 990 }, { "p99.9", 999 } };

static const struct {
	const char *name;
	const char *symptom;
	const char *advice;
} causes[] = {
	[MESSAGES_SLOW_PROCESS] = {
		"slow_process", "had no room for replies",
		"Read replies sooner or in larger batches, or give the ring more slots."
	},
	[MESSAGES_SLOW_ACCELERATOR] = {
		"slow_accelerator", "had no room for messages",
		"Spread the work over more sessions, or send fewer, larger messages."
	},
	[MESSAGES_SLOW_ONWARD] = {
		"slow_onward", "or a later hop had no room",
		"To tell which, record on the session's own function and use no filter."
	},
	[MESSAGES_BUSY_ACCELERATOR] = {
		"busy_accelerator", "had a message inside",
		"Spread the work over more sessions. If the link is full, raise the priority."
	},
};

struct report {
	const struct messages_reader *reader;
	const struct messages_paths *paths;
	struct messages_bottlenecks bottlenecks;
	u64 messages;
	u64 bytes;
	bool timed;
};

static const char *device_name(const struct report *report, unsigned int device)
{
	return report->reader->devices[device].name;
}

static double percent(const struct messages_path *path, u64 nanoseconds)
{
	return 100 * messages_path_share(path, nanoseconds);
}

static struct path_name name_culprit(const struct messages_bottleneck *bottleneck)
{
	struct path_name name = name_receiver(bottleneck->path);

	if (bottleneck->cause == MESSAGES_BUSY_ACCELERATOR)
		memcpy(name.text, bottleneck->path->description.source, REVERE_NAME_SIZE);
	return name;
}

static unsigned int binary_digits(u32 value)
{
	return value ? 32 - __builtin_clz(value) : 0;
}

static void print_path(const struct report *report, const struct messages_path *path)
{
	double rate = messages_path_rate(path);

	printf("%12llu %15llu ", path->messages, path->bytes);
	if (rate)
		printf("%12.0f %10.2f ", rate, rate * path->bytes / path->messages / 1e6);
	else
		printf("%12s %10s ", "-", "-");
	if (rate && path->timed)
		printf("%6.1f%% ", percent(path, path->stalled));
	else
		printf("%7s ", "-");
	printf("%5u  ", path->description.header.asn);
	print_text(stdout, device_name(report, path->device));
	fputs(": ", stdout);
	print_text(stdout, name_path(path).text);
	putchar('\n');
}

static void print_sum(u64 messages, u64 bytes, const char *label)
{
	printf("%12llu %15llu %39s%s\n", messages, bytes, "", label);
}

static void print_paths(const struct report *report)
{
	const struct messages_paths *paths = report->paths;

	printf("%12s %15s %12s %10s %7s %5s  %s\n", "messages", "bytes", "messages/s", "MB/s",
	       "stalled", "ASN", "path");
	for (unsigned int i = 0; i < paths->count; i++)
		print_path(report, &paths->paths[i]);
	if (paths->others.messages)
		print_sum(paths->others.messages, paths->others.bytes, "later paths");
	print_sum(report->messages, report->bytes, "total");
	if (paths->lost)
		printf("%12llu %15s %39s%s\n", paths->lost, "-", "", "lost");
}

static void print_note(const struct messages_device *device, bool applies, const char *note)
{
	if (applies) {
		print_text(stdout, device->name);
		puts(note);
	}
}

static void print_notes(const struct messages_device *device)
{
	print_note(device, device->flags & REVERE_INFO_SIMULATED, " is simulated.");
	print_note(device, device->mode == REVERE_MODE_EXTERNAL,
		   " sent its records to its external sink.");
	print_note(device, device->trace_flags & REVERE_TRACE_OVERWRITE,
		   " was a flight recorder, and kept only its newest records.");
}

static void print_place(const struct report *report, const char *name, unsigned int device)
{
	print_text(stdout, name);
	fputs(" on ", stdout);
	print_text(stdout, device_name(report, device));
}

static void print_latency(const struct report *report, const struct messages_accelerator *through)
{
	const struct histogram *latency = &through->latency;

	fputs("\nLatency through ", stdout);
	print_place(report, through->name, through->device);
	printf(", in ns:\n  min %u  mean %llu", histogram_least(latency),
	       latency->sum / latency->count);
	for (size_t i = 0; i < ARRAY_SIZE(percentiles); i++)
		printf("  %s %u", percentiles[i].name,
		       histogram_percentile(latency, percentiles[i].permille));
	printf("  max %u\n", latency->most);

	for (unsigned int bits = binary_digits(histogram_least(latency));
	     bits <= binary_digits(latency->most); bits++) {
		u64 count = histogram_octave(latency, bits);

		printf("%12llu - %-10llu %12llu%s", BIT_ULL(bits) / 2, BIT_ULL(bits) - 1, count,
		       count ? " " : "");
		for (u64 i = 0; i * latency->count < count * BAR_WIDTH; i++)
			putchar('#');
		putchar('\n');
	}
}

static void print_bottlenecks(const struct report *report)
{
	const struct messages_bottlenecks *all = &report->bottlenecks;

	if (!all->count)
		printf("\nNo bottleneck: no receiver stalled a path for over %u%% of the time.\n"
		       "  For more throughput, send more at a time.\n", MESSAGES_STALL_PERCENT);

	for (size_t i = 0; i < min_u64(all->count, ARRAY_SIZE(all->worst)); i++) {
		const struct messages_bottleneck *found = &all->worst[i];

		fputs(i ? "Bottleneck: " : "\nBottleneck: ", stdout);
		print_place(report, name_culprit(found).text, found->path->device);
		printf(" %s %.1f%% of the time (ASN %u).\n  %s\n", causes[found->cause].symptom,
		       percent(found->path, found->nanoseconds),
		       found->path->description.header.asn, causes[found->cause].advice);
	}
	if (all->count > ARRAY_SIZE(all->worst))
		printf("Sessions with a lesser bottleneck: %zu.\n",
		       all->count - ARRAY_SIZE(all->worst));
	if (report->paths->lost)
		puts("Records were lost, so rates and shares of the time may be too low.");
}

static void print_report(const struct report *report)
{
	print_paths(report);
	for (unsigned int i = 0; i < report->reader->device_count; i++) {
		if (messages_device_selected(report->paths, i))
			print_notes(&report->reader->devices[i]);
	}
	for (size_t i = 0; i < report->paths->accelerator_count; i++) {
		if (report->paths->accelerators[i]->latency.count)
			print_latency(report, report->paths->accelerators[i]);
	}
	if (report->timed)
		print_bottlenecks(report);
	else if (report->messages)
		puts("\nThese records have no latencies or stalls.");
}

/* The JSON is written as it goes: a tree of all paths would take many times their memory. */
static void begin_item(const struct report *report, bool first, unsigned int device,
		       const char *name)
{
	printf("%s\n{\"device\":", first ? "" : ",");
	print_json_string(device_name(report, device));
	fputs(",\"name\":", stdout);
	print_json_string(name);
}

static void put_path(const struct report *report, bool first, const struct messages_path *path)
{
	begin_item(report, first, path->device, name_path(path).text);
	printf(",\"asn\":%u,\"messages\":%llu,\"bytes\":%llu,\"messages_per_second\":%.1f",
	       path->description.header.asn, path->messages, path->bytes, messages_path_rate(path));
	printf(",\"simulated\":%s",
	       report->reader->devices[path->device].flags & REVERE_INFO_SIMULATED ? "true" :
										      "false");
	if (path->described)
		printf(",\"pid\":%u,\"session\":%u,\"hop\":%u", path->description.pid,
		       path->description.session, path->description.hop);
	if (path->timed)
		printf(",\"stalled_percent\":%.2f", percent(path, path->stalled));
	putchar('}');
}

static void put_latency(const struct report *report, bool first,
			const struct messages_accelerator *through)
{
	const struct histogram *latency = &through->latency;

	begin_item(report, first, through->device, through->name);
	printf(",\"messages\":%llu,\"latency_ns\":{\"min\":%u,\"mean\":%llu", latency->count,
	       histogram_least(latency), latency->sum / latency->count);
	for (size_t i = 0; i < ARRAY_SIZE(percentiles); i++)
		printf(",\"%s\":%u", percentiles[i].name,
		       histogram_percentile(latency, percentiles[i].permille));
	printf(",\"max\":%u},\"histogram\":[", latency->most);
	for (unsigned int bits = 0; bits <= binary_digits(latency->most); bits++)
		printf("%s%llu", bits ? "," : "", histogram_octave(latency, bits));
	fputs("]}", stdout);
}

static void put_report(const struct report *report)
{
	const struct messages_paths *paths = report->paths;
	const struct messages_bottlenecks *all = &report->bottlenecks;
	bool first = true;

	printf("{\"version\":1,\"messages\":%llu,\"bytes\":%llu,\"lost\":%llu,\"paths\":[",
	       report->messages, report->bytes, paths->lost);
	for (unsigned int i = 0; i < paths->count; i++)
		put_path(report, !i, &paths->paths[i]);

	fputs("],\"accelerators\":[", stdout);
	for (size_t i = 0; i < paths->accelerator_count; i++) {
		if (paths->accelerators[i]->latency.count) {
			put_latency(report, first, paths->accelerators[i]);
			first = false;
		}
	}

	fputs("],\"bottlenecks\":[", stdout);
	for (size_t i = 0; i < min_u64(all->count, ARRAY_SIZE(all->worst)); i++) {
		const struct messages_bottleneck *found = &all->worst[i];

		begin_item(report, !i, found->path->device, name_culprit(found).text);
		printf(",\"asn\":%u,\"cause\":\"%s\",\"percent\":%.2f,\"advice\":\"%s\"}",
		       found->path->description.header.asn, causes[found->cause].name,
		       percent(found->path, found->nanoseconds), causes[found->cause].advice);
	}
	puts("]}");
}

static struct report summarise(const struct messages_paths *paths)
{
	struct report report = {
		.reader = paths->reader,
		.paths = paths,
		.bottlenecks = messages_find_bottlenecks(paths),
		.messages = paths->others.messages,
		.bytes = paths->others.bytes,
	};

	for (unsigned int i = 0; i < paths->count; i++) {
		report.messages += paths->paths[i].messages;
		report.bytes += paths->paths[i].bytes;
		report.timed |= paths->paths[i].timed;
	}
	return report;
}

int messages_report(int argc, char **argv)
{
	struct recording recording = { .takes_json = true };
	int status = open_recording(argc, argv, &recording);
	struct report report;

	if (status >= 0)
		return status;
	messages_sum(&recording.paths);
	messages_paths_finish(&recording.paths);
	report = summarise(&recording.paths);
	if (recording.reader->device_count)
		(recording.json ? put_report : print_report)(&report);
	return close_recording(&recording);
}
