// SPDX-License-Identifier: GPL-2.0
/* Messages in the Revere model: agents, credits, digests, interrupts and ring faults. */

#include "support/revere_rig.h"

#define BOTH_HW		(REVERE_ASN_SRC_HW | REVERE_ASN_DST_HW)
#define TX_VECTOR	4
#define RX_VECTOR	5

static void every_size_through_every_plain_agent(void **state)
{
	for (int aha = RIG_LOOPBACK; aha < REVERE_AHA_DMA; aha++) {
		for (u8 length = 3; length <= 9; length++) {
			struct rig_session session = {
				.aha = aha, .log2_length = length, .log2_size = length - 3,
			};

			rig_open(&session);
			for (int round = 0; round < 3; round++)
				rig_exchange(&session, 1 << session.log2_size);
		}
	}
}

static void back_pressure_loses_nothing(void **state)
{
	struct rig_session session = { .log2_length = 8, .log2_size = 2 };

	rig_open(&session);
	rig_send(&session, 4);
	rig_wait(RIG_LONG_NS);
	rig_send(&session, 4);
	rig_wait(RIG_LONG_NS);
	/* Four fill the RX ring, and two the agent's buffer. */
	assert_int_equal(rig_ami_read(&session, REVERE_TX_READ_INDEX(0)), 6);
	assert_int_equal(rig.timer, REVERE_NEVER);

	DO(PF, REVERE_F_AMI_HW_DISABLE, session.ami);
	assert_int_equal(rig_receive(&session), 4);
	rig_wait(RIG_LONG_NS);
	assert_int_equal(rig_receive(&session), 0);
	DO(PF, REVERE_F_AMI_HW_ENABLE, session.ami);
	rig_wait(RIG_LONG_NS);
	assert_int_equal(rig_receive(&session), 4);
}

static void a_message_takes_a_whole_credit(void **state)
{
	struct rig_session session = { .log2_size = 3 };

	DO(PF, REVERE_PF_AMI_HW_CONFIGURE, 0, FIELD_PREP(REVERE_HW_LOG2_CRED_SIZE, 8));
	rig_open(&session);
	rig_send(&session, 8);
	rig_wait(RIG_LONG_NS);
	rig_send(&session, 8);
	rig_wait(RIG_LONG_NS);
	assert_int_equal(rig_ami_read(&session, REVERE_TX_READ_INDEX(0)), 8 + 2);
}

static void an_overwriting_ring_keeps_the_newest(void **state)
{
	struct rig_session session = { .log2_size = 2, .rx_control = REVERE_RING_OVERWRITE };

	rig_open(&session);
	for (int round = 0; round < 3; round++) {
		rig_send(&session, 4);
		rig_wait(RIG_LONG_NS);
	}
	session.received = revere_oldest_intact(0, 12, 4);
	assert_int_equal(rig_receive(&session), 3);
}

static void indices_can_be_restored_and_wrap(void **state)
{
	struct rig_session session = { .log2_size = 2, .sent = -3, .received = -3 };

	rig_open(&session);
	DO(PF, REVERE_F_AMI_SW_DISABLE, session.ami);
	rig_ami_write(&session, REVERE_TX_READ_INDEX(0), -3);
	rig_ami_write(&session, REVERE_TX_WRITE_INDEX(0), -3);
	rig_ami_write(&session, REVERE_RX_READ_INDEX(0), -3);
	rig_ami_write(&session, REVERE_RX_WRITE_INDEX(0), -3);
	DO(PF, REVERE_F_AMI_SW_ENABLE, session.ami);
	rig_exchange(&session, 4);
	assert_int_equal(rig_ami_read(&session, REVERE_TX_READ_INDEX(0)), 1);

	rig_ami_write(&session, REVERE_TX_READ_INDEX(0), 0);
	rig_expect_violation("no register to write at 0x10400");
}

