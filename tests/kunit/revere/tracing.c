// SPDX-License-Identifier: GPL-2.0
/* Every message is either handed to the trace's reader or counted as lost. */

#include "revere/policy.h"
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
	u64 body_bytes;
	u64 truncated;
	/* By ASN, one more than the last sequence number. */
	u64 seen[8];
	char last_destination[REVERE_NAME_SIZE];
	/* The session's serial number, by ASN. */
	u32 session_of[8];
	u64 messages_by_session[8];
};

KUNIT_DEFINE_ACTION_WRAPPER(close_trace, revere_trace_close, struct revere_trace *);

static struct revere_trace *try_trace(struct kunit *test, u16 function,
				      struct revere_trace_args args)
{
	struct revere_trace *trace;

	args.ring_size = REVERE_TRACE_MIN_RING_SIZE;
	trace = revere_trace_open(fixture_function(test, function), &args);
	if (!IS_ERR(trace))
		KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, close_trace, trace), 0);
	return trace;
}

static struct reader start_reader_on(struct kunit *test, u16 function,
				     struct revere_trace_args args)
{
	struct reader reader = { .start_time = ktime_get_raw_ns() };

	reader.trace = try_trace(test, function, args);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, reader.trace);
	return reader;
}

static const struct revere_trace_args plain;

static struct reader start_reader(struct kunit *test)
{
	return start_reader_on(test, REVERE_PF, plain);
}

/* Each word of a body holds its message's number, so a torn record shows. */
static void take_detail(struct kunit *test, struct reader *reader,
			const struct revere_message_detail *detail)
{
	u64 flip = detail->message.source.flags & REVERE_SOCKET_HARDWARE ? ~0ULL : 0, wrong = 0;
	const u64 *body = (const void *)(detail + 1);

	for (u64 word = 0; word < detail->body_size / 8; word++)
		wrong |= body[word] ^ flip ^
			 ((u64)detail->origin_asn << 48 | detail->sequence << 16 | word);
	KUNIT_ASSERT_EQ(test, wrong, 0);
	KUNIT_ASSERT_GE(test, detail->sequence, reader->seen[detail->message.header.asn]);
	KUNIT_ASSERT_EQ(test, !!detail->agent_ns, !!flip);

	reader->seen[detail->message.header.asn] = detail->sequence + 1;
	reader->body_bytes += detail->body_size;
	reader->truncated += detail->flags & REVERE_MESSAGE_TRUNCATED;
}

