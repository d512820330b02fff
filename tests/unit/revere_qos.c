// SPDX-License-Identifier: GPL-2.0
/* How the Revere model shares its link. */

#include "support/revere_rig.h"

#define HOP_NS		8
#define BACKLOG		4096
#define GRANTS		(8 * REVERE_CREDIT_ROUND)
#define AGED		(GRANTS / REVERE_AGING_PERIOD)

static void open_backlog(struct rig_session *session, u16 function, u8 prio)
{
	*session = (struct rig_session){
		.function = function, .aha = RIG_LOOPBACK, .log2_size = 12, .prio = prio,
	};
	if (function != PF && !rig_read(function, REVERE_CR))
		rig_start(function);
	rig_open(session);
}

/* Each has more to send than the link can carry. Checks their shares of GRANTS messages. */
static void expect_shares(struct rig_session *sessions, u32 count, const u32 *shares)
{
	for (u32 i = 0; i < count; i++)
		rig_send(&sessions[i], BACKLOG);
	rig_wait(GRANTS * HOP_NS - 1);
	for (u32 i = 0; i < count; i++)
		assert_in_range(rig_receive(&sessions[i]), shares[i] - 2, shares[i] + 2);
	assert_int_equal(rig_read(PF, REVERE_LINK_BUSY), GRANTS * HOP_NS);
}

static void equals_take_turns_at_both_levels(void **state)
{
	struct rig_session sessions[3];

	/* A function gains nothing from more sessions, or from their priority. */
	open_backlog(&sessions[0], 1, 0);
	open_backlog(&sessions[1], 2, 15);
	open_backlog(&sessions[2], 2, 15);
	expect_shares(sessions, 3, (u32[]){ GRANTS / 2, GRANTS / 4, GRANTS / 4 });
}

static void session_priority_wins_but_starves_none(void **state)
{
	struct rig_session sessions[3];

	open_backlog(&sessions[0], PF, 0);
	open_backlog(&sessions[1], PF, 7);
	open_backlog(&sessions[2], PF, 8);
	expect_shares(sessions, 3, (u32[]){ AGED / 2, AGED / 2, GRANTS - AGED });
}

static void function_priority_wins_but_starves_none(void **state)
{
	struct rig_session sessions[2];

	open_backlog(&sessions[0], 1, 15);
	open_backlog(&sessions[1], 2, 0);
	rig_write(PF, REVERE_POLICY(2), FIELD_PREP(REVERE_POLICY_PRIO, 1));
	expect_shares(sessions, 2, (u32[]){ AGED, GRANTS - AGED });
}

/* The first two have 40 and 70 credits, and the third the highest priority. */
static void expect_reserved_shares(struct rig_session *sessions)
{
	const u32 rounds = GRANTS / REVERE_CREDIT_ROUND;

	for (u32 i = 0; i < 3; i++)
		rig_send(&sessions[i], BACKLOG);
	rig_wait(GRANTS * HOP_NS - 1);
	assert_in_range(rig_receive(&sessions[0]), 40 * rounds, 40 * rounds + AGED);
	assert_in_range(rig_receive(&sessions[1]), 70 * rounds, 70 * rounds + AGED);
}

static void reserved_credits_of_sessions(void **state)
{
	struct rig_session sessions[3];

	for (u32 i = 0; i < 3; i++)
		open_backlog(&sessions[i], PF, 0);
	DO(PF, REVERE_PF_ASN_TUNE, sessions[0].asn, 40 << 8);
	DO(PF, REVERE_PF_ASN_TUNE, sessions[1].asn, 70 << 8);
	DO(PF, REVERE_PF_ASN_TUNE, sessions[2].asn, 15);
	expect_reserved_shares(sessions);
}

static void reserved_credits_of_functions(void **state)
{
	struct rig_session sessions[3];

	for (u32 i = 0; i < 3; i++)
		open_backlog(&sessions[i], 1 + i, 0);
	rig_write(PF, REVERE_POLICY(1), FIELD_PREP(REVERE_POLICY_CREDITS, 40));
	rig_write(PF, REVERE_POLICY(2), FIELD_PREP(REVERE_POLICY_CREDITS, 70));
	rig_write(PF, REVERE_POLICY(3), FIELD_PREP(REVERE_POLICY_PRIO, 15));
	expect_reserved_shares(sessions);
}

