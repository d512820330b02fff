// SPDX-License-Identifier: GPL-2.0
/* The PF sets the quality of service, and a VF can only read its own. */

#include "revere/command.h"
#include "revere/policy.h"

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
	KUNIT_CASE(vf_cannot_tune_what_is_not_its_own),
	{}
};

static struct kunit_suite qos_suite = {
	.name = "revere_qos",
	.init = fixture_init,
	.test_cases = cases,
};

kunit_test_suite(qos_suite);
