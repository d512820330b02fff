// SPDX-License-Identifier: GPL-2.0
/* What the PF lets a VF have. */

#include <linux/prandom.h>

#include "revere/broker.h"
#include "revere/command.h"

#include "fixture.h"

#define RANDOM_COMMANDS	64

/* Sends a command from VF 1, as any driver of it could, and returns the status. */
static u16 ask(struct kunit *test, union revere_msg *msg)
{
	struct revere_function *vf = fixture_function(test, 1);
	int ret;

	scoped_guard(mutex, &vf->lock)
		ret = revere_execute(vf, msg);
	KUNIT_ASSERT_EQ(test, ret, 0);
	return msg->header.status;
}

static union revere_msg loopback_asn(u32 id, u16 phy_ami)
{
	union revere_msg msg = revere_command(REVERE_PF_ASN_CREATE);

	msg.asn_create.asn = id;
	msg.asn_create.route.src.ami = phy_ami;
	msg.asn_create.route.dst.ami = phy_ami;
	msg.asn_create.format = FIELD_PREP(REVERE_ASN_LOG2_MSG_LENGTH, 3);
	return msg;
}

static void each_quota_holds(struct kunit *test)
{
	static const u32 two_sessions[] = {
		[REVERE_QUOTA_SW_AMIS] = 2,
		[REVERE_QUOTA_ASNS] = 5,
		[REVERE_QUOTA_HW_AMIS + REVERE_AHA_INVERTER] = 2,
	};
	u32 *quota = fixture_function(test, REVERE_PF)->broker->tenants[1].quota;
	struct revere_session_args args = inverter_args();

	for (int i = 0; i < ARRAY_SIZE(two_sessions); i++) {
		struct revere_session *first, *second;
		u32 original = quota[i];

		quota[i] = two_sessions[i];
		first = open_inverter(test, 1);
		second = open_inverter(test, 1);
		KUNIT_EXPECT_EQ(test, PTR_ERR(try_session(test, 1, &args)), -EDQUOT);
		round_trip(test, second, 2);
		round_trip(test, open_inverter(test, 2), 2);

		close_session(test, first);
		close_session(test, second);
		fixture_expect_nothing_granted(test, 1);
		quota[i] = original;
	}
}

static void vf_cannot_name_what_others_hold(struct kunit *test)
{
	struct revere_session *session = open_inverter(test, REVERE_PF);
	union revere_msg msg = revere_command(REVERE_PF_ASN_DESTROY);

	msg.asn_id.asn = session->args.asn[0];
	KUNIT_EXPECT_EQ(test, ask(test, &msg), REVERE_NO_SUCH_ASN);
	msg = revere_id_command(REVERE_PF_AMI_SW_UNMAP, session->stops[0].phy.ami);
	KUNIT_EXPECT_EQ(test, ask(test, &msg), REVERE_TRAP_DENIED);
	msg = loopback_asn(REVERE_ASN_ID_ANY, session->stops[0].phy.ami);
	KUNIT_EXPECT_EQ(test, ask(test, &msg), REVERE_TRAP_DENIED);
	msg = revere_id_command(REVERE_PF_F_DISABLE, 2);
	KUNIT_EXPECT_EQ(test, ask(test, &msg), REVERE_TRAP_DENIED);
	msg = revere_command(REVERE_PF_AMI_SW_MAP);
	msg.sw_map.function = 2;
	KUNIT_EXPECT_EQ(test, ask(test, &msg), REVERE_BAD_FUNCTION);

	round_trip(test, session, 4);
}

