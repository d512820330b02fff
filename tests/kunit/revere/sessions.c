// SPDX-License-Identifier: GPL-2.0
/* Sessions on a healthy device. */

#include <linux/cred.h>

#include "revere/irq.h"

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

static struct kunit_case cases[] = {
	KUNIT_CASE(functions_describe_themselves),
	KUNIT_CASE(unknown_device_needs_opt_in),
	KUNIT_CASE(chains_carry_messages),
	KUNIT_CASE(bad_arguments_are_refused),
	KUNIT_CASE(dma_agent_needs_rawio),
	KUNIT_CASE(exhausted_accelerator_recovers),
	KUNIT_CASE(closing_drops_messages_on_their_way),
	KUNIT_CASE(reply_wakes_a_waiter),
	{}
};

static struct kunit_suite sessions_suite = {
	.name = "revere_sessions",
	.init = fixture_init,
	.test_cases = cases,
};

kunit_test_suite(sessions_suite);
