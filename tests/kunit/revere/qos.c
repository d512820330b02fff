// SPDX-License-Identifier: GPL-2.0
/* The PF sets the quality of service, and a VF can only read its own. */

#include "revere/command.h"
#include "revere/policy.h"
#include "revere/stream.h"

#include "fixture.h"

static int set(struct kunit *test, u16 function, enum revere_setting setting, u32 value)
{
	struct revere_function *pf = fixture_function(test, REVERE_PF);

	return revere_policy_set(pf, &pf->broker->tenants[function], setting, value);
}

static void expect_own(struct kunit *test, u16 function, enum revere_setting setting, u32 expected)
{
	u32 value;

	KUNIT_ASSERT_EQ(test, revere_policy_get_own(fixture_function(test, function), setting,
						    &value), 0);
	KUNIT_EXPECT_EQ(test, value, expected);
}

static void settings_reach_the_device_and_outlast_a_reset(struct kunit *test)
{
	for (u16 function = 0; function <= FIXTURE_VFS; function++) {
		for (int setting = 0; setting < REVERE_OWN_SETTINGS; setting++)
			KUNIT_EXPECT_EQ(test, set(test, function, setting,
						  1 + 5 * function + setting), 0);
	}
	revere_function_hold(fixture_function(test, REVERE_PF), true);
	revere_function_hold(fixture_function(test, REVERE_PF), false);

	for (u16 function = 0; function <= FIXTURE_VFS; function++) {
		for (int setting = 0; setting < REVERE_OWN_SETTINGS; setting++)
			expect_own(test, function, setting, 1 + 5 * function + setting);
	}
	KUNIT_EXPECT_EQ(test, revere_read(fixture_function(test, 1), REVERE_OWN_POLICY),
			9ULL << 32 | 8 << 24 | 7 << 16 | 6);
}

static void settings_have_limits(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, set(test, 1, REVERE_SET_PARTID, 0x10000), -ERANGE);
	KUNIT_EXPECT_EQ(test, set(test, 1, REVERE_SET_PMG, 0x100), -ERANGE);
	KUNIT_EXPECT_EQ(test, set(test, 1, REVERE_SET_PRIORITY, 16), -ERANGE);
	KUNIT_EXPECT_EQ(test, set(test, 1, REVERE_SET_CREDITS, 200), 0);
	KUNIT_EXPECT_EQ(test, set(test, 1, REVERE_SET_CREDITS, 250), 0);
	KUNIT_EXPECT_EQ(test, set(test, 2, REVERE_SET_CREDITS, 7), -ENOSPC);
	KUNIT_EXPECT_EQ(test, set(test, 2, REVERE_SET_CREDITS, 6), 0);
}

/* At 1 MB/s, a byte takes a microsecond. A slow machine only makes this more true. */
static void rate_limit_slows_a_vf(struct kunit *test)
{
	struct revere_session *session = open_inverter(test, 1);
	u64 start = ktime_get_ns();

	KUNIT_ASSERT_EQ(test, set(test, 1, REVERE_SET_RATE_LIMIT, 1), 0);
	round_trip(test, session, FIXTURE_SLOTS);
	KUNIT_EXPECT_GE(test, ktime_get_ns() - start,
			(2 * FIXTURE_SLOTS - 2) * FIXTURE_MESSAGE_SIZE * NSEC_PER_USEC);
}

static void sessions_stay_under_the_ceilings(struct kunit *test)
{
	struct revere_session_args args = inverter_args();
	struct revere_session *session;

	set(test, 1, REVERE_SET_MAX_SESSION_PRIORITY, 3);
	set(test, 1, REVERE_SET_MAX_SESSION_CREDITS, 8);
	args.qos = (struct revere_qos){ 4, 0 };
	KUNIT_EXPECT_EQ(test, PTR_ERR(try_session(test, 1, &args)), -EKEYREJECTED);
	args.qos = (struct revere_qos){ 3, 9 };
	KUNIT_EXPECT_EQ(test, PTR_ERR(try_session(test, 1, &args)), -EKEYREJECTED);
	fixture_expect_nothing_granted(test, 1);

	args.qos = (struct revere_qos){ 3, 8 };
	session = try_session(test, 1, &args);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, session);
	KUNIT_EXPECT_EQ(test, revere_session_set_qos(session, (struct revere_qos){ 4, 0 }),
			-EKEYREJECTED);
	KUNIT_EXPECT_EQ(test, session->args.qos.priority, 3);
	round_trip(test, session, 2);
}

static void listener_is_refused_before_its_caller(struct kunit *test)
{
	struct revere_session_args args = inverter_args();
	struct revere_session *listener;

	set(test, 1, REVERE_SET_MAX_SESSION_PRIORITY, 3);
	args.flags = REVERE_SESSION_LISTEN;
	args.qos.priority = 4;
	KUNIT_EXPECT_EQ(test, PTR_ERR(try_session(test, 1, &args)), -EKEYREJECTED);
	args.qos.priority = 3;
	listener = try_session(test, 1, &args);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, listener);
	KUNIT_EXPECT_EQ(test, revere_session_set_qos(listener, (struct revere_qos){ 4, 0 }),
			-EKEYREJECTED);

	args.flags = REVERE_SESSION_CONNECT;
	args.key = listener->args.key;
	KUNIT_EXPECT_NOT_ERR_OR_NULL(test, try_session(test, 1, &args));
}

#define AGED	(REVERE_CREDIT_ROUND / REVERE_AGING_PERIOD)

