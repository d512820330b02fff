// SPDX-License-Identifier: GPL-2.0
/* Whatever one VF does, the sessions of the PF and of another VF go on. */

#include <linux/prandom.h>

#include "revere/broker.h"
#include "revere/command.h"

#include "faults_raw.h"

#define OTHER_VF	2
#define AMI_QUOTA	20
#define RANDOM_ROUNDS	48

/* Sessions from before the mischief, which a reset of their function would end. */
struct neighbours {
	struct revere_session *on_pf;
	struct revere_session *on_vf;
};

static struct neighbours move_in(struct kunit *test)
{
	return (struct neighbours){ open_inverter(test, REVERE_PF), open_inverter(test, OTHER_VF) };
}

static void expect_unharmed(struct kunit *test, const struct neighbours *neighbours)
{
	struct revere_session *session = open_inverter(test, OTHER_VF);

	round_trip(test, session, 2);
	close_session(test, session);
	round_trip(test, neighbours->on_pf, 2);
	round_trip(test, neighbours->on_vf, 2);
	KUNIT_EXPECT_EQ(test, READ_ONCE(neighbours->on_pf->error), 0);
	KUNIT_EXPECT_EQ(test, READ_ONCE(neighbours->on_vf->error), 0);
}

static u64 shadow(struct revere_session *session, u32 offset)
{
	return READ_ONCE(*(u64 *)(session->mapping.dma[REVERE_REGION_SHADOW].cpu + offset));
}

static void unread_replies_hold_up_nobody(struct kunit *test)
{
	struct neighbours neighbours = move_in(test);
	struct revere_session *stuck = open_inverter(test, RAW_VF);

	/* The first lot fills the RX ring, and the second the accelerator. */
	send_messages(stuck, FIXTURE_SLOTS);
	WAIT_UNTIL(test, shadow(stuck, stuck->args.rx.write_index) == FIXTURE_SLOTS);
	send_messages(stuck, FIXTURE_SLOTS);
	expect_unharmed(test, &neighbours);
	KUNIT_EXPECT_LT(test, shadow(stuck, stuck->args.tx.read_index), 2 * FIXTURE_SLOTS);

	receive_replies(test, stuck, FIXTURE_SLOTS);
	receive_replies(test, stuck, FIXTURE_SLOTS);
}

static void unread_responses_stop_only_their_vf(struct kunit *test)
{
	const u32 answered = REVERE_MGT_AMI + REVERE_RX_WRITE_INDEX(REVERE_AMS_RESPONSE);
	union revere_msg probe = revere_command(REVERE_PF_PROBE);
	struct neighbours neighbours = move_in(test);
	struct raw_vf *vf = raw_take_vf(test);

	for (int i = 0; i < RAW_SLOTS; i++)
		raw_send(vf, &probe);
	WAIT_UNTIL(test, raw_read(vf, answered) == RAW_SLOTS);
	raw_send(vf, &probe);
	WAIT_UNTIL(test, raw_read(vf, REVERE_SR) == REVERE_ERROR_RESPONSE_FULL);
	KUNIT_EXPECT_EQ(test, revere_sim_take_audit(fixture_sim(test)).violations, 1);

	expect_unharmed(test, &neighbours);
	raw_give_back(test, vf);
}

static void send_maps(struct raw_vf *vf)
{
	for (int i = 0; i < RAW_SLOTS; i++) {
		union revere_msg map = revere_command(REVERE_PF_AMI_SW_MAP);

		map.sw_map.flags = REVERE_MAP_ANY_PHY;
		map.sw_map.ami = vf->sent;
		raw_send(vf, &map);
	}
}

static void flood_of_commands_stops_at_the_quota(struct kunit *test)
{
	struct revere_function *pf = fixture_function(test, REVERE_PF);
	struct neighbours neighbours = move_in(test);
	struct raw_vf *vf = raw_take_vf(test);
	unsigned int granted = 0, refused = 0;

	pf->broker->tenants[RAW_VF].quota[REVERE_QUOTA_SW_AMIS] = AMI_QUOTA;
	for (int round = 0; round < 3; round++) {
		send_maps(vf);
		expect_unharmed(test, &neighbours);
		while (vf->received < vf->sent) {
			u16 status = raw_receive(test, vf).header.status;

			granted += status == REVERE_OK;
			refused += status == REVERE_TRAP_OVER_QUOTA;
		}
	}
	KUNIT_EXPECT_EQ(test, granted, AMI_QUOTA);
	KUNIT_EXPECT_EQ(test, refused, 3 * RAW_SLOTS - granted);
	raw_give_back(test, vf);
}

/* More than the PF's exception ring holds, while its driver cannot empty it. */
static void flood_of_resets_overflows_nothing(struct kunit *test)
{
	struct revere_function *pf = fixture_function(test, REVERE_PF);
	struct neighbours neighbours = move_in(test);
	struct raw_vf *vf = raw_take_vf(test);

	scoped_guard(mutex, &pf->lock) {
		send_maps(vf);
		for (u32 i = 0; i <= pf->rings[REVERE_MGT_EXCEPTION].slots; i++)
			raw_write(vf, REVERE_RESET, REVERE_RESET_FUNCTION);
	}
	expect_unharmed(test, &neighbours);
	raw_give_back(test, vf);
}

