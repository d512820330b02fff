// SPDX-License-Identifier: GPL-2.0
/* The counters of sessions, as perf and a listing see them. */

#include <linux/perf_event.h>

#include "revere/command.h"
#include "revere/hop.h"
#include "revere/pmu.h"
#include "revere/policy.h"

#include "fixture.h"

KUNIT_DEFINE_ACTION_WRAPPER(release_event, perf_event_release_kernel, struct perf_event *);

static struct perf_event *try_event(struct kunit *test, struct revere_function *fn,
				    enum revere_prof_event id)
{
	struct perf_event_attr attr = {
		.type = revere_pmu_type(fn),
		.size = sizeof(attr),
		.config = id,
	};
	struct perf_event *event = perf_event_create_kernel_counter(&attr, 0, NULL, NULL, NULL);

	if (!IS_ERR(event))
		KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release_event, event), 0);
	return event;
}

static struct perf_event *open_event(struct kunit *test, struct revere_function *fn,
				     enum revere_prof_event id)
{
	struct perf_event *event = try_event(test, fn, id);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, event);
	return event;
}

static u64 count_of(struct perf_event *event)
{
	u64 enabled, running;

	return perf_event_read_value(event, &enabled, &running);
}

/* The device starts from the table when its settings are next applied. */
static void preset_messages(struct kunit *test, struct revere_session *session, u64 value,
			    bool report)
{
	union revere_msg off = revere_command(REVERE_F_AMS_PROF_CONFIGURE);
	struct revere_function *fn = session->fn;

	off.prof_configure.target.ami = session->args.asn[0];
	off.prof_configure.target.socket = REVERE_MONITORED_BY_ASN;
	scoped_guard(mutex, &fn->lock) {
		struct revere_hop *hop = xa_load(&fn->hops, session->args.asn[0]);

		KUNIT_EXPECT_EQ(test, revere_execute(fn, &off), 0);
		((u64 *)hop->table.cpu)[REVERE_PROF_MESSAGES] = value;
	}
	KUNIT_ASSERT_EQ(test, revere_hops_report_overflow(fn, report), 0);
}

static void counts_are_exact_across_a_wrap(struct kunit *test)
{
	for (u16 report = 0; report <= 1; report++) {
		struct revere_session *session = open_inverter(test, report);
		struct revere_function *fn = session->fn;
		struct revere_session_info info = {};
		struct perf_event *event;

		preset_messages(test, session, -4, report);
		event = open_event(test, fn, REVERE_PROF_MESSAGES);
		round_trip(test, session, 10);
		KUNIT_EXPECT_EQ(test, revere_session_next(fn, &info), 0);
		KUNIT_EXPECT_EQ(test, info.hops[0].messages, 6);

		/* Opening a session handles the exceptions so far. */
		close_session(test, session);
		round_trip(test, open_inverter(test, report), 1);
		KUNIT_EXPECT_EQ(test, count_of(event), 2 * 11);
		KUNIT_EXPECT_EQ(test, fn->stats[REVERE_STAT_COUNTER_OVERFLOWS], report);
		KUNIT_EXPECT_EQ(test, fn->stats[REVERE_STAT_UNEXPECTED_EXCEPTIONS], 0);
	}
}

static void vendor_counter_counts_only_its_function(struct kunit *test)
{
	struct perf_event *event = open_event(test, fixture_function(test, 1),
					      REVERE_PROF_LINK_CYCLES);

	round_trip(test, open_inverter(test, 2), 4);
	KUNIT_EXPECT_EQ(test, count_of(event), 0);
	/* Each message holds the link for 4 ns, and 4 more for its bytes. */
	round_trip(test, open_inverter(test, 1), 5);
	KUNIT_EXPECT_EQ(test, count_of(event), 2 * 5 * 8);
}

