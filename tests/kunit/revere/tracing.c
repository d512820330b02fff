// SPDX-License-Identifier: GPL-2.0
/* Every message is either handed to the trace's reader or counted as lost. */

#include "revere/stream.h"

#include "fixture.h"

/* Out and back, these make more records than the two rings hold together. */
#define FLOOD	(13 * FIXTURE_SLOTS)

struct reader {
	struct revere_trace *trace;
	u64 start_time;
	u64 messages;
	u64 lost;
	unsigned int paths;
	/* The session's serial number, by ASN. */
	u32 session_of[8];
	u64 messages_by_session[8];
};

KUNIT_DEFINE_ACTION_WRAPPER(close_trace, revere_trace_close, struct revere_trace *);

static struct revere_trace *try_trace(struct kunit *test, u16 function)
{
	struct revere_trace_args args = { .ring_size = REVERE_TRACE_MIN_RING_SIZE };
	struct revere_trace *trace = revere_trace_open(fixture_function(test, function), &args);

	if (!IS_ERR(trace))
		KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, close_trace, trace), 0);
	return trace;
}

static struct reader start_reader(struct kunit *test)
{
	struct reader reader = { .start_time = ktime_get_raw_ns() };

	reader.trace = try_trace(test, REVERE_PF);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, reader.trace);
	return reader;
}

static void take_record(struct kunit *test, struct reader *reader,
			const struct revere_record *record)
{
	KUNIT_ASSERT_GT(test, record->size, 0);
	KUNIT_ASSERT_LT(test, record->asn, ARRAY_SIZE(reader->session_of));

	if (record->type == REVERE_RECORD_PATH) {
		reader->session_of[record->asn] = ((struct revere_path_record *)record)->session;
		reader->paths++;
	} else if (record->type == REVERE_RECORD_LOST) {
		reader->lost += ((struct revere_lost_record *)record)->count;
	} else if (record->type == REVERE_RECORD_MESSAGE) {
		KUNIT_ASSERT_NE(test, reader->session_of[record->asn], 0);
		KUNIT_ASSERT_EQ(test, ((struct revere_message_record *)record)->length,
				FIXTURE_MESSAGE_SIZE);
		KUNIT_ASSERT_GE(test, record->time, reader->start_time);
		KUNIT_ASSERT_LE(test, record->time, ktime_get_raw_ns() + NSEC_PER_SEC);
		reader->messages_by_session[reader->session_of[record->asn]]++;
		reader->messages++;
	}
}

/* Returns whether the trace has ended, and all of it has been read. */
static bool read_records(struct kunit *test, struct reader *reader)
{
	struct revere_trace *trace = reader->trace;
	/* As in poll(): the end is seen before the head that goes with it. */
	bool ended = smp_load_acquire(&trace->state) == REVERE_TRACE_ENDED;
	/* The records are read after the head. */
	u64 head = smp_load_acquire(&trace->control->head), tail = trace->control->tail;

	while (tail != head) {
		const struct revere_record *record = revere_stream_at(&trace->ring, tail);

		take_record(test, reader, record);
		tail += record->size;
	}
	/* And before the driver may overwrite them. */
	smp_store_release(&trace->control->tail, tail);
	return ended;
}

static void finish(struct kunit *test, struct reader *reader)
{
	KUNIT_EXPECT_EQ(test, revere_trace_stop(reader->trace), 0);
	WAIT_UNTIL(test, read_records(test, reader));
}

static void reader_that_keeps_up_loses_nothing(struct kunit *test)
{
	struct revere_session *session = open_inverter(test, REVERE_PF);
	struct reader reader = start_reader(test);

	for (int sent = 0; sent < FLOOD; sent += FIXTURE_SLOTS) {
		round_trip(test, session, FIXTURE_SLOTS);
		read_records(test, &reader);
	}
	round_trip(test, open_inverter(test, 1), 5);
	finish(test, &reader);

	KUNIT_EXPECT_EQ(test, reader.messages, 2 * FLOOD);
	KUNIT_EXPECT_EQ(test, reader.lost, 0);
	KUNIT_EXPECT_EQ(test, reader.paths, 2);
}