static void nonsense_stops_only_its_vf(struct kunit *test)
{
	struct neighbours neighbours = move_in(test);
	struct raw_vf *vf = raw_take_vf(test);
	unsigned int error_states = 0;
	struct rnd_state random;

	prandom_seed_state(&random, 1);
	for (u16 opcode = 0; opcode < RANDOM_ROUNDS; opcode++) {
		union revere_msg msg = revere_command(opcode);

		raw_restart(vf);
		raw_send(vf, &msg);
		prandom_bytes_state(&random, &msg.dwords[1], sizeof(msg) - sizeof(u64));
		raw_send(vf, &msg);
		/* Among them are the rings' addresses and sizes, and the vectors. */
		for (int i = 0; i < 4; i++)
			raw_write(vf, prandom_u32_state(&random) % REVERE_RESET & ~7,
				  BIT_ULL(prandom_u32_state(&random) % 64));
		raw_send(vf, &msg);
		error_states += !!raw_read(vf, REVERE_SR);
	}
	KUNIT_EXPECT_GT(test, error_states, 0);
	expect_unharmed(test, &neighbours);

	raw_restart(vf);
	fixture_expect_nothing_granted(test, RAW_VF);
	KUNIT_EXPECT_GT(test, revere_sim_take_audit(fixture_sim(test)).violations, 0);
	raw_give_back(test, vf);
}

static void vf_lacks_the_registers_of_the_pf(struct kunit *test)
{
	struct neighbours neighbours = move_in(test);
	struct raw_vf *vf = raw_take_vf(test);
	u64 policy = raw_read(vf, REVERE_OWN_POLICY);

	raw_write(vf, REVERE_CR, 0);
	raw_write(vf, REVERE_POLICY(RAW_VF), REVERE_POLICY_MAY_TRACE | REVERE_POLICY_PRIO);
	raw_write(vf, REVERE_RATE_LIMIT(OTHER_VF), 1);
	raw_write(vf, REVERE_INJECT, FIELD_PREP(REVERE_INJECT_ARGUMENT, 1) |
		  REVERE_FAULT_ERROR_STATE);
	KUNIT_EXPECT_EQ(test, revere_sim_take_audit(fixture_sim(test)).violations, 3);
	KUNIT_EXPECT_EQ(test, raw_read(vf, REVERE_OWN_POLICY), policy);
	expect_unharmed(test, &neighbours);
}

static u32 copy_by_dma(struct kunit *test, struct revere_session *session, u64 from, u64 to)
{
	u64 *write_index = doorbell(session, session->args.tx.write_index);
	size_t slot = *write_index * session->args.message_size;
	struct revere_dma_request *request = session->mapping.dma[REVERE_REGION_TX].cpu + slot;
	struct revere_dma_request *reply = session->mapping.dma[REVERE_REGION_RX].cpu + slot;

	*request = (struct revere_dma_request){ .source = from, .destination = to, .length = 64 };
	/* The device reads the slot once it sees the index. */
	smp_store_release(write_index, *write_index + 1);
	WAIT_UNTIL(test, shadow(session, session->args.rx.write_index) == *write_index);
	/* The reply is read after the index that covers it. */
	smp_rmb();
	return reply->status;
}

static void dma_to_a_neighbour_faults(struct kunit *test)
{
	struct revere_session_args args = inverter_args();
	struct neighbours neighbours = move_in(test);
	struct revere_session *victims[] = { neighbours.on_pf, neighbours.on_vf }, *copier;
	u64 own;

	args.chain[0] = REVERE_AHA_DMA;
	copier = try_session(test, RAW_VF, &args);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, copier);
	own = copier->mapping.dma[REVERE_REGION_TX].address;
	KUNIT_EXPECT_EQ(test, copy_by_dma(test, copier, own, own + SZ_4K), REVERE_DMA_DONE);

	for (int i = 0; i < ARRAY_SIZE(victims); i++) {
		const struct revere_dma *ring = &victims[i]->mapping.dma[REVERE_REGION_RX];

		KUNIT_EXPECT_EQ(test, copy_by_dma(test, copier, own, ring->address),
				REVERE_DMA_DESTINATION_FAULT);
		KUNIT_EXPECT_EQ(test, copy_by_dma(test, copier, ring->address, own + SZ_4K),
				REVERE_DMA_SOURCE_FAULT);
		KUNIT_EXPECT_NULL(test, memchr_inv(ring->cpu, 0, ring->size));
	}
	KUNIT_EXPECT_EQ(test, revere_sim_take_audit(fixture_sim(test)).dma_faults, 4);
	expect_unharmed(test, &neighbours);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(unread_replies_hold_up_nobody),
	KUNIT_CASE(unread_responses_stop_only_their_vf),
	KUNIT_CASE(flood_of_commands_stops_at_the_quota),
	KUNIT_CASE_SLOW(flood_of_resets_overflows_nothing),
	KUNIT_CASE(nonsense_stops_only_its_vf),
	KUNIT_CASE(vf_lacks_the_registers_of_the_pf),
	KUNIT_CASE(dma_to_a_neighbour_faults),
	{}
};

static struct kunit_suite isolation_suite = {
	.name = "revere_isolation",
	.init = fixture_init,
	.test_cases = cases,
};

kunit_test_suite(isolation_suite);
