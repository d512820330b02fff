// SPDX-License-Identifier: GPL-2.0
/* Sessions on a healthy device. */

#include <linux/cred.h>

#include "revere/command.h"
#include "revere/irq.h"
#include "revere/policy.h"

#include "fixture.h"

static void functions_describe_themselves(struct kunit *test)
{
	for (unsigned int number = 0; number <= FIXTURE_VFS; number++) {
		struct revere_function *fn = fixture_function(test, number);

		KUNIT_EXPECT_EQ(test, fn->info.function, number);
		KUNIT_EXPECT_TRUE(test, fn->info.flags & REVERE_INFO_SIMULATED);
		KUNIT_ASSERT_EQ(test, fn->info.accelerators, 4);
		KUNIT_EXPECT_STREQ(test, fn->accelerators[REVERE_AHA_INVERTER].name, "inverter");
		KUNIT_EXPECT_EQ(test, fn->accelerators[REVERE_AHA_INVERTER].flags, 0);
		KUNIT_EXPECT_STREQ(test, fn->accelerators[REVERE_AHA_DMA].name, "dma");
		KUNIT_EXPECT_EQ(test, fn->accelerators[REVERE_AHA_DMA].flags,
				REVERE_ACCELERATOR_PRIVILEGED);
	}
}

static void unknown_device_needs_opt_in(struct kunit *test)
{
	struct revere_sim_config config = { .iidr = 0x043b0001 };
	struct revere_sim *sim;

	KUNIT_EXPECT_EQ(test, PTR_ERR(revere_sim_create(&config)), -ENODEV);

	revere_allow_unknown = true;
	sim = revere_sim_create(&config);
	revere_allow_unknown = false;
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, sim);
	KUNIT_EXPECT_EQ(test, revere_sim_function(sim, REVERE_PF)->info.iidr, config.iidr);
	revere_sim_destroy(sim);
}

static void chains_carry_messages(struct kunit *test)
{
	static const struct revere_session_args shapes[] = {
		{ .message_size = 64, .slots = 1 },
		{ .message_size = 4096, .slots = 4, .chain_length = 1 },
		{ .message_size = 128, .slots = 8, .chain_length = 2 },
		{ .message_size = 2048, .slots = 2, .chain_length = 3,
		  .chain = { REVERE_AHA_ECHO, REVERE_AHA_INVERTER, REVERE_AHA_DELAY } },
		{ .message_size = 64, .slots = 16, .chain_length = REVERE_MAX_CHAIN },
	};

	for (u16 function = 0; function <= 1; function++) {
		for (int i = 0; i < ARRAY_SIZE(shapes); i++) {
			struct revere_session *session = try_session(test, function, &shapes[i]);

			KUNIT_ASSERT_NOT_ERR_OR_NULL(test, session);
			round_trip(test, session, 2 * shapes[i].slots + 1);
			close_session(test, session);
		}
		fixture_expect_nothing_granted(test, function);
	}
}

static void bad_arguments_are_refused(struct kunit *test)
{
	static const struct {
		int error;
		struct revere_session_args args;
	} cases[] = {
		{ -EINVAL, { .message_size = 64, .slots = 1, .flags = 1U << 31 } },
		{ -EINVAL, { .message_size = 64, .slots = 1, .reserved[4] = 1 } },
		{ -EMSGSIZE, { .message_size = 0, .slots = 1 } },
		{ -EMSGSIZE, { .message_size = 32, .slots = 1 } },
		{ -EMSGSIZE, { .message_size = 96, .slots = 1 } },
		{ -EMSGSIZE, { .message_size = 8192, .slots = 1 } },
		{ -ERANGE, { .message_size = 64, .slots = 0 } },
		{ -ERANGE, { .message_size = 64, .slots = 3 } },
		{ -ERANGE, { .message_size = 4096, .slots = 2048 } },
		{ -ERANGE, { .message_size = 4096, .slots = 1U << 31 } },
		{ -ERANGE, { REVERE_SESSION_OVERWRITE, .message_size = 64, .slots = 1 } },
		{ -EINVAL, { REVERE_SESSION_LISTEN | REVERE_SESSION_CONNECT, 64, 1 } },
		{ -EINVAL, { .message_size = 64, .slots = 1, .key = 1 } },
		{ -ECONNREFUSED, { REVERE_SESSION_CONNECT, .message_size = 64, .slots = 1 } },
		{ -EXDEV, { REVERE_SESSION_EXCLUSIVE, .message_size = 64, .slots = 1 } },
		{ -EDOM, { .message_size = 64, .slots = 4, .rx_threshold = 3 } },
		{ -EDOM, { .message_size = 64, .slots = 4, .tx_threshold = 8 } },
		{ -EDOM, { .message_size = 64, .slots = 1, .qos.priority = 16 } },
		{ -EDOM, { .message_size = 64, .slots = 1, .qos.credits = 256 } },
		{ -E2BIG, { .message_size = 64, .slots = 1, .chain_length = 5 } },
		{ -ENXIO, { .message_size = 64, .slots = 1, .chain_length = 2, .chain[1] = 4 } },
	};

	for (int i = 0; i < ARRAY_SIZE(cases); i++)
		KUNIT_EXPECT_EQ_MSG(test, PTR_ERR(try_session(test, REVERE_PF, &cases[i].args)),
				    cases[i].error, "case %d", i);
}

