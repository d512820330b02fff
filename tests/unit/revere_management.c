// SPDX-License-Identifier: GPL-2.0
/* The Revere model's registers, error states, trapping, resets and injected faults. */

#include "support/revere_rig.h"

#define VF		2
#define ERROR_VECTOR	9
#define DOORBELL	0x1600

static void identification(void **state)
{
	assert_int_equal(rig_read(PF, 0x00), 3U << 28 | 9 << 24 | 20 << 19 | 1 << 18 | 1 << 17 |
			 2 << 12 | 15 << 6 | 15);
	assert_int_equal(rig_read(VF, 0x08), 0x30);
	assert_int_equal(rig_read(VF, 0x10), 0xa5c00200);
	assert_true(revere_iidr_is_known(rig_read(PF, 0x10)));
	assert_false(revere_iidr_is_known(0x43b));
	assert_int_equal(rig_read(PF, REVERE_FEATURES), 64 << 16 | REVERE_FEATURES_MAY_TRACE);
	assert_int_equal(rig_read(VF, REVERE_FEATURES), (u64)VF << 32 | 16 << 16);
	assert_int_equal(rig_read(VF, REVERE_PROF_EVENTS), 0xf0000001f);
	assert_int_equal(rig_read(VF, REVERE_CLOCK), rig.now);
}