static void a_chain_across_functions_and_sockets(void **state)
{
	struct rig_session from = { .function = 1, .log2_size = 3 };
	struct rig_session to = { .function = 2, .log2_size = 3, .log2_length = 4 };
	u32 first, second;

	rig_start(1);
	rig_start(2);
	rig_add_sw(&from);
	rig_add_sw(&to);
	DO(2, REVERE_F_AMI_SW_DISABLE, to.ami);
	DO(2, REVERE_F_AMS_RING_CONFIGURE, to.ami, 15, 3 << 1, to.rings[REVERE_RX]);
	DO(2, REVERE_F_AMI_SW_ENABLE, to.ami);
	first = rig_add_hw(1, REVERE_AHA_DELAY, 0);
	second = rig_add_hw(2, REVERE_AHA_INVERTER, 0);
	rig_connect(&from, 0, REVERE_ASN_DST_HW, from.ami, first);
	rig_connect(&from, 1, BOTH_HW, first, second);
	DO(PF, REVERE_PF_ASN_CREATE, REVERE_ASN_SRC_HW, second, to.ami, 15, 2, [14] = 4 << 10);

	memset(rig_slot(&to, REVERE_RX, 0), 0xde, 8 * 128);
	rig_send(&from, 8);
	rig_wait(8 * REVERE_DELAY_AGENT_NS);
	assert_int_equal(rig_ami_read(&to, REVERE_RX_WRITE_INDEX(15)), 7);
	rig_wait(1000);
	assert_int_equal(rig_ami_read(&to, REVERE_RX_DIGEST), 1 << 15);
	assert_int_equal(rig_slot(&to, REVERE_RX, 7)[7], ~rig_payload(&from, 7, 7));
	/* A longer reply is padded. */
	assert_int_equal(rig_slot(&to, REVERE_RX, 7)[15], 0);
}

static void replies_never_cross_to_another_function(void **state)
{
	struct rig_session session = { .log2_size = 2 }, other = { .function = 1, .log2_size = 2 };

	rig_start(1);
	rig_add_sw(&session);
	rig_add_sw(&other);
	rig_connect(&session, 0, REVERE_ASN_DST_HW, session.ami, rig_add_hw(PF, 0, 5));
	rig_connect(&other, 1, REVERE_ASN_SRC_HW, rig_add_hw(1, 0, 1), other.ami);
	rig_send(&session, 4);
	rig_wait(RIG_LONG_NS);
	assert_int_equal(rig_ami_read(&session, REVERE_TX_READ_INDEX(0)), 0);

	rig_connect(&session, 2, REVERE_ASN_SRC_HW, rig_add_hw(PF, 0, 9), session.ami);
	rig_wait(RIG_LONG_NS);
	assert_int_equal(rig_receive(&session), 4);
	assert_int_equal(rig_receive(&other), 0);
}

static void a_slow_agent_holds_up_no_other(void **state)
{
	struct rig_session slow = { .aha = REVERE_AHA_DELAY }, quick = {};

	rig_open(&slow);
	rig_open(&quick);
	rig_send(&slow, 1);
	rig_send(&quick, 1);
	rig_wait(100);
	assert_int_equal(rig_receive(&quick), 1);
	assert_int_equal(rig_receive(&slow), 0);
}

static void a_cycle_of_agents_takes_bounded_work(void **state)
{
	struct rig_session session = { .log2_size = 2 };
	u32 first = rig_add_hw(PF, REVERE_AHA_ECHO, 0), second = rig_add_hw(PF, REVERE_AHA_ECHO, 1);
	u64 busy;

	rig_add_sw(&session);
	rig_connect(&session, 0, REVERE_ASN_DST_HW, session.ami, first);
	rig_connect(&session, 1, BOTH_HW, first, second);
	rig_send(&session, 4);
	rig_wait(1000);
	DO(PF, REVERE_PF_ASN_DESTROY, 0);
	rig_connect(&session, 0, BOTH_HW, second, first);

	rig.now += 1000000000000;
	busy = rig_read(PF, REVERE_LINK_BUSY);
	assert_in_range(busy, 1000, 100000);
	rig_wait(1000);
	assert_true(rig_read(PF, REVERE_LINK_BUSY) > busy);

	DO(PF, REVERE_F_AMI_HW_RESET, 0);
	rig_wait(1000);
	assert_int_equal(rig.timer, REVERE_NEVER);
}

static u32 copy(struct rig_session *session, struct revere_dma_request request)
{
	const void *reply = rig_slot(session, REVERE_RX, session->sent);

	memcpy(rig_slot(session, REVERE_TX, session->sent), &request, sizeof(request));
	rig_ami_write(session, REVERE_TX_WRITE_INDEX(0), ++session->sent);
	rig_wait(RIG_LONG_NS);
	rig_ami_write(session, REVERE_RX_READ_INDEX(0), session->sent);
	assert_memory_equal(reply, &request, offsetof(struct revere_dma_request, status));
	memcpy(&request, reply, sizeof(request));
	return request.status;
}