static void reused_asns_are_told_apart(struct kunit *test)
{
	struct reader reader = start_reader(test);

	for (u32 serial = 1; serial <= 5; serial++) {
		struct revere_session *session = open_inverter(test, REVERE_PF);

		round_trip(test, session, serial);
		close_session(test, session);
	}
	finish(test, &reader);

	for (u32 serial = 1; serial <= 5; serial++)
		KUNIT_EXPECT_EQ(test, reader.messages_by_session[serial], 2 * serial);
}

static void stalled_reader_gets_counted_loss(struct kunit *test)
{
	struct reader reader = start_reader(test);
	struct revere_session *session = open_inverter(test, REVERE_PF);
	u64 before;

	round_trip(test, session, FLOOD);
	WAIT_UNTIL(test, (read_records(test, &reader), reader.lost));

	/* A session from the time of the loss and one from after it are both traced again. */
	before = reader.messages;
	round_trip(test, session, 3);
	round_trip(test, open_inverter(test, REVERE_PF), 2);
	finish(test, &reader);

	KUNIT_EXPECT_EQ(test, reader.messages - before, 2 * (3 + 2));
	KUNIT_EXPECT_EQ(test, reader.messages + reader.lost, 2 * (FLOOD + 3 + 2));
}

static void wild_tail_holds_nothing_up(struct kunit *test)
{
	struct reader reader = start_reader(test);

	WRITE_ONCE(reader.trace->control->tail, 1ULL << 40);
	round_trip(test, open_inverter(test, REVERE_PF), FLOOD);
	KUNIT_EXPECT_TRUE(test, READ_ONCE(reader.trace->dropping));
}

static void removal_counts_what_did_not_fit(struct kunit *test)
{
	struct reader reader = start_reader(test);

	round_trip(test, open_inverter(test, REVERE_PF), 5 * FIXTURE_SLOTS);
	fixture_unplug(test);

	KUNIT_EXPECT_TRUE(test, read_records(test, &reader));
	KUNIT_EXPECT_EQ(test, reader.trace->error, -ENODEV);
	KUNIT_EXPECT_GT(test, reader.lost, 0);
	KUNIT_EXPECT_EQ(test, reader.messages + reader.lost, 2 * 5 * FIXTURE_SLOTS);
}

static void wild_index_ends_the_trace(struct kunit *test)
{
	struct reader reader = start_reader(test);

	fixture_inject(test, REVERE_PF, REVERE_FAULT_WILD_INDEX, REVERE_MGT_TRACE);
	WAIT_UNTIL(test, read_records(test, &reader));
	KUNIT_EXPECT_EQ(test, reader.trace->error, -EPROTO);
	KUNIT_EXPECT_EQ(test, reader.messages, 0);

	reader = start_reader(test);
	round_trip(test, open_inverter(test, REVERE_PF), 4);
	finish(test, &reader);
	KUNIT_EXPECT_EQ(test, reader.messages, 8);
}

static void one_reader_and_no_vf_by_default(struct kunit *test)
{
	start_reader(test);
	KUNIT_EXPECT_EQ(test, PTR_ERR(try_trace(test, REVERE_PF)), -EBUSY);
	KUNIT_EXPECT_EQ(test, PTR_ERR(try_trace(test, 1)), -ENOKEY);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(reader_that_keeps_up_loses_nothing),
	KUNIT_CASE(reused_asns_are_told_apart),
	KUNIT_CASE_SLOW(stalled_reader_gets_counted_loss),
	KUNIT_CASE_SLOW(wild_tail_holds_nothing_up),
	KUNIT_CASE(removal_counts_what_did_not_fit),
	KUNIT_CASE(wild_index_ends_the_trace),
	KUNIT_CASE(one_reader_and_no_vf_by_default),
	{}
};

static struct kunit_suite tracing_suite = {
	.name = "revere_tracing",
	.init = fixture_init,
	.test_cases = cases,
};

kunit_test_suite(tracing_suite);
