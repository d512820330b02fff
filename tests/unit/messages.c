// SPDX-License-Identifier: GPL-2.0
/* The file of "armscope messages": writing it, reading it and summing it. */

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include <messages/bottleneck.h>
#include <messages/sum.h>
#include <messages/writer.h>
#include <util/util.h>

struct recording {
	FILE *file;
	char *bytes;
	size_t size;
};

struct result {
	struct messages_paths paths;
	int device_error;
	char error[160];
};

static void put(struct recording *recording, enum messages_chunk_type type, unsigned int device,
		const void *payload, size_t size)
{
	assert_int_equal(messages_write_chunk(recording->file, type, device, payload, size), 0);
}

static void begin(struct recording *recording)
{
	struct messages_device device = { .name = "revere0" };

	recording->file = open_memstream(&recording->bytes, &recording->size);
	assert_int_equal(messages_write_header(recording->file), 0);
	put(recording, MESSAGES_CHUNK_DEVICE, 0, &device, sizeof(device));
	put(recording, MESSAGES_CHUNK_DEVICE, 1, &device, sizeof(device));
}

static void end(struct recording *recording)
{
	put(recording, MESSAGES_CHUNK_END, 0, NULL, 0);
	fclose(recording->file);
}

static void put_path(struct recording *recording, unsigned int device, u32 asn, u32 session)
{
	struct revere_path_record path = {
		.header = { REVERE_RECORD_PATH, sizeof(path), asn, 0 },
		.session = session,
		.source = "app",
		.destination = "inverter",
	};

	put(recording, MESSAGES_CHUNK_RECORDS, device, &path, sizeof(path));
}

static void put_message(struct recording *recording, unsigned int device, u32 asn, u64 time)
{
	struct revere_message_record message = {
		.header = { REVERE_RECORD_MESSAGE, sizeof(message), asn, time },
		.length = 64,
	};

	put(recording, MESSAGES_CHUNK_RECORDS, device, &message, sizeof(message));
}

static struct result sum(char *bytes, size_t size)
{
	struct messages_reader *reader = messages_reader_new(fmemopen(bytes, size, "r"));
	struct result result = {};

	result.paths.reader = reader;
	messages_sum(&result.paths);
	snprintf(result.error, sizeof(result.error), "%s",
		 result.paths.error[0] ? result.paths.error : reader->error);
	result.device_error = reader->device_errors[1];
	fclose(reader->file);
	free(reader);
	return result;
}

/* Much quicker than sum(), for the tests that read a file a thousand times. */
static void expect_unreadable(char *bytes, size_t size, const char *part)
{
	struct messages_reader *reader = messages_reader_new(fmemopen(bytes, size, "r"));
	struct messages_block block;
	int ret;

	do {
		ret = messages_read(reader, &block);
	} while (ret > 0);
	assert_int_equal(ret, -1);
	assert_non_null(strstr(reader->error, part));
	fclose(reader->file);
	free(reader);
}

static struct result finish(struct recording *recording)
{
	struct result result;

	end(recording);
	result = sum(recording->bytes, recording->size);
	free(recording->bytes);
	return result;
}

static void expect_error(struct result result, const char *part)
{
	messages_paths_free(&result.paths);
	if (!result.error[0] || !strstr(result.error, part))
		fail_msg("expected '%s', got '%s'", part, result.error);
}

static void make_sample(struct recording *recording)
{
	struct revere_lost_record lost = {
		.header = { REVERE_RECORD_LOST, sizeof(lost), 0, 0 },
		.count = 17,
	};
	struct messages_failure failure = { .error = ENODEV };

	begin(recording);
	put_path(recording, 0, 1, 1);
	put_path(recording, 1, 1, 1);
	put_message(recording, 0, 1, 1000);
	put_message(recording, 1, 1, 1500);
	put(recording, MESSAGES_CHUNK_RECORDS, 0, &lost, sizeof(lost));
	put_path(recording, 0, 1, 1);
	put_message(recording, 0, 1, 2000);
	put_message(recording, 0, 1, 3000);
	put_path(recording, 0, 1, 2);
	put_message(recording, 0, 1, 4000);
	put_message(recording, 0, 9, 5000);
	put(recording, MESSAGES_CHUNK_FAILURE, 1, &failure, sizeof(failure));
}

static void paths_are_kept_apart(void **state)
{
	struct recording recording;
	struct messages_path *paths;
	struct result result;

	make_sample(&recording);
	result = finish(&recording);
	paths = result.paths.paths;

	assert_string_equal(result.error, "");
	assert_int_equal(result.device_error, -ENODEV);
	assert_int_equal(result.paths.lost, 17);
	assert_int_equal(result.paths.count, 4);
	assert_int_equal(paths[0].messages, 3);
	assert_int_equal(paths[0].bytes, 192);
	assert_true(messages_path_rate(&paths[0]) == 1e6);
	assert_int_equal(paths[1].device, 1);
	assert_int_equal(paths[1].messages, 1);
	assert_true(messages_path_rate(&paths[1]) == 0);
	assert_int_equal(paths[2].description.session, 2);
	assert_int_equal(paths[2].messages, 1);
	assert_false(paths[3].described);
	assert_int_equal(paths[3].description.header.asn, 9);
	messages_paths_free(&result.paths);
}