static void rate_limit(void **state)
{
	struct rig_session limited, other;

	open_backlog(&limited, 1, 0);
	open_backlog(&other, 2, 0);
	rig_write(PF, REVERE_RATE_LIMIT(1), 64);
	assert_int_equal(rig_read(PF, REVERE_RATE_LIMIT(1)), 64);
	rig_send(&limited, BACKLOG);
	rig_send(&other, BACKLOG);
	rig_wait(1000000);
	assert_in_range(rig_receive(&limited), 1000, 1002);
	assert_int_equal(rig_receive(&other), BACKLOG);

	rig_write(PF, REVERE_RATE_LIMIT(1), 0);
	rig_wait(BACKLOG * HOP_NS);
	rig_receive(&limited);
	assert_int_equal(limited.received, BACKLOG);
}

/* A rate near the link's own must not be lost to rounding. */
static void high_rate_limit(void **state)
{
	struct rig_session limited;

	open_backlog(&limited, 1, 0);
	rig_write(PF, REVERE_RATE_LIMIT(1), 7000);
	rig_send(&limited, BACKLOG);
	rig_wait(32000);
	/* It may have saved up for a microsecond. */
	assert_in_range(rig_receive(&limited), 3500, 3500 + 112);
}

static u64 round_trip_ns(struct rig_session *session)
{
	u64 start = rig.now;

	rig_send(session, 1);
	while (!rig_receive(session))
		rig_wait(4);
	return rig.now - start;
}

static void priority_cuts_latency_under_load(void **state)
{
	struct rig_session bulk[32], plain = {}, urgent = { .prio = 15 };
	u64 worst = 0;

	rig_open(&plain);
	rig_open(&urgent);
	for (u32 i = 0; i < ARRAY_SIZE(bulk); i++) {
		bulk[i] = (struct rig_session){ .log2_length = 8, .log2_size = 5 };
		rig_open(&bulk[i]);
		rig_send(&bulk[i], 32);
	}
	for (u32 i = 0; i < 100; i++) {
		u64 ns = round_trip_ns(&urgent);

		worst = ns > worst ? ns : worst;
	}
	assert_true(worst * 10 < round_trip_ns(&plain));
}

static void each_dma_carries_its_functions_mpam_labels(void **state)
{
	for (u16 vf = 1; vf <= 2; vf++) {
		struct rig_session session = { .function = vf };

		rig_write(PF, REVERE_POLICY(vf), (10 + vf) << 16 | (0xff00 + vf));
		rig_start(vf);
		rig_open(&session);
		rig_exchange(&session, 1);
		assert_int_equal(rig.requesters[vf].partid, 0xff00 + vf);
		assert_int_equal(rig.requesters[vf].pmg, 10 + vf);
	}
	assert_int_equal(rig.requesters[PF].partid, 0);
}

static void many_sessions_on_all_functions(void **state)
{
	static struct rig_session sessions[300];

	for (u32 i = 0; i < ARRAY_SIZE(sessions); i++) {
		sessions[i].function = i < REVERE_MODEL_FUNCTIONS ? i : PF;
		sessions[i].log2_size = 4;
		sessions[i].prio = i % 16;
		if (sessions[i].function != PF)
			rig_start(sessions[i].function);
		rig_open(&sessions[i]);
	}
	for (u32 i = 0; i < ARRAY_SIZE(sessions); i++)
		rig_send(&sessions[i], 16);
	rig_wait(RIG_LONG_NS);
	for (u32 i = 0; i < ARRAY_SIZE(sessions); i++)
		assert_int_equal(rig_receive(&sessions[i]), 16);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(equals_take_turns_at_both_levels),
		RIG_TEST(session_priority_wins_but_starves_none),
		RIG_TEST(function_priority_wins_but_starves_none),
		RIG_TEST(reserved_credits_of_sessions),
		RIG_TEST(reserved_credits_of_functions),
		RIG_TEST(rate_limit),
		RIG_TEST(high_rate_limit),
		RIG_TEST(priority_cuts_latency_under_load),
		RIG_TEST(each_dma_carries_its_functions_mpam_labels),
		RIG_TEST(many_sessions_on_all_functions),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
