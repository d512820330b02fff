// SPDX-License-Identifier: GPL-2.0
/*
 * armscope messages timeline: the Trace Event JSON that Perfetto opens. Each
 * device is a process, and each path one of its threads. The slices of a thread
 * must nest, so none reaches back past the path's previous message.
 */
#include <util/util.h>

#include "messages.h"

/* Above Linux's own ids, so that a timeline can be merged with a system trace. */
#define FIRST_PID	0x400000U
#define FIRST_TID	(FIRST_PID + MESSAGES_MAX_DEVICES)

static void begin_event(char phase, const char *name, unsigned int device,
			const struct messages_path *path)
{
	static const char *separator = "";

	printf("%s\n{\"ph\":\"%c\",\"name\":\"%s\",\"pid\":%u,\"tid\":%llu", separator, phase, name,
	       FIRST_PID + device, path ? FIRST_TID + path->serial : FIRST_PID + device);
	separator = ",";
}

static void put_time(const char *key, u64 nanoseconds)
{
	printf(",\"%s\":%llu.%03llu", key, nanoseconds / 1000, nanoseconds % 1000);
}

static void put_name(const char *name, unsigned int device, const struct messages_path *path)
{
	begin_event('M', path ? "thread_name" : "process_name", device, path);
	fputs(",\"args\":{\"name\":", stdout);
	print_json_string(name);
	fputs("}}", stdout);
}

/* Ends at @time, and is an instant if it has no @duration. */
static void begin_slice(const char *name, const struct messages_path *path, u64 time, u64 duration)
{
	begin_event(duration ? 'X' : 'i', name, path->device, path);
	put_time("ts", time - duration);
	if (duration)
		put_time("dur", duration);
}

static void put_message(const struct messages_path *path, const struct revere_record *record)
{
	struct messages_timing timing = messages_timing(record);
	u64 gap = record->time - min_u64(path->last_time, record->time);

	if (!path->messages) {
		char name[sizeof("ASN 4294967295: ") + PATH_NAME_SIZE];

		sprintf(name, "ASN %u: %s", record->asn, name_path(path).text);
		put_name(name, path->device, path);
	}

	begin_slice("message", path, record->time, min_u64(timing.latency, gap));
	printf(",\"args\":{\"bytes\":%u", ((const struct revere_message_record *)record)->length);
	if (timing.latency)
		printf(",\"latency_ns\":%u", timing.latency);
	fputs("}}", stdout);

	if (timing.stall && gap) {
		begin_slice("stalled", path, record->time, min_u64(timing.stall, gap));
		putchar('}');
	}
}

static void put_record(const struct recording *recording __attribute__((unused)),
		       unsigned int device, const struct revere_record *record,
		       const struct messages_path *path)
{
	if (record->type == REVERE_RECORD_MESSAGE) {
		put_message(path, record);
	} else if (record->type == REVERE_RECORD_LOST) {
		begin_event('i', "lost", device, NULL);
		put_time("ts", record->time);
		printf(",\"s\":\"p\",\"args\":{\"messages\":%llu}}",
		       ((const struct revere_lost_record *)record)->count);
	}
}

static void put_devices(const struct recording *recording)
{
	for (unsigned int i = 0; i < recording->reader->device_count; i++) {
		const struct messages_device *device = &recording->reader->devices[i];
		char name[REVERE_NAME_SIZE + sizeof(" (simulated)")];

		sprintf(name, "%s%s", device->name,
			device->flags & REVERE_INFO_SIMULATED ? " (simulated)" : "");
		if (messages_device_selected(&recording->paths, i))
			put_name(name, i, NULL);
	}
}

int messages_timeline(int argc, char **argv)
{
	struct recording recording = { .perf_clock = true };
	int status = open_recording(argc, argv, &recording);

	if (status >= 0)
		return status;
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", stdout);
	visit_records(&recording, put_record);
	put_devices(&recording);
	printf("\n],\"otherData\":{\"clock\":\"%s\"}}\n",
	       recording.perf_clock && recording.reader->clock.raw ? "perf" : "raw");
	return close_recording(&recording);
}