static void every_cut_is_noticed(void **state)
{
	struct recording recording;

	make_sample(&recording);
	end(&recording);
	for (size_t size = 1; size < recording.size; size++)
		expect_unreadable(recording.bytes, size, "truncated");
	free(recording.bytes);
}

static void every_damaged_byte_is_noticed(void **state)
{
	struct recording recording;

	make_sample(&recording);
	end(&recording);
	for (size_t at = 0; at < recording.size; at++) {
		if (at >= offsetof(struct messages_header, reserved) &&
		    at < sizeof(struct messages_header))
			continue;
		recording.bytes[at] ^= 1 << at % 8;
		expect_unreadable(recording.bytes, recording.size, "");
		recording.bytes[at] ^= 1 << at % 8;
	}
	free(recording.bytes);
}

static void malformed_chunks_are_refused(void **state)
{
	static const struct {
		enum messages_chunk_type type;
		unsigned int device;
		size_t size;
		struct revere_record start;
		const char *error;
	} cases[] = {
		{ MESSAGES_CHUNK_RECORDS, 0, 32, { REVERE_RECORD_MESSAGE, 0, 0, 0 }, "record" },
		{ MESSAGES_CHUNK_RECORDS, 0, 32, { REVERE_RECORD_MESSAGE, 16, 0, 0 }, "record" },
		{ MESSAGES_CHUNK_RECORDS, 0, 32, { REVERE_RECORD_MESSAGE, 64, 0, 0 }, "record" },
		{ MESSAGES_CHUNK_RECORDS, 0, 96, { REVERE_RECORD_MESSAGE, 96, 0, 0 }, "record" },
		{ MESSAGES_CHUNK_CLOCK, 0, 8, {}, "malformed clock" },
		{ MESSAGES_CHUNK_RECORDS, 0, 32, { REVERE_RECORD_PATH, 32, 0, 0 }, "record" },
		{ MESSAGES_CHUNK_RECORDS, 0, 96, { REVERE_RECORD_PATH, 96, 0, 0 }, "record" },
		{ MESSAGES_CHUNK_RECORDS, 2, 32, { REVERE_RECORD_PAD, 32, 0, 0 }, "unknown" },
		{ MESSAGES_CHUNK_DEVICE, 0, 48, {}, "malformed device" },
		{ MESSAGES_CHUNK_DEVICE, 2, 8, {}, "malformed device" },
		{ MESSAGES_CHUNK_FAILURE, 0, 8, {}, "malformed failure" },
		{ MESSAGES_CHUNK_END, 0, 0, {}, "more follows the end" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct recording recording;
		char payload[96];

		memset(payload, 'x', sizeof(payload));
		memcpy(payload, &cases[i].start, sizeof(cases[i].start));
		begin(&recording);
		put(&recording, cases[i].type, cases[i].device, payload, cases[i].size);
		expect_error(finish(&recording), cases[i].error);
	}
}

static void later_additions_are_skipped(void **state)
{
	struct revere_message_record records[3] = {
		{ .header = { 99, 32, 1, 0 } },
		{ .header = { REVERE_RECORD_MESSAGE, 64, 1, 0 }, .length = 128 },
	};
	struct recording recording;
	struct result result;

	begin(&recording);
	put(&recording, 99, 0, records, 8);
	put(&recording, MESSAGES_CHUNK_RECORDS, 0, records, sizeof(records));
	result = finish(&recording);

	assert_string_equal(result.error, "");
	assert_int_equal(result.paths.count, 1);
	assert_int_equal(result.paths.paths[0].bytes, 128);
	messages_paths_free(&result.paths);
}

static void memory_is_bounded_and_totals_stay_exact(void **state)
{
	struct recording recording;
	struct result result;

	begin(&recording);
	for (u32 n = 0; n < MESSAGES_MAX_PATHS + 100; n++) {
		put_path(&recording, 0, n % 100000, n);
		put_message(&recording, 0, n % 100000, n);
	}
	result = finish(&recording);

	assert_int_equal(result.paths.capacity, MESSAGES_MAX_PATHS);
	assert_int_equal(result.paths.others.messages, 100);
	for (u32 n = 0; n < MESSAGES_MAX_PATHS; n++)
		assert_int_equal(result.paths.paths[n].messages, 1);
	messages_paths_free(&result.paths);
}

static void too_many_asns_are_refused(void **state)
{
	struct recording recording;

	begin(&recording);
	for (u32 n = 0; n <= MESSAGES_MAX_ASNS; n++)
		put_message(&recording, 0, n, n);
	expect_error(finish(&recording), "different ASNs");
}

static void idle_sessions_take_no_room(void **state)
{
	struct recording recording;
	struct result result;

	begin(&recording);
	for (u32 n = 0; n < 1000; n++)
		put_path(&recording, 0, 1, n);
	put_message(&recording, 0, 1, 0);
	result = finish(&recording);

	assert_int_equal(result.paths.count, 1);
	assert_int_equal(result.paths.paths[0].description.session, 999);
	messages_paths_free(&result.paths);
}

static int compare_values(const void *a, const void *b)
{
	return compare_u64(*(const u32 *)a, *(const u32 *)b);
}

static void histogram_agrees_with_sorting(void **state)
{
	static const unsigned int shares[] = { 1, 500, 900, 990, 999, 1000 };
	static u32 values[2000];

	srandom(1);
	for (int round = 0; round < 100; round++) {
		size_t count = 1 + random() % ARRAY_SIZE(values);
		struct histogram histogram = {};
		u64 octaves[33] = {};

		for (size_t i = 0; i < count; i++) {
			values[i] = random() % 8 ? random() * 2 : UINT32_MAX;
			values[i] >>= random() % 32;
			histogram_add(&histogram, values[i]);
			octaves[63 - __builtin_clzll(2ULL * values[i] + 1)]++;
		}
		qsort(values, count, sizeof(*values), compare_values);

		assert_int_equal(histogram_least(&histogram), values[0]);
		assert_int_equal(histogram.most, values[count - 1]);
		for (size_t i = 0; i < ARRAY_SIZE(shares); i++) {
			u64 exact = values[(count * shares[i] - 1) / 1000];

			assert_in_range(histogram_percentile(&histogram, shares[i]), exact,
					exact + exact / 128);
		}
		for (unsigned int bits = 0; bits <= 32; bits++)
			assert_int_equal(histogram_octave(&histogram, bits), octaves[bits]);
	}
}

/* A session through two accelerators, with times in percent. */
static void bottleneck_is_where_the_stalls_begin(void **state)
{
	static const u32 flags[3] = { REVERE_PATH_TO_ACCELERATOR, REVERE_PATH_TO_ACCELERATOR };
	static const struct {
		u64 stalled[3], held[3];
		unsigned int hops_seen;
		int hop;
		enum messages_cause cause;
	} cases[] = {
		{ { 5, 0, 0 }, { 0, 90, 90 }, 3, -1, 0 },
		{ { 6, 0, 0 }, {}, 3, 0, MESSAGES_SLOW_ACCELERATOR },
		{ { 95, 94, 0 }, { 0, 100, 100 }, 3, 1, MESSAGES_SLOW_ACCELERATOR },
		{ { 95, 94, 93 }, { 0, 100, 100 }, 3, 2, MESSAGES_SLOW_PROCESS },
		{ { 95, 10, 9 }, {}, 3, 0, MESSAGES_SLOW_ACCELERATOR },
		{ { 0, 0, 40 }, {}, 3, 2, MESSAGES_SLOW_PROCESS },
		{ { 95, 94, 93 }, {}, 2, 1, MESSAGES_SLOW_ONWARD },
		{ {}, { 0, 20, 99 }, 3, 2, MESSAGES_BUSY_ACCELERATOR },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct messages_path hops[3];
		struct messages_paths paths = { .paths = hops, .count = cases[i].hops_seen };
		struct messages_bottlenecks found;

		for (unsigned int hop = 0; hop < 3; hop++)
			hops[hop] = (struct messages_path){
				.messages = 1000,
				.last_time = 100,
				.stalled = cases[i].stalled[hop],
				.held = cases[i].held[hop],
				.described = true,
				.description.flags = flags[hop],
				.description.hop = hop,
			};
		found = messages_find_bottlenecks(&paths);

		assert_int_equal(found.count, cases[i].hop >= 0);
		if (found.count) {
			assert_int_equal(found.worst[0].path - hops, cases[i].hop);
			assert_int_equal(found.worst[0].cause, cases[i].cause);
		}
	}
}

static void longest_bottlenecks_come_first(void **state)
{
	struct messages_path sessions[8];
	struct messages_paths paths = { .paths = sessions, .count = ARRAY_SIZE(sessions) };
	struct messages_bottlenecks found;

	for (unsigned int i = 0; i < paths.count; i++)
		sessions[i] = (struct messages_path){
			.last_time = 100,
			.stalled = 10 + i * 3 % 8,
			.described = true,
			.description.session = i,
		};
	found = messages_find_bottlenecks(&paths);

	assert_int_equal(found.count, 8);
	for (unsigned int i = 0; i < MESSAGES_MAX_BOTTLENECKS; i++)
		assert_int_equal(found.worst[i].nanoseconds, 17 - i);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(paths_are_kept_apart),
		cmocka_unit_test(every_cut_is_noticed),
		cmocka_unit_test(every_damaged_byte_is_noticed),
		cmocka_unit_test(malformed_chunks_are_refused),
		cmocka_unit_test(later_additions_are_skipped),
		cmocka_unit_test(memory_is_bounded_and_totals_stay_exact),
		cmocka_unit_test(too_many_asns_are_refused),
		cmocka_unit_test(idle_sessions_take_no_room),
		cmocka_unit_test(histogram_agrees_with_sorting),
		cmocka_unit_test(bottleneck_is_where_the_stalls_begin),
		cmocka_unit_test(longest_bottlenecks_come_first),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