/* As Arm's client does, while the PF's own session has those very ids. */
static void vf_may_choose_its_own_ids(struct kunit *test)
{
	struct revere_session *session = open_inverter(test, REVERE_PF);
	union revere_msg msg = revere_command(REVERE_PF_AMI_SW_MAP);
	u32 asn = session->args.asn[0];

	KUNIT_ASSERT_EQ(test, ask(test, &msg), REVERE_OK);
	KUNIT_EXPECT_EQ(test, msg.id.id, 0);
	msg = loopback_asn(asn, 0);
	KUNIT_ASSERT_EQ(test, ask(test, &msg), REVERE_OK);
	msg = loopback_asn(asn, 0);
	KUNIT_EXPECT_EQ(test, ask(test, &msg), REVERE_ASN_CREATE_ID_TAKEN);
	msg = revere_id_command(REVERE_PF_AMI_SW_UNMAP, 0);
	KUNIT_EXPECT_EQ(test, ask(test, &msg), REVERE_TRAP_DENIED);

	msg = revere_command(REVERE_PF_ASN_DESTROY);
	msg.asn_id.asn = asn;
	KUNIT_EXPECT_EQ(test, ask(test, &msg), REVERE_OK);
	KUNIT_EXPECT_EQ(test, msg.asn_destroy_resp.route.src.ami, 0);
	KUNIT_EXPECT_EQ(test, msg.asn_destroy_resp.route.control, 0);
	msg = revere_id_command(REVERE_PF_AMI_SW_UNMAP, 0);
	KUNIT_EXPECT_EQ(test, ask(test, &msg), REVERE_OK);

	fixture_expect_nothing_granted(test, 1);
	round_trip(test, session, 4);
}

/* Bits of a good command are flipped in turn: the lowest and highest of each byte. */
static void no_bad_bit_reaches_the_device(struct kunit *test)
{
	struct revere_session *session = open_inverter(test, REVERE_PF);
	union revere_msg msg = revere_command(REVERE_PF_AMI_SW_MAP);
	unsigned int accepted = 0;

	KUNIT_ASSERT_EQ(test, ask(test, &msg), REVERE_OK);
	for (unsigned int n = 2 * sizeof(msg.header); n < 2 * sizeof(msg.asn_create); n++) {
		u32 asn;

		msg = loopback_asn(0, 0);
		msg.bytes[n / 2] ^= n % 2 ? BIT(7) : BIT(0);
		if (ask(test, &msg))
			continue;
		accepted++;
		asn = msg.asn_id.asn;
		msg = revere_command(REVERE_PF_ASN_DESTROY);
		msg.asn_id.asn = asn;
		KUNIT_ASSERT_EQ(test, ask(test, &msg), REVERE_OK);
	}
	KUNIT_EXPECT_GT(test, accepted, 0);

	msg = loopback_asn(0, 0);
	msg.asn_create.route.sockets = FIELD_PREP(REVERE_ASN_DST_AMS, REVERE_MAX_AMS - 1);
	KUNIT_EXPECT_EQ(test, ask(test, &msg), REVERE_TRAP_DENIED);
	round_trip(test, session, 4);
}

static void nonsense_harms_nobody(struct kunit *test)
{
	static const u16 opcodes[] = {
		REVERE_PF_AMI_SW_MAP, REVERE_PF_AMI_HW_MAP, REVERE_PF_AMI_SW_UNMAP,
		REVERE_PF_AMI_HW_UNMAP, REVERE_PF_ASN_DESTROY, REVERE_PF_PROBE_AHA,
		REVERE_PF_F_TRAP_RESP, REVERE_FIRST_SOFTWARE_OPCODE,
	};
	struct revere_session *session = open_inverter(test, 2);
	unsigned int accepted = 0;
	struct rnd_state random;

	prandom_seed_state(&random, 1);
	for (int i = 0; i < RANDOM_COMMANDS; i++) {
		union revere_msg msg = revere_command(opcodes[i % ARRAY_SIZE(opcodes)]);

		/* Mostly zero, or nothing would pass the first check. */
		for (int n = 0; n < 2; n++)
			msg.bytes[4 + prandom_u32_state(&random) % 12] =
				BIT(prandom_u32_state(&random) % 8);
		accepted += !ask(test, &msg);
	}
	KUNIT_EXPECT_GT(test, accepted, 0);
	round_trip(test, session, 4);

	revere_write(fixture_function(test, 1), REVERE_RESET, REVERE_RESET_FUNCTION);
	fixture_expect_nothing_granted(test, 1);
	round_trip(test, open_inverter(test, 1), 4);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(each_quota_holds),
	KUNIT_CASE(vf_cannot_name_what_others_hold),
	KUNIT_CASE(vf_may_choose_its_own_ids),
	KUNIT_CASE(no_bad_bit_reaches_the_device),
	KUNIT_CASE(nonsense_harms_nobody),
	{}
};

static struct kunit_suite tenants_suite = {
	.name = "revere_tenants",
	.init = fixture_init,
	.test_cases = cases,
};

kunit_test_suite(tenants_suite);