#define COPY(from, to, bytes, how) \
	copy(&session, (struct revere_dma_request){ 0xde, from, to, bytes, 0xde, how })

static void dma_agent(void **state)
{
	struct rig_session session = { .function = 1, .aha = REVERE_AHA_DMA };
	u64 from = rig_allocate(1, REVERE_DMA_MAX_LENGTH + 1) + 1;
	u64 to = rig_allocate(1, REVERE_DMA_MAX_LENGTH + 3) + 3;
	u8 *source = rig_memory(1, from), *target = rig_memory(1, to);

	rig_start(1);
	rig_open(&session);
	for (u32 i = 0; i < REVERE_DMA_MAX_LENGTH; i++)
		source[i] = i % 251;

	assert_int_equal(COPY(from, to, 5001, REVERE_DMA_INVERT), REVERE_DMA_DONE);
	for (u32 i = 0; i < 5001; i++)
		assert_int_equal(target[i], (u8)~source[i]);
	assert_int_equal(target[5001], 0);
	assert_int_equal(COPY(from, to, REVERE_DMA_MAX_LENGTH, 0), REVERE_DMA_DONE);
	assert_int_equal(memcmp(source, target, REVERE_DMA_MAX_LENGTH), 0);

	assert_int_equal(COPY(0, 0, 0, 0), REVERE_DMA_DONE);
	assert_int_equal(COPY(from, to, REVERE_DMA_MAX_LENGTH + 1, 0), REVERE_DMA_TOO_LONG);
	assert_int_equal(COPY(-4, to, 8, 0), REVERE_DMA_SOURCE_FAULT);
	assert_int_equal(COPY(from, RIG_UNMAPPED, 8, 0), REVERE_DMA_DESTINATION_FAULT);
}

static void configure(const struct rig_session *session, u32 tx_vector, u32 rx_vector, u32 table)
{
	DO(session->function, REVERE_F_AMI_SW_DISABLE, session->ami);
	DO(session->function, REVERE_F_AMI_SW_CONFIGURE, session->ami, REVERE_PASID_ENABLED | 77,
	   REVERE_IRQ_ENABLE | tx_vector, REVERE_IRQ_ENABLE | rx_vector, 0, table);
	DO(session->function, REVERE_F_AMI_SW_ENABLE, session->ami);
}

static void rx_digest_and_interrupt(void **state)
{
	struct rig_session session = {
		.log2_size = 4,
		.rx_control = FIELD_PREP(REVERE_RING_THRESHOLD, 2),
	};
	const u32 *interrupts = &rig.interrupts[PF][RX_VECTOR];

	rig_open(&session);
	configure(&session, TX_VECTOR, RX_VECTOR, 0);
	rig_ami_write(&session, REVERE_RX_DIGEST_MASK, 1);
	rig_send(&session, 3);
	rig_wait(RIG_LONG_NS);
	assert_int_equal(rig_ami_read(&session, REVERE_RX_DIGEST) + *interrupts, 0);
	rig_send(&session, 2);
	rig_wait(RIG_LONG_NS);
	assert_int_equal(*interrupts, 1);

	/* Software that leaves the bit set hears again, and so cannot miss a wake-up. */
	rig_ami_write(&session, REVERE_RX_READ_INDEX(0), 1);
	rig_ami_write(&session, REVERE_RX_DIGEST_MASK, 2);
	assert_int_equal(rig_ami_read(&session, REVERE_RX_DIGEST_MASK), 2);
	assert_int_equal(*interrupts, 2);
	rig_ami_write(&session, REVERE_RX_DIGEST_MASK, 1);
	assert_int_equal(*interrupts, 3);
	rig_ami_write(&session, REVERE_RX_READ_INDEX(0), 2);
	assert_int_equal(rig_ami_read(&session, REVERE_RX_DIGEST), 0);
	assert_int_equal(*interrupts, 3);
	assert_int_equal(rig.interrupts[PF][TX_VECTOR], 0);
}

static void tx_digest_and_interrupt(void **state)
{
	struct rig_session session = { .log2_size = 2 };

	rig_add_sw(&session);
	configure(&session, TX_VECTOR, RX_VECTOR, 0);
	rig_send(&session, 3);
	assert_int_equal(rig_ami_read(&session, REVERE_TX_DIGEST), 1);
	rig_send(&session, 1);
	assert_int_equal(rig_ami_read(&session, REVERE_TX_DIGEST), 0);
	rig_ami_write(&session, REVERE_TX_DIGEST_MASK, 1);
	rig_connect(&session, 0, 0, session.ami, session.ami);
	rig_wait(RIG_LONG_NS);
	assert_int_equal(rig.interrupts[PF][TX_VECTOR], 1);
}