static void listing_flushes_a_stall_that_goes_on(struct kunit *test)
{
	struct revere_session_args args = { .message_size = 64, .slots = 1 };
	struct revere_session *session = try_session(test, REVERE_PF, &args);
	struct revere_session_info first = {}, second = {};

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, session);
	revere_pmu_keep_counting(session->fn, true);
	send_messages(session, 1);
	WAIT_UNTIL(test, READ_ONCE(*doorbell(session, session->args.tx.read_index)));
	send_messages(session, 1);
	revere_read(session->fn, REVERE_AMI_SW_PAGE(session->ami) + REVERE_TX_DIGEST);

	KUNIT_EXPECT_EQ(test, revere_session_next(session->fn, &first), 0);
	fsleep(1000);
	KUNIT_EXPECT_EQ(test, revere_session_next(session->fn, &second), 0);
	revere_pmu_keep_counting(session->fn, false);

	KUNIT_EXPECT_EQ(test, second.hops[0].bytes, 64);
	KUNIT_EXPECT_GE(test, second.hops[0].stalled_cycles - first.hops[0].stalled_cycles,
			NSEC_PER_MSEC);
	KUNIT_EXPECT_EQ(test, revere_session_next(session->fn, &second), -ESRCH);
}

static void set_monitor(struct kunit *test, u16 function, bool by_pf)
{
	struct revere_function *pf = fixture_function(test, REVERE_PF);
	struct revere_tenant *tenant = &pf->broker->tenants[function];

	KUNIT_ASSERT_EQ(test, revere_policy_set_monitor(pf, tenant, by_pf), 0);
}

static void vf_that_the_pf_monitors_refuses_events(struct kunit *test)
{
	struct revere_function *vf = fixture_function(test, 1);
	struct perf_event *event;

	set_monitor(test, 1, true);
	KUNIT_EXPECT_EQ(test, PTR_ERR(try_event(test, vf, REVERE_PROF_MESSAGES)), -ENXIO);
	open_event(test, fixture_function(test, 2), REVERE_PROF_MESSAGES);

	set_monitor(test, 1, false);
	event = open_event(test, vf, REVERE_PROF_MESSAGES);
	round_trip(test, open_inverter(test, 1), 3);
	KUNIT_EXPECT_EQ(test, count_of(event), 2 * 3);
}

static void vf_is_not_told_how_the_pf_monitors(struct kunit *test)
{
	union revere_msg msg = revere_command(REVERE_PF_ASN_DESTROY);
	struct revere_session *session;

	set_monitor(test, 1, true);
	session = open_inverter(test, 1);
	msg.asn_id.asn = session->args.asn[0];

	guard(mutex)(&session->fn->lock);
	KUNIT_EXPECT_EQ(test, revere_execute(session->fn, &msg), 0);
	KUNIT_EXPECT_EQ(test, (u16)msg.header.status, REVERE_OK);
	KUNIT_EXPECT_EQ(test, msg.asn_destroy_resp.prof_table | msg.asn_destroy_resp.prof_mask |
			msg.asn_destroy_resp.prof_ctl | msg.asn_destroy_resp.trace_ctl, 0);
}

static void first_peers_are_flushed_in_time(struct kunit *test)
{
	struct revere_function *pf = fixture_function(test, REVERE_PF);
	struct revere_session_args args = inverter_args();
	struct revere_session *listener;

	open_event(test, pf, REVERE_PROF_STALLED_CYCLES);
	args.flags = REVERE_SESSION_LISTEN;
	listener = try_session(test, REVERE_PF, &args);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, listener);
	flush_delayed_work(&pf->service);

	args.flags = REVERE_SESSION_CONNECT;
	args.key = listener->args.key;
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, try_session(test, REVERE_PF, &args));
	/* This waits for a round that is due, and leaves a timer alone. */
	flush_work(&pf->service.work);
	KUNIT_EXPECT_LT(test, (long)(READ_ONCE(pf->service.timer.expires) - jiffies), HZ / 4);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(counts_are_exact_across_a_wrap),
	KUNIT_CASE(vendor_counter_counts_only_its_function),
	KUNIT_CASE(listing_flushes_a_stall_that_goes_on),
	KUNIT_CASE(vf_that_the_pf_monitors_refuses_events),
	KUNIT_CASE(vf_is_not_told_how_the_pf_monitors),
	KUNIT_CASE(first_peers_are_flushed_in_time),
	{}
};

static struct kunit_suite profiling_suite = {
	.name = "revere_profiling",
	.init = fixture_init,
	.test_cases = cases,
};

kunit_test_suite(profiling_suite);