static void dma_agent_needs_rawio(struct kunit *test)
{
	struct revere_session_args args = inverter_args();
	struct cred *weak = prepare_creds();
	struct revere_session *refused, *allowed;
	const struct cred *original;

	KUNIT_ASSERT_NOT_NULL(test, weak);
	cap_lower(weak->cap_effective, CAP_SYS_RAWIO);
	args.chain[args.chain_length++] = REVERE_AHA_DMA;

	original = override_creds(weak);
	refused = revere_session_open(fixture_function(test, REVERE_PF), &args);
	revert_creds(original);
	put_cred(weak);
	allowed = try_session(test, REVERE_PF, &args);

	KUNIT_EXPECT_EQ(test, PTR_ERR(refused), -EPERM);
	KUNIT_EXPECT_NOT_ERR_OR_NULL(test, allowed);
}

static void exhausted_accelerator_recovers(struct kunit *test)
{
	struct revere_function *pf = fixture_function(test, REVERE_PF);
	u64 amis = FIELD_GET(REVERE_AHA_IIDR_AMIS, pf->accelerators[REVERE_AHA_ECHO].iidr);
	struct revere_session_args args = {
		.message_size = 64,
		.slots = 1,
		.chain_length = REVERE_MAX_CHAIN,
		.chain = { [0 ... REVERE_MAX_CHAIN - 1] = REVERE_AHA_ECHO },
	};
	struct revere_session *session = NULL;

	for (u64 used = 0; used < amis; used += REVERE_MAX_CHAIN) {
		session = try_session(test, REVERE_PF, &args);
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, session);
	}
	KUNIT_EXPECT_EQ(test, PTR_ERR(try_session(test, REVERE_PF, &args)), -ENOSPC);

	close_session(test, session);
	session = try_session(test, REVERE_PF, &args);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, session);
	round_trip(test, session, 1);
}

static void closing_drops_messages_on_their_way(struct kunit *test)
{
	struct revere_session *session = open_inverter(test, REVERE_PF);

	send_messages(session, FIXTURE_SLOTS);
	WAIT_UNTIL(test, READ_ONCE(*doorbell(session, session->args.tx.read_index)) ==
			 FIXTURE_SLOTS);
	send_messages(session, FIXTURE_SLOTS);
	close_session(test, session);

	/* The same AMIs again, with nothing left in them. */
	round_trip(test, open_inverter(test, REVERE_PF), 3);
}

static void reply_wakes_a_waiter(struct kunit *test)
{
	struct revere_session *session = open_inverter(test, 1);
	DEFINE_WAIT_FUNC(waiter, woken_wake_function);
	long left;

	KUNIT_ASSERT_EQ(test, revere_irq_poll(session, EPOLLIN), 0);
	add_wait_queue(&session->wait, &waiter);
	send_messages(session, 1);
	left = wait_woken(&waiter, TASK_IDLE, usecs_to_jiffies(FIXTURE_PATIENCE_US));
	remove_wait_queue(&session->wait, &waiter);

	KUNIT_EXPECT_GT(test, left, 0);
	KUNIT_EXPECT_EQ(test, revere_irq_poll(session, EPOLLIN), EPOLLIN | EPOLLRDNORM);
	receive_replies(test, session, 1);
	KUNIT_EXPECT_EQ(test, revere_irq_poll(session, EPOLLIN), 0);

	/* With nobody waiting, the next interrupt is the last. */
	round_trip(test, session, 1);
	WAIT_UNTIL(test, !READ_ONCE(session->armed));
}