static void management_interrupts(void **state)
{
	rig_write(PF, REVERE_MGT_RX_VECTOR, RX_VECTOR);
	rig_write(PF, REVERE_MGT_AMI + REVERE_RX_DIGEST_MASK, 1);
	rig_post(PF, WORDS(REVERE_F_PROBE));
	assert_int_equal(rig.interrupts[PF][RX_VECTOR], 0);
	rig_write(PF, REVERE_MGT_RX_IRQ_CTRL, 1);
	assert_int_equal(rig.interrupts[PF][RX_VECTOR], 1);

	rig_write(PF, REVERE_MGT_TX_VECTOR, TX_VECTOR);
	rig_write(PF, REVERE_MGT_TX_IRQ_CTRL, 1);
	rig_write(PF, REVERE_MGT_AMI + REVERE_TX_DIGEST_MASK, 1);
	assert_int_equal(rig.interrupts[PF][TX_VECTOR], 1);
	rig_write(PF, REVERE_MGT_TX_VECTOR, REVERE_PF_VECTORS);
	rig_write(PF, REVERE_MGT_TX_IRQ_CTRL, 1);
	rig_expect_violation("there is no vector 0x40");
}

static void invalid_vectors(void **state)
{
	struct rig_session session = { .function = 1, .log2_size = 2 };

	rig.sessions = 7;
	rig_start(1);
	rig_open(&session);
	configure(&session, REVERE_VF_VECTORS, 0x7ff, 0);
	rig_take_exception(1);
	EXPECT(5, 7);
	rig_take_exception(1);
	EXPECT(5, 1 << 16 | 7);
	rig_ami_write(&session, REVERE_RX_DIGEST_MASK, 1);
	rig_exchange(&session, 1);
	assert_int_equal(rig_take_exception(1), 0);
}

static void type_b_tables(void **state)
{
	struct rig_session session = { .log2_size = 2 };
	u64 address = rig_allocate(PF, 0x2000);
	u64 *table = memset(rig_memory(PF, address), 0xde, 0x2000);

	rig_write(PF, REVERE_MGT_TYPEB_BASE, address + 0x1000);
	rig_open(&session);
	configure(&session, 0, 0, address);
	assert_int_equal(table[0x400 / 8] | table[0xe00 / 8], 0);
	rig_exchange(&session, 3);
	assert_int_equal(table[0x400 / 8], 3);
	assert_int_equal(table[0xe00 / 8], 3);
	assert_int_equal(table[0x1e00 / 8], rig_read(PF, 0x1e00));
	assert_int_equal(rig.requesters[PF].pasid, REVERE_PASID_ENABLED | 77);
}

static void set_ring(struct rig_session *session, enum revere_direction direction, u64 base)
{
	DO(PF, REVERE_F_AMI_SW_DISABLE, session->ami);
	DO(PF, REVERE_F_AMS_RING_CONFIGURE, session->ami, direction << 6, session->log2_size << 1,
	   base);
	DO(PF, REVERE_F_AMI_SW_ENABLE, session->ami);
}

static void a_ring_fault_stops_one_ring_and_keeps_the_message(void **state)
{
	struct rig_session other = { .log2_size = 2 }, session = { .log2_size = 2 };

	rig_open(&other);
	rig_open(&session);
	set_ring(&session, REVERE_RX, RIG_UNMAPPED);
	rig_send(&session, 4);
	rig_exchange(&other, 4);
	rig_take_exception(PF);
	EXPECT(4, 1);
	assert_int_equal(rig_take_exception(PF), 0);

	set_ring(&session, REVERE_RX, session.rings[REVERE_RX]);
	rig_wait(RIG_LONG_NS);
	assert_int_equal(rig_receive(&session), 4);

	set_ring(&session, REVERE_TX, RIG_UNMAPPED);
	rig_ami_write(&session, REVERE_TX_WRITE_INDEX(0), 1);
	rig_take_exception(PF);
	EXPECT(4, 1, REVERE_RING_FAULT_TX);

	rig_inject(PF, REVERE_FAULT_RX_RING, 1 << 16 | 13);
	rig_take_exception(PF);
	EXPECT(4, 13 << 16 | 1);
	rig_inject(PF, REVERE_FAULT_TX_RING, 2);
	rig_take_exception(PF);
	EXPECT(4, 2 << 16, REVERE_RING_FAULT_TX);
}