/* Two senders compete for one round of the link. The first gets from @least to @most turns. */
static const struct contest {
	const char *name;
	bool within_a_vf;
	struct revere_qos qos[2];
	u32 least;
	u32 most;
} contests[] = {
	{ "equal VFs", false, {}, 127, 129 },
	{ "VF priority", false, { { 0, 0 }, { 8, 0 } }, AGED - 1, AGED + 1 },
	{ "VF credits", false, { { 0, 64 }, { 8, 0 } }, 64, 64 + AGED },
	{ "equal sessions", true, {}, 127, 129 },
	{ "session priority", true, { { 0, 0 }, { 8, 0 } }, AGED - 1, AGED + 1 },
	{ "session credits", true, { { 0, 64 }, { 8, 0 } }, 64, 64 + AGED },
};

KUNIT_ARRAY_PARAM_DESC(contests, contests, name);
KUNIT_DEFINE_ACTION_WRAPPER(close_trace, revere_trace_close, struct revere_trace *);

/* The PF monitors it, so that one trace has the order of both senders' turns. */
static struct revere_session *open_contender(struct kunit *test, unsigned int index)
{
	struct revere_session_args args = { .message_size = 64, .slots = REVERE_CREDIT_ROUND };
	struct revere_function *pf = fixture_function(test, REVERE_PF);
	const struct contest *contest = test->param_value;
	u16 vf = contest->within_a_vf ? 1 : 1 + index;
	struct revere_qos qos = contest->qos[index];
	struct revere_session *session;

	KUNIT_ASSERT_EQ(test, revere_policy_set_monitor(pf, &pf->broker->tenants[vf], true), 0);
	session = try_session(test, vf, &args);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, session);
	if (contest->within_a_vf) {
		KUNIT_ASSERT_EQ(test, revere_session_set_qos(session, qos), 0);
	} else {
		KUNIT_ASSERT_EQ(test, set(test, vf, REVERE_SET_PRIORITY, qos.priority), 0);
		KUNIT_ASSERT_EQ(test, set(test, vf, REVERE_SET_CREDITS, qos.credits), 0);
	}
	return session;
}

static u32 turns_in_first_round(const struct revere_trace *trace, u32 asn)
{
	u32 turns = 0, all = 0;

	for (u64 position = 0; position < trace->ring.head && all < REVERE_CREDIT_ROUND;) {
		const struct revere_record *record = revere_stream_at(&trace->ring, position);

		if (record->type == REVERE_RECORD_MESSAGE) {
			turns += record->asn == asn;
			all++;
		}
		position += record->size;
	}
	return turns;
}

static void settings_share_out_the_link(struct kunit *test)
{
	struct revere_function *pf = fixture_function(test, REVERE_PF);
	struct revere_session *first = open_contender(test, 0);
	struct revere_session *second = open_contender(test, 1);
	const struct contest *contest = test->param_value;
	struct revere_trace_args args = {};
	struct revere_trace *trace = revere_trace_open(pf, &args);
	u32 turns;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, trace);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, close_trace, trace), 0);

	/* The device pauses until it has seen both doorbells, so neither has a head start. */
	scoped_guard(mutex, &pf->lock) {
		revere_write(pf, REVERE_CR, pf->control & ~REVERE_CR_AMU_EN);
		send_messages(first, REVERE_CREDIT_ROUND);
		send_messages(second, REVERE_CREDIT_ROUND);
		revere_read(first->fn, REVERE_AMI_SW_PAGE(first->ami) + REVERE_TX_DIGEST);
		revere_write(pf, REVERE_CR, pf->control);
	}
	receive_replies(test, first, REVERE_CREDIT_ROUND);
	receive_replies(test, second, REVERE_CREDIT_ROUND);
	KUNIT_ASSERT_EQ(test, revere_trace_stop(trace), 0);

	turns = turns_in_first_round(trace, first->args.asn[0]);
	KUNIT_EXPECT_GE(test, turns, contest->least);
	KUNIT_EXPECT_LE(test, turns, contest->most);
}

static void vf_cannot_tune_what_is_not_its_own(struct kunit *test)
{
	struct revere_session *others = open_inverter(test, 2), *own = open_inverter(test, 1);
	union revere_msg foreign = revere_tune_command(others->args.asn[0], 1, 0, 0);
	union revere_msg handed_over = revere_tune_command(own->args.asn[0], 1, 0, 2);

	guard(mutex)(&own->fn->lock);
	KUNIT_EXPECT_EQ(test, revere_execute(own->fn, &foreign), 0);
	KUNIT_EXPECT_EQ(test, (u16)foreign.header.status, REVERE_NO_SUCH_ASN);
	KUNIT_EXPECT_EQ(test, revere_execute(own->fn, &handed_over), 0);
	KUNIT_EXPECT_EQ(test, (u16)handed_over.header.status, REVERE_TRAP_DENIED);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(settings_reach_the_device_and_outlast_a_reset),
	KUNIT_CASE(settings_have_limits),
	KUNIT_CASE(rate_limit_slows_a_vf),
	KUNIT_CASE(sessions_stay_under_the_ceilings),
	KUNIT_CASE(listener_is_refused_before_its_caller),
	KUNIT_CASE_PARAM(settings_share_out_the_link, contests_gen_params),
	KUNIT_CASE(vf_cannot_tune_what_is_not_its_own),
	{}
};

static struct kunit_suite qos_suite = {
	.name = "revere_qos",
	.init = fixture_init,
	.test_cases = cases,
};

kunit_test_suite(qos_suite);