static u64 received(struct revere_session *session)
{
	return READ_ONCE(*doorbell(session, session->args.rx.write_index));
}

static void peers_outlive_each_other(struct kunit *test)
{
	struct revere_session_args args = inverter_args();
	struct revere_session *listener, *caller;

	args.flags = REVERE_SESSION_LISTEN;
	listener = try_session(test, 1, &args);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, listener);
	send_messages(listener, 3);

	/* A caller that fails half-way leaves the listener as it was. */
	args.flags = REVERE_SESSION_CONNECT;
	args.key = listener->args.key;
	fixture_function(test, REVERE_PF)->broker->tenants[1].quota[REVERE_QUOTA_ASNS] = 3;
	KUNIT_EXPECT_EQ(test, PTR_ERR(try_session(test, 1, &args)), -EDQUOT);
	fixture_function(test, REVERE_PF)->broker->tenants[1].quota[REVERE_QUOTA_ASNS] = 4;
	caller = try_session(test, 1, &args);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, caller);
	KUNIT_EXPECT_EQ(test, PTR_ERR(try_session(test, 1, &args)), -ECONNREFUSED);

	send_messages(caller, 5);
	WAIT_UNTIL(test, received(caller) == 3 && received(listener) == 5);
	close_session(test, listener);
	KUNIT_EXPECT_EQ(test, revere_irq_poll(caller, EPOLLIN | EPOLLOUT),
			EPOLLIN | EPOLLRDNORM | EPOLLHUP);
	close_session(test, caller);
	fixture_expect_nothing_granted(test, 1);
}

static void exclusive_session_ends_in_a_reset(struct kunit *test)
{
	union revere_msg forged = revere_command(REVERE_PF_AMI_SW_MAP);
	struct revere_session *session = open_inverter(test, 1);
	struct revere_session_args args = inverter_args();
	struct revere_trace_args trace = {};

	args.flags = REVERE_SESSION_EXCLUSIVE;
	KUNIT_EXPECT_EQ(test, PTR_ERR(try_session(test, 1, &args)), -EUSERS);
	close_session(test, session);
	session = try_session(test, 1, &args);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, session);
	round_trip(test, session, 2);

	args.flags = 0;
	KUNIT_EXPECT_EQ(test, PTR_ERR(try_session(test, 1, &args)), -EUSERS);
	revere_policy_allow_trace(fixture_function(test, REVERE_PF),
				  &fixture_function(test, REVERE_PF)->broker->tenants[1], true);
	KUNIT_EXPECT_EQ(test, PTR_ERR(revere_trace_open(session->fn, &trace)), -EUSERS);

	/* What a DMA agent could have put in the command ring. */
	forged.sw_map.flags = REVERE_MAP_ANY_PHY;
	forged.sw_map.ami = 9;
	scoped_guard(mutex, &session->fn->lock)
		KUNIT_EXPECT_EQ(test, revere_execute(session->fn, &forged), 0);
	KUNIT_EXPECT_EQ(test, (u16)forged.header.status, REVERE_OK);
	close_session(test, session);
	fixture_expect_nothing_granted(test, 1);
	round_trip(test, open_inverter(test, 1), 2);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(functions_describe_themselves),
	KUNIT_CASE(unknown_device_needs_opt_in),
	KUNIT_CASE(chains_carry_messages),
	KUNIT_CASE(bad_arguments_are_refused),
	KUNIT_CASE(dma_agent_needs_rawio),
	KUNIT_CASE(exhausted_accelerator_recovers),
	KUNIT_CASE(closing_drops_messages_on_their_way),
	KUNIT_CASE(reply_wakes_a_waiter),
	KUNIT_CASE(peers_outlive_each_other),
	KUNIT_CASE(exclusive_session_ends_in_a_reset),
	{}
};

static struct kunit_suite sessions_suite = {
	.name = "revere_sessions",
	.init = fixture_init,
	.test_cases = cases,
};

kunit_test_suite(sessions_suite);