static void wild_indices(void **state)
{
	static const struct {
		u32 offset;
		u64 value;
		bool stopped;
	} cases[] = {
		{ REVERE_TX_WRITE_INDEX(0), 7, false },
		{ REVERE_TX_WRITE_INDEX(0), 1, false },
		{ REVERE_TX_WRITE_INDEX(0), 7, true },
		{ REVERE_RX_READ_INDEX(0), 3, false },
		{ REVERE_RX_READ_INDEX(0), 1, false },
		{ REVERE_RX_READ_INDEX(0), 3, true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct rig_session session = { .log2_size = 2 };

		rig_open(&session);
		rig_exchange(&session, 2);
		if (cases[i].stopped)
			DO(PF, REVERE_F_AMI_SW_DISABLE, session.ami);
		rig_ami_write(&session, cases[i].offset, cases[i].value);
		rig_ami_write(&session, cases[i].offset, cases[i].value);
		DO(PF, REVERE_F_AMI_SW_ENABLE, session.ami);
		rig_take_exception(PF);
		EXPECT(4, session.ami,
		       REVERE_RING_FAULT_BAD_INDEX | (cases[i].offset < REVERE_RX_DIGEST));
		assert_int_equal(rig_take_exception(PF), 0);
	}
}

static u64 page[REVERE_AMI_REGS_SIZE / 8];

static u64 *only_page(struct revere_host *host, u16 function, u16 ami)
{
	return function == PF && !ami ? page : NULL;
}

static void doorbells_in_plain_memory(void **state)
{
	struct rig_session session = { .log2_size = 2 }, pageless = {};

	memset(page, 0xde, sizeof(page));
	rig.host.ami_page = only_page;
	rig_open(&session);
	rig_open(&pageless);
	configure(&session, TX_VECTOR, RX_VECTOR, 0);
	assert_false(revere_model_poll(rig.model));

	page[REVERE_TX_WRITE_INDEX(0) / 8] = 3;
	page[REVERE_RX_DIGEST_MASK / 8] = 1;
	assert_true(revere_model_poll(rig.model));
	rig_wait(RIG_LONG_NS);
	assert_int_equal(page[REVERE_TX_READ_INDEX(0) / 8], 3);
	assert_int_equal(page[REVERE_RX_WRITE_INDEX(0) / 8], 3);
	assert_int_equal(page[REVERE_RX_DIGEST / 8], 1);
	assert_int_equal(rig.interrupts[PF][RX_VECTOR], 1);

	rig_ami_write(&session, REVERE_RX_READ_INDEX(0), 3);
	assert_false(revere_model_poll(rig.model));
	assert_int_equal(page[REVERE_RX_DIGEST / 8], 0);

	page[REVERE_TX_WRITE_INDEX(0) / 8] = 99;
	assert_true(revere_model_poll(rig.model));
	assert_false(revere_model_poll(rig.model));
	assert_int_equal(rig_take_exception(PF), REVERE_E_F_AMI_RING_FAULT);

	revere_model_reset(rig.model, PF);
	assert_int_equal(page[REVERE_TX_WRITE_INDEX(0) / 8] | page[REVERE_TX_DIGEST / 8], 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(every_size_through_every_plain_agent),
		RIG_TEST(back_pressure_loses_nothing),
		RIG_TEST(a_message_takes_a_whole_credit),
		RIG_TEST(an_overwriting_ring_keeps_the_newest),
		RIG_TEST(indices_can_be_restored_and_wrap),
		RIG_TEST(a_chain_across_functions_and_sockets),
		RIG_TEST(replies_never_cross_to_another_function),
		RIG_TEST(a_slow_agent_holds_up_no_other),
		RIG_TEST(a_cycle_of_agents_takes_bounded_work),
		RIG_TEST(dma_agent),
		RIG_TEST(rx_digest_and_interrupt),
		RIG_TEST(tx_digest_and_interrupt),
		RIG_TEST(management_interrupts),
		RIG_TEST(invalid_vectors),
		RIG_TEST(type_b_tables),
		RIG_TEST(a_ring_fault_stops_one_ring_and_keeps_the_message),
		RIG_TEST(wild_indices),
		RIG_TEST(doorbells_in_plain_memory),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