static void registers_keep_their_fields(void **state)
{
	static const u64 fields[][2] = {
		{ 0x18, 0x60000 }, { 0x28, 0x7fffffff }, { 0x30, 0x7ff }, { 0x38, ~0xfffULL },
		{ 0x40, 1 }, { 0x48, 1 }, { 0x50, 1 }, { 0x58, 0x800000007fffffff },
		{ 0x60, ~7ULL }, { 0x70, ~7ULL }, { 0x80, ~7ULL }, { 0x90, ~7ULL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		rig_write(VF, fields[i][0], ~0ULL);
		rig_expect_violation("reserved bits");
		assert_int_equal(rig_read(VF, fields[i][0]), fields[i][1]);
		rig_write(VF, fields[i][0], 0);
		assert_int_equal(rig_read(VF, fields[i][0]), 0);
	}
	assert_int_equal(rig_read(VF, 0x98), 0x60);
	rig_write(VF, 0x98, 0xf << 9 | 7 << 5 | 20);
	assert_int_equal(rig_read(VF, 0x98), 0xf << 9 | 3 << 5 | 20);
}

static void half_accesses_and_their_count(void **state)
{
	revere_model_write(rig.model, VF, 0x64, 0x1234, 4);
	revere_model_write(rig.model, VF, 0x60, 0x5678, 4);
	assert_int_equal(rig_read(VF, 0x60), 0x123400005678);
	assert_int_equal(revere_model_read(rig.model, VF, 0x64, 4), 0x1234);
	assert_int_equal(rig_read(VF, REVERE_MMIO_COUNT), 4);
	assert_int_equal(rig_read(VF, REVERE_MMIO_COUNT), 4);
}

static void register_mistakes(void **state)
{
	static const u32 unwritable[] = {
		0x00, 0xa0, 0x1000, 0x1400, 0x1608, 0x1c18, 0x1e00, REVERE_OWN_POLICY,
		REVERE_INJECT, REVERE_POLICY(VF), REVERE_RATE_LIMIT(VF),
	};

	for (size_t i = 0; i < ARRAY_SIZE(unwritable); i++) {
		rig_write(VF, unwritable[i], 1);
		rig_expect_violation("no register to write");
	}
	rig_read(VF, REVERE_LINK_BUSY);
	rig_expect_violation("no register to read");
	rig_read(PF, REVERE_POLICY(17));
	rig_expect_violation("no register to read");
	rig_read(PF, 4);
	rig_expect_violation("unaligned");
	revere_model_write(rig.model, PF, 0x18, 0, 1);
	rig_expect_violation("narrow");
	rig_read(VF, REVERE_VF_BAR_SIZE);
	rig_expect_violation("beyond BAR0");
	rig_write(PF, REVERE_SR, 1);
	rig_expect_violation("only 0");
	rig_write(PF, 0x68, 21);
	rig_expect_violation("bad ring size");
	rig_post(PF, WORDS(REVERE_F_PROBE));
	rig_write(PF, 0x78, 0);
	rig_expect_violation("resized");
	rig_read(PF, 0x1010);
	rig_expect_violation("no register to read at 0x1010");
}

static void impossible_injections(void **state)
{
	static const u32 requests[][3] = {
		{ 17, REVERE_FAULT_NO_RESPONSE, 0 }, { PF, 0, 0 }, { PF, REVERE_FAULT_TX_RING, 0 },
		{ PF, REVERE_FAULT_ERROR_STATE, 0x10000 }, { PF, REVERE_FAULT_WILD_INDEX, 4 },
		{ PF, REVERE_FAULT_INVALID_VECTOR, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		rig_inject(requests[i][0], requests[i][1], requests[i][2]);
		rig_expect_violation("cannot inject");
	}
}

static void clearing_amu_en_only_pauses(void **state)
{
	struct rig_session session = { .function = VF, .log2_size = 2 };

	rig_start(VF);
	rig_open(&session);
	rig_write(PF, REVERE_CR, 0);
	rig.dmas = 0;
	rig_send(&session, 2);
	rig_post(VF, WORDS(REVERE_F_PROBE));
	rig_wait(RIG_LONG_NS);
	assert_int_equal(rig.dmas, 0);

	rig_write(PF, REVERE_CR, REVERE_CR_AMU_EN);
	rig_wait(RIG_LONG_NS);
	assert_int_equal(rig_take_response(VF), REVERE_OK);
	assert_int_equal(rig_receive(&session), 2);
}

static void a_flood_of_commands_is_done_in_turns(void **state)
{
	u64 commands = rig_allocate(PF, 64 << 10);

	for (u32 i = 0; i < 1024; i++)
		*(u32 *)rig_memory(PF, commands + 64 * i) = REVERE_F_PROBE;
	rig_set_mgt_ring(PF, REVERE_MGT_COMMAND, commands, 10);
	rig_set_mgt_ring(PF, REVERE_MGT_RESPONSE, rig_allocate(PF, 64 << 10), 10);
	rig.dmas = 0;
	rig_write(PF, DOORBELL, 1024);
	assert_in_range(rig.dmas, 1, 100);
	rig_wait(0);
	assert_int_equal(rig.dmas, 2 * 1024);
}

/* Starts a VF with a session, and an interrupt for errors. */
static void prepare_for_error(struct rig_session *session)
{
	*session = (struct rig_session){ .function = VF, .monitor = VF, .log2_size = 2 };
	rig_start(VF);
	rig_open(session);
	rig_write(VF, REVERE_ERR_IRQ_CTRL, REVERE_ERR_IRQ_ENABLE | ERROR_VECTOR);
}

static void expect_error(u16 error)
{
	assert_int_equal(rig_read(VF, REVERE_SR), error);
	assert_int_equal(rig.interrupts[VF][ERROR_VECTOR], 1);
	rig.interrupts[VF][ERROR_VECTOR] = 0;
	DO(PF, REVERE_F_PROBE);
}

static void faults_on_management_rings(void **state)
{
	struct rig_session session;

	prepare_for_error(&session);
	rig_write(VF, REVERE_MSK_BASE_PTR(REVERE_MGT_EXCEPTION), RIG_UNMAPPED);
	rig_inject(VF, REVERE_FAULT_INVALID_VECTOR, session.ami);
	expect_error(3);

	rig_write(VF, REVERE_SR, 0);
	rig_write(VF, REVERE_MSK_BASE_PTR(REVERE_MGT_RESPONSE), RIG_UNMAPPED);
	rig_post(VF, WORDS(REVERE_F_PROBE));
	expect_error(2);

	rig_write(VF, REVERE_SR, 0);
	rig_write(VF, REVERE_MSK_BASE_PTR(REVERE_MGT_COMMAND), RIG_UNMAPPED);
	rig_write(VF, DOORBELL, 1);
	expect_error(1);
}

static void full_management_rings(void **state)
{
	struct rig_session session;

	prepare_for_error(&session);
	for (u32 i = 0; i < 1 << RIG_MGT_LOG2_SIZE; i++) {
		rig_post(VF, WORDS(REVERE_F_PROBE));
		rig_inject(VF, REVERE_FAULT_INVALID_VECTOR, session.ami);
	}
	assert_int_equal(rig_read(VF, REVERE_SR), 0);

	rig_post(VF, WORDS(REVERE_F_PROBE));
	rig_expect_violation("no room for the response");
	expect_error(5);
	rig_write(VF, REVERE_SR, 0);
	rig_inject(VF, REVERE_FAULT_INVALID_VECTOR, session.ami);
	expect_error(6);
}

static void faults_on_tables_and_trace(void **state)
{
	struct rig_session session;

	prepare_for_error(&session);
	rig_write(VF, REVERE_MGT_TYPEB_BASE, RIG_UNMAPPED);
	expect_error(8);
	rig_write(VF, REVERE_MGT_TYPEB_BASE, 0);

	rig_write(VF, REVERE_SR, 0);
	DO(VF, REVERE_F_AMS_PROF_CONFIGURE, session.ami, 1, 0, RIG_UNMAPPED, 0, REVERE_PROF_CTL_EN);
	expect_error(0xa);

	rig_write(VF, REVERE_SR, 0);
	rig_write(PF, REVERE_CR, REVERE_CR_AMU_EN | REVERE_CR_VF_TRACE_EN);
	rig_write(PF, REVERE_POLICY(VF), REVERE_POLICY_MAY_TRACE);
	rig_set_mgt_ring(VF, REVERE_MGT_TRACE, RIG_UNMAPPED, 4);
	DO(VF, REVERE_F_AMS_TRACE_CONFIGURE, session.ami, REVERE_TRACE_CTL_EN);
	rig_exchange(&session, 1);
	expect_error(4);
	assert_int_equal(rig_read(VF, REVERE_TRACE_DROPPED), 1);

	rig_write(VF, REVERE_SR, 0);
	DO(VF, REVERE_F_AMI_SW_DISABLE, session.ami);
	DO(VF, REVERE_F_AMI_SW_CONFIGURE, session.ami, [6] = RIG_UNMAPPED);
	DO(VF, REVERE_F_AMI_SW_ENABLE, session.ami);
	expect_error(9);
}

static void wild_management_indices(void **state)
{
	struct rig_session session;

	prepare_for_error(&session);
	rig_write(VF, DOORBELL, rig_read(VF, DOORBELL) + 9);
	rig_expect_violation("wild index in register 0x1600");
	expect_error(0x1000);

	rig_write(VF, REVERE_SR, 0);
	rig_write(VF, 0x1c08, 1);
	rig_expect_violation("wild index in register 0x1c08");
	expect_error(0x1000);
}

static void an_error_stops_one_function_until_cleared(void **state)
{
	struct rig_session session, other = { .log2_size = 2 };

	prepare_for_error(&session);
	rig_open(&other);
	rig_inject(VF, REVERE_FAULT_ERROR_STATE, 0x1234);
	rig_inject(VF, REVERE_FAULT_ERROR_STATE, 1);
	expect_error(0x1234);

	rig_send(&session, 3);
	assert_int_equal(TRY(VF, REVERE_F_PROBE), RIG_NO_RESPONSE);
	rig_exchange(&other, 3);
	assert_int_equal(rig_receive(&session), 0);

	rig_write(VF, REVERE_SR, 0);
	rig_wait(RIG_LONG_NS);
	assert_int_equal(rig_take_response(VF), REVERE_OK);
	assert_int_equal(rig_receive(&session), 3);
}

static void injected_command_faults(void **state)
{
	rig_inject(PF, REVERE_FAULT_STATUS, 77);
	assert_int_equal(TRY(PF, REVERE_PF_AMI_SW_MAP), 77);
	rig_inject(PF, REVERE_FAULT_NO_RESPONSE, 0);
	assert_int_equal(TRY(PF, REVERE_PF_AMI_SW_MAP), RIG_NO_RESPONSE);
	assert_int_equal(TRY(PF, REVERE_PF_AMI_SW_MAP), REVERE_MAP_PHY_TAKEN);

	rig_inject(PF, REVERE_FAULT_WRONG_RESPONSE, 33);
	rig_post(PF, WORDS(REVERE_PF_AMI_SW_UNMAP));
	rig_take_response(PF);
	EXPECT(33);

	rig_inject(PF, REVERE_FAULT_LATE_RESPONSE, 5);
	rig_post(PF, WORDS(REVERE_F_PROBE));
	rig_wait(4999);
	assert_int_equal(rig_take_response(PF), RIG_NO_RESPONSE);
	rig.dmas = 0;
	rig_wait(1);
	assert_int_equal(rig.dmas, 2);
	assert_int_equal(rig_take_response(PF), REVERE_OK);

	rig_inject(PF, REVERE_FAULT_WILD_INDEX, REVERE_MGT_RESPONSE);
	assert_true(rig_read(PF, 0x1e00) - rig_read(PF, 0x1c00) > 1 << REVERE_MODEL_MAX_LOG2_SIZE);
	rig_set_mgt_ring(PF, REVERE_MGT_RESPONSE, rig_allocate(PF, 64), 0);
	DO(PF, REVERE_F_PROBE);
}

static void start_trapped(u16 vf)
{
	DO(PF, REVERE_PF_F_TRAP_CONFIGURE, 1 << 16 | vf);
	rig_start(vf);
}

static void a_trap_carries_sixty_bytes_each_way(void **state)
{
	start_trapped(VF);
	assert_int_equal(TRY(VF, 16, 1, 2, [14] = 14, 15), RIG_NO_RESPONSE);
	rig_take_exception(PF);
	EXPECT(VF << 16 | 6, 16, 1, 2, [15] = 14);

	DO(PF, VF << 16 | 39, 0x8001U << 16 | 16, 21, 22, [15] = 35);
	rig_take_response(VF);
	EXPECT(0x8001U << 16 | 16, 21, 22, [14] = 35);

	assert_int_equal(TRY(PF, VF << 16 | 39, 16), 1);
	assert_int_equal(TRY(PF, 17 << 16 | 39, 16), 1);
	assert_int_equal(rig_take_response(VF), RIG_NO_RESPONSE);
}

static void traps_go_one_at_a_time(void **state)
{
	start_trapped(VF);
	rig_post(VF, WORDS(0x4000));
	DO(VF, REVERE_F_PROBE);
	rig_post(VF, WORDS(0x7fff));
	assert_int_equal(rig_take_exception(PF), REVERE_E_PF_TRAPPED_CMD);
	assert_int_equal(rig_take_exception(PF), 0);

	DO(PF, VF << 16 | REVERE_PF_F_TRAP_RESP, 0x4000);
	rig_take_exception(PF);
	EXPECT(VF << 16 | 6, 0x7fff);
	DO(PF, REVERE_PF_F_DISABLE, VF);
	assert_int_equal(TRY(PF, VF << 16 | REVERE_PF_F_TRAP_RESP, 0x7fff), 1);
}

static void an_answer_from_before_a_reset_is_not_delivered(void **state)
{
	start_trapped(VF);
	rig_post(VF, WORDS(0x4001));
	revere_model_reset(rig.model, VF);
	rig_start(VF);
	rig_post(VF, WORDS(0x4002));

	assert_int_equal(rig_take_exception(PF), REVERE_E_PF_TRAPPED_CMD);
	rig_take_exception(PF);
	EXPECT(2, VF);
	assert_int_equal(rig_take_exception(PF), 0);
	assert_int_equal(TRY(PF, VF << 16 | REVERE_PF_F_TRAP_RESP, 0x4001), 1);
	assert_int_equal(rig_take_response(VF), RIG_NO_RESPONSE);
	rig_take_exception(PF);
	EXPECT(VF << 16 | 6, 0x4002);
}

static void vfs_cannot_flood_the_pf(void **state)
{
	u32 asked = 0;

	for (u16 vf = 1; vf <= REVERE_MAX_VFS; vf++) {
		start_trapped(vf);
		if (vf > 1)
			rig_post(vf, WORDS(REVERE_PF_PROBE));
	}
	for (int turn = 0; turn < REVERE_MAX_VFS + 1; turn++) {
		for (int i = 0; i < 20; i++)
			rig_write(1, REVERE_RESET, REVERE_RESET_FUNCTION);
		if (rig_take_exception(PF) == REVERE_E_PF_TRAPPED_CMD)
			asked |= 1 << rig.response.trapped_cmd.function;
	}
	assert_int_equal(rig_read(PF, REVERE_SR), 0);
	assert_int_equal(asked, 0x1fffc);
}

static void a_vf_reset_keeps_what_the_pf_set(void **state)
{
	struct rig_session session;

	revere_model_reset(rig.model, VF);
	assert_int_equal(rig_take_exception(PF), 0);

	prepare_for_error(&session);
	rig_write(PF, REVERE_POLICY(VF), 0x1234);
	rig_write(PF, REVERE_RATE_LIMIT(VF), 100);
	DO(VF, REVERE_F_AMS_PROF_CONFIGURE, session.ami, 1, 0, rig_allocate(VF, 8), 0, 1);
	rig_send(&session, 4);
	rig_inject(VF, REVERE_FAULT_ERROR_STATE, 1);
	revere_model_reset(rig.model, VF);
	assert_int_equal(rig_take_exception(PF), REVERE_E_PF_VF_RESET);

	rig.dmas = 0;
	rig_wait(RIG_LONG_NS);
	assert_int_equal(rig.dmas, 0);
	assert_int_equal(rig_read(VF, REVERE_SR) | rig_read(VF, REVERE_CR) | rig_read(VF, 0x60), 0);
	assert_int_equal(rig_ami_read(&session, REVERE_TX_WRITE_INDEX(0)), 0);
	assert_int_equal(rig_read(VF, REVERE_OWN_POLICY), 0x1234);
	assert_int_equal(rig_read(VF, REVERE_OWN_RATE_LIMIT), 100);
	DO(PF, REVERE_PF_ASN_DESTROY, session.asn + 1);
	assert_int_equal(rig.response.asn_destroy_resp.prof_ctl, 0);
}

static void a_pf_reset_clears_everything(void **state)
{
	struct rig_session session;

	prepare_for_error(&session);
	rig_write(PF, REVERE_POLICY(VF), 0x1234);
	rig_send(&session, 4);
	rig.dmas = 0;
	revere_model_reset(rig.model, PF);
	assert_int_equal(rig.dmas, 0);
	assert_int_equal(rig.timer, REVERE_NEVER);
	assert_int_equal(rig_read(PF, REVERE_CR) | rig_read(VF, REVERE_OWN_POLICY), 0);

	rig.sessions = 0;
	rig_start(PF);
	prepare_for_error(&session);
	rig_exchange(&session, 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(identification),
		RIG_TEST(registers_keep_their_fields),
		RIG_TEST(half_accesses_and_their_count),
		RIG_TEST(register_mistakes),
		RIG_TEST(impossible_injections),
		RIG_TEST(clearing_amu_en_only_pauses),
		RIG_TEST(a_flood_of_commands_is_done_in_turns),
		RIG_TEST(faults_on_management_rings),
		RIG_TEST(full_management_rings),
		RIG_TEST(faults_on_tables_and_trace),
		RIG_TEST(wild_management_indices),
		RIG_TEST(an_error_stops_one_function_until_cleared),
		RIG_TEST(injected_command_faults),
		RIG_TEST(a_trap_carries_sixty_bytes_each_way),
		RIG_TEST(traps_go_one_at_a_time),
		RIG_TEST(an_answer_from_before_a_reset_is_not_delivered),
		RIG_TEST(vfs_cannot_flood_the_pf),
		RIG_TEST(a_vf_reset_keeps_what_the_pf_set),
		RIG_TEST(a_pf_reset_clears_everything),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