static void take_record(struct kunit *test, struct reader *reader,
			const struct revere_record *record)
{
	KUNIT_ASSERT_GT(test, record->size, 0);
	KUNIT_ASSERT_LT(test, record->asn, ARRAY_SIZE(reader->session_of));

	if (record->type == REVERE_RECORD_PATH) {
		const struct revere_path_record *path = (const void *)record;

		reader->session_of[record->asn] = path->session;
		reader->seen[record->asn] = 0;
		strscpy(reader->last_destination, path->destination);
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
		take_detail(test, reader, (const void *)record);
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
	KUNIT_EXPECT_EQ(test, PTR_ERR(try_trace(test, REVERE_PF, plain)), -EBUSY);
	KUNIT_EXPECT_EQ(test, PTR_ERR(try_trace(test, 1, plain)), -ENOKEY);
}

/* Returns the mode in effect, or an error. */
static int set_mode(struct reader *reader, u32 session, u32 mode)
{
	struct revere_mode_args args = { .session = session, .mode = mode };

	return revere_trace_set_mode(reader->trace, &args) ?: args.mode;
}

static void modes_switch_under_traffic(struct kunit *test)
{
	struct reader reader = start_reader_on(test, REVERE_PF,
					       (struct revere_trace_args){ .body_size = 4096 });
	struct revere_session *session = open_inverter(test, REVERE_PF);

	for (int i = 0; i < 8; i++) {
		u32 mode = i % 2 ? REVERE_MODE_METADATA : REVERE_MODE_BODY;

		send_messages(session, 32);
		KUNIT_EXPECT_EQ(test, set_mode(&reader, 0, mode), mode);
		send_messages(session, 32);
		receive_replies(test, session, 64);
		read_records(test, &reader);
	}
	finish(test, &reader);

	KUNIT_EXPECT_EQ(test, reader.messages, 8 * 2 * 64);
	KUNIT_EXPECT_GE(test, reader.body_bytes, 4 * 2 * 32 * FIXTURE_MESSAGE_SIZE);
	KUNIT_EXPECT_LE(test, reader.body_bytes, 4 * 2 * 96 * FIXTURE_MESSAGE_SIZE);
	KUNIT_EXPECT_EQ(test, reader.lost + reader.truncated, 0);
}

static void each_session_has_its_mode(struct kunit *test)
{
	struct revere_trace_args args = { .mode = REVERE_MODE_OFF, .body_size = 24 };
	struct revere_session *chosen = open_inverter(test, REVERE_PF);
	struct reader reader = start_reader_on(test, REVERE_PF, args);

	KUNIT_EXPECT_EQ(test, set_mode(&reader, chosen->serial, REVERE_MODE_BODY),
			REVERE_MODE_BODY);
	KUNIT_EXPECT_EQ(test, set_mode(&reader, chosen->serial + 1, REVERE_MODE_BODY), -ESRCH);
	KUNIT_EXPECT_EQ(test, set_mode(&reader, 0, REVERE_MODE_OFF + 1), -EINVAL);
	round_trip(test, chosen, 3);
	round_trip(test, open_inverter(test, REVERE_PF), 5);
	finish(test, &reader);
	KUNIT_EXPECT_EQ(test, reader.messages, 6);
	KUNIT_EXPECT_EQ(test, reader.truncated, 6);
	KUNIT_EXPECT_EQ(test, reader.body_bytes, 6 * 24);
}

static void external_mode_falls_back(struct kunit *test)
{
	struct revere_trace_args args = { .mode = REVERE_MODE_EXTERNAL };
	struct reader reader = start_reader_on(test, REVERE_PF, args);

	KUNIT_EXPECT_EQ(test, set_mode(&reader, 0, REVERE_MODE_EXTERNAL), REVERE_MODE_METADATA);
	KUNIT_EXPECT_EQ(test, set_mode(&reader, 0, REVERE_MODE_BODY), -ENOBUFS);
	round_trip(test, open_inverter(test, REVERE_PF), 2);
	finish(test, &reader);
	KUNIT_EXPECT_EQ(test, reader.messages, 4);
}

static void flight_recorder_keeps_the_newest(struct kunit *test)
{
	struct revere_trace_args args = { REVERE_TRACE_OVERWRITE, .mode = REVERE_MODE_BODY };
	struct reader reader = start_reader_on(test, REVERE_PF, args);
	struct revere_session *session = open_inverter(test, REVERE_PF);
	const u64 count = 2 * FIXTURE_SLOTS;

	/* With the driver locked out, the device overwrites its own ring too. */
	scoped_guard(mutex, &session->fn->lock)
		round_trip(test, session, count);
	read_records(test, &reader);
	KUNIT_EXPECT_EQ(test, reader.messages, 0);

	KUNIT_EXPECT_EQ(test, revere_trace_snapshot(reader.trace), 0);
	KUNIT_EXPECT_EQ(test, revere_trace_snapshot(reader.trace), -EAGAIN);
	read_records(test, &reader);
	KUNIT_EXPECT_EQ(test, reader.messages + reader.lost, 2 * count);
	KUNIT_EXPECT_GT(test, reader.messages, 400);
	KUNIT_EXPECT_GT(test, reader.lost, 512);
	KUNIT_EXPECT_EQ(test, reader.seen[session->args.asn[1]], count);

	/* The path of a session that has closed outlasts its overwritten record. */
	close_session(test, session);
	session = open_inverter(test, REVERE_PF);
	round_trip(test, session, count);
	close_session(test, session);
	finish(test, &reader);
	KUNIT_EXPECT_EQ(test, reader.messages + reader.lost, 4 * count);
	KUNIT_EXPECT_GT(test, reader.messages_by_session[2], 400);
	KUNIT_EXPECT_EQ(test, reader.body_bytes, reader.messages * FIXTURE_MESSAGE_SIZE);
}

static void allowed_vf_sees_only_its_own(struct kunit *test)
{
	struct revere_function *pf = fixture_function(test, REVERE_PF);
	struct reader reader;

	revere_policy_allow_trace(pf, &pf->broker->tenants[1], true);
	KUNIT_EXPECT_EQ(test, PTR_ERR(try_trace(test, 2, plain)), -ENOKEY);
	reader = start_reader_on(test, 1, plain);
	for (u16 function = 0; function <= FIXTURE_VFS; function++)
		round_trip(test, open_inverter(test, function), 3 + function);

	revere_policy_allow_trace(pf, &pf->broker->tenants[1], false);
	WAIT_UNTIL(test, read_records(test, &reader));
	KUNIT_EXPECT_EQ(test, reader.trace->error, -ENOKEY);
	KUNIT_EXPECT_EQ(test, reader.messages, 2 * 4);
}

/* Not even its driver empties the device's ring, so nothing ends the stall. */
static void vf_that_stops_reading_holds_up_only_itself(struct kunit *test)
{
	struct revere_function *pf = fixture_function(test, REVERE_PF);
	struct reader readers[1 + FIXTURE_VFS];
	struct revere_session *stuck;
	u32 fitting;

	for (u16 function = 0; function <= FIXTURE_VFS; function++) {
		revere_policy_allow_trace(pf, &pf->broker->tenants[function], true);
		readers[function] = start_reader_on(test, function, plain);
	}
	stuck = open_inverter(test, 1);
	disable_delayed_work_sync(&stuck->fn->service);
	fitting = stuck->fn->rings[REVERE_MGT_TRACE].slots / 2;
	round_trip(test, stuck, fitting);
	send_messages(stuck, 1);

	for (u16 function = 0; function <= FIXTURE_VFS; function++) {
		if (function == 1)
			continue;
		round_trip(test, open_inverter(test, function), FIXTURE_SLOTS);
		finish(test, &readers[function]);
		KUNIT_EXPECT_EQ(test, readers[function].messages, 2 * FIXTURE_SLOTS);
		KUNIT_EXPECT_EQ(test, readers[function].lost, 0);
	}
	KUNIT_EXPECT_EQ(test, READ_ONCE(*doorbell(stuck, stuck->args.tx.read_index)), fitting);

	enable_delayed_work(&stuck->fn->service);
	revere_function_interrupt(stuck->fn, 0);
	WAIT_UNTIL(test, (read_records(test, &readers[1]),
			  readers[1].messages + readers[1].lost == 2 * (fitting + 1)));
	receive_replies(test, stuck, 1);
}

static void pf_can_monitor_a_vf(struct kunit *test)
{
	struct revere_function *pf = fixture_function(test, REVERE_PF);
	struct revere_tenant *tenant = &pf->broker->tenants[2];
	struct reader reader = start_reader(test);
	struct revere_session *session;

	revere_policy_allow_trace(pf, tenant, true);
	KUNIT_ASSERT_EQ(test, revere_policy_set_monitor(pf, tenant, true), 0);
	KUNIT_EXPECT_EQ(test, PTR_ERR(try_trace(test, 2, plain)), -ENOKEY);
	session = open_inverter(test, 2);
	KUNIT_EXPECT_EQ(test, revere_policy_set_monitor(pf, tenant, false), -EBUSY);
	round_trip(test, session, 3);
	KUNIT_EXPECT_EQ(test, revere_session_set_qos(session, (struct revere_qos){ 1, 1 }), 0);
	round_trip(test, session, 4);
	close_session(test, session);
	finish(test, &reader);

	KUNIT_EXPECT_EQ(test, reader.messages, 2 * 7);
	KUNIT_EXPECT_STREQ(test, reader.last_destination, "vf2");
	KUNIT_EXPECT_TRUE(test, xa_empty(&pf->hops));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(reader_that_keeps_up_loses_nothing),
	KUNIT_CASE(reused_asns_are_told_apart),
	KUNIT_CASE_SLOW(stalled_reader_gets_counted_loss),
	KUNIT_CASE_SLOW(wild_tail_holds_nothing_up),
	KUNIT_CASE(removal_counts_what_did_not_fit),
	KUNIT_CASE(wild_index_ends_the_trace),
	KUNIT_CASE(one_reader_and_no_vf_by_default),
	KUNIT_CASE(modes_switch_under_traffic),
	KUNIT_CASE(each_session_has_its_mode),
	KUNIT_CASE(external_mode_falls_back),
	KUNIT_CASE(flight_recorder_keeps_the_newest),
	KUNIT_CASE(allowed_vf_sees_only_its_own),
	KUNIT_CASE(vf_that_stops_reading_holds_up_only_itself),
	KUNIT_CASE(pf_can_monitor_a_vf),
	{}
};

static struct kunit_suite tracing_suite = {
	.name = "revere_tracing",
	.init = fixture_init,
	.test_cases = cases,
};

kunit_test_suite(tracing_suite);
