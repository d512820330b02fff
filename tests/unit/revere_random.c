// SPDX-License-Identifier: GPL-2.0
/* Seeded random use of the Revere model. REVERE_SEEDS in the environment sets how many seeds. */

#include <stdlib.h>

#include "support/revere_rig.h"

#define DEFAULT_SEEDS	12
#define FUNCTIONS	3
#define SESSIONS	6
/* A DMA agent may copy 4 MiB at the end of each of an access's two runs. */
#define MOST_DMAS	40000

static struct rig_session sessions[SESSIONS];

static u32 below(u32 limit)
{
	return random() % limit;
}

/* Mostly values that mean something, so that commands get past their checks. */
static u64 plausible(void)
{
	switch (below(12)) {
	case 0:
		return (u64)random() << 33 ^ random();
	case 1:
		return BIT_ULL(below(64));
	case 2:
		return RIG_MEMORY + (below(64) << 12);
	case 3:
		return below(4) << 16 | below(SESSIONS);
	case 4:
		return below(256);
	case 5 ... 7:
		return below(SESSIONS);
	default:
		return 0;
	}
}

static void with_all_seeds(void (*run)(void))
{
	int seeds = getenv("REVERE_SEEDS") ? atoi(getenv("REVERE_SEEDS")) : DEFAULT_SEEDS;

	for (int seed = 1; seed <= seeds; seed++) {
		srandom(seed);
		rig_set_up(NULL);
		run();
		rig_tear_down(NULL);
	}
}

static void open_sessions(void)
{
	for (u16 vf = 1; vf < FUNCTIONS; vf++)
		rig_start(vf);
	for (u32 i = 0; i < SESSIONS; i++) {
		sessions[i] = (struct rig_session){
			.function = i % FUNCTIONS,
			.aha = (int)below(4) - 1,
			.log2_length = 3 + below(7),
			.log2_size = below(6),
			.prio = below(16),
		};
		rig_open(&sessions[i]);
	}
}

static void send_what_fits(struct rig_session *session)
{
	u64 used = session->sent - rig_ami_read(session, REVERE_TX_READ_INDEX(0));

	rig_send(session, below((1 << session->log2_size) - used + 1));
}

static void random_command(u16 function)
{
	u32 words[16] = { below(20) ? below(42) : 0x4000U << below(2) };

	for (u32 i = 1, length = below(8); i <= length; i++)
		words[i] = plausible();
	if (words[0] == REVERE_PF_ASN_CREATE) {
		u32 create[] = { below(64) | below(FUNCTIONS) << 6, plausible(), plausible(), 0,
				 below(2 * SESSIONS), [13] = (3 + below(7)) << 10 };

		memcpy(&words[1], create, sizeof(create));
	} else if (words[0] == REVERE_PF_F_TRAP_RESP) {
		words[0] |= below(FUNCTIONS) << 16;
	} else if (words[0] == REVERE_F_AMS_PROF_CONFIGURE) {
		u32 profile[] = { REVERE_MONITORED_BY_ASN << 16 | below(2 * SESSIONS), random(),
				  random(), plausible(), 0, below(8) };

		memcpy(&words[1], profile, sizeof(profile));
	}

	/* Put the management rings back in order first. */
	rig_write(function, REVERE_SR, 0);
	for (u32 ring = REVERE_MGT_COMMAND; ring <= REVERE_MGT_EXCEPTION; ring++)
		rig_set_mgt_ring(function, ring, RIG_MEMORY + 0x1000 * ring, RIG_MGT_LOG2_SIZE);
	rig_post(function, words);
}

static void random_access(u16 function)
{
	static const u32 areas[] = { 0, 0x100, 0x200, 0x1000, 0x1400, 0x1600, 0x1800, 0x1c00,
				     0x1e00, 0x2000 };
	u64 offset = areas[below(ARRAY_SIZE(areas))];
	u32 bytes = below(8) ? 8 : 1 << below(4);

	offset += 8 * below(offset ? 4 : 20);
	if (below(2))
		offset = REVERE_AMI_SW_PAGE(below(SESSIONS)) + 0x200 * below(8) + 8 * below(2);
	if (!below(16))
		offset = plausible();

	if (below(4))
		revere_model_write(rig.model, function, offset, plausible(), bytes);
	else
		revere_model_read(rig.model, function, offset, bytes);
}

static void random_mischief(u16 function)
{
	struct rig_session *session = &sessions[below(SESSIONS / FUNCTIONS) * FUNCTIONS + function];
	u32 index = below(2) ? REVERE_TX_WRITE_INDEX(0) : REVERE_RX_READ_INDEX(0);

	switch (below(8)) {
	case 0 ... 2:
		random_command(function);
		break;
	case 3:
		random_access(function);
		break;
	case 4:
		for (u32 i = 0; i < 8; i++)
			rig_slot(session, REVERE_TX, 0)[i] = plausible();
		break;
	case 5:
		if (!below(100))
			revere_model_reset(rig.model, function);
		break;
	default:
		rig_ami_write(session, index, rig_ami_read(session, index) + 1);
	}
}

static void run_anything(void)
{
	struct rig_session after = { .log2_size = 3 };

	open_sessions();
	for (u32 step = 0; step < 3000; step++) {
		rig.dmas = 0;
		random_mischief(below(2) ? PF : below(FUNCTIONS));
		if (!below(20))
			rig_write(PF, REVERE_CR, REVERE_CR_AMU_EN | random());
		if (!below(50))
			rig_inject(below(FUNCTIONS), below(10), plausible());
		rig.now += below(4) ? below(50) : below(100000);
		revere_model_run(rig.model);
		assert_true(rig.dmas < MOST_DMAS);
	}

	revere_model_reset(rig.model, PF);
	rig.violations = 0;
	rig.sessions = 0;
	rig_start(PF);
	rig_open(&after);
	rig_exchange(&after, 8);
}

static void nothing_breaks_the_model(void **state)
{
	with_all_seeds(run_anything);
}

static u64 count_records(u64 *read)
{
	u64 write = rig_read(PF, REVERE_MGT_AMI + REVERE_RX_WRITE_INDEX(REVERE_AMS_TRACE));

	*read += below(write - *read + 1);
	rig_write(PF, REVERE_MGT_AMI + REVERE_RX_READ_INDEX(REVERE_AMS_TRACE), *read);
	return write;
}

static void random_good_step(struct rig_session *session)
{
	u16 function = session->function;

	switch (below(8)) {
	case 0 ... 2:
		send_what_fits(session);
		break;
	case 3 ... 4:
		rig_receive(session);
		break;
	case 5:
		DO(function, below(3) ? REVERE_F_AMI_SW_ENABLE : REVERE_F_AMI_SW_DISABLE,
		   session->ami);
		break;
	case 6:
		DO(PF, REVERE_PF_ASN_TUNE, session->asn, below(256) << 8 | below(16));
		break;
	default:
		rig_write(PF, REVERE_POLICY(function), (u64)below(256) << 32 | below(16) << 24);
		rig_write(PF, REVERE_RATE_LIMIT(function), below(4) * 500);
	}
}

/* The last function does whatever it likes, and the others use the device properly. */
static void run_beside_a_bad_tenant(void)
{
	const u16 tenant = FUNCTIONS - 1;
	u64 table, read = 0, messages = 0;

	DO(PF, REVERE_PF_F_TRAP_CONFIGURE, below(2) << 16 | tenant);
	open_sessions();
	table = rig_allocate(PF, 8 * SESSIONS);
	rig_set_mgt_ring(PF, REVERE_MGT_TRACE, rig_allocate(PF, 64 << 4), below(5));
	for (u32 i = 0; i < SESSIONS; i++) {
		u32 target = REVERE_MONITORED_BY_ASN << 16 | sessions[i].asn;

		if (sessions[i].function == tenant)
			continue;
		DO(PF, REVERE_F_AMS_TRACE_CONFIGURE, target, REVERE_TRACE_CTL_EN);
		DO(PF, REVERE_F_AMS_PROF_CONFIGURE, target, 1, 0, table + 8 * i, 0, 1);
	}

	for (u32 step = 0; step < 3000; step++) {
		struct rig_session *session = &sessions[below(SESSIONS)];

		if (session->function == tenant) {
			random_mischief(tenant);
			rig.violations = 0;
		} else {
			random_good_step(session);
			count_records(&read);
			assert_int_equal(rig.violations, 0);
		}
		rig_wait(below(4) ? below(30) : below(10000));
	}

	for (u32 i = 0; i < SESSIONS; i++) {
		struct rig_session *session = &sessions[i];

		if (session->function == tenant)
			continue;
		DO(session->function, REVERE_F_AMI_SW_ENABLE, session->ami);
		for (u32 tries = 0; session->received != session->sent; tries++) {
			assert_true(tries < 2000);
			rig_wait(100000);
			count_records(&read);
			rig_receive(session);
		}
		DO(PF, REVERE_F_PROF_TABLE_FLUSH);
		assert_int_equal(*(u64 *)rig_memory(PF, table + 8 * i), session->sent);
		messages += session->sent;
	}
	assert_true(messages > 100);
	assert_int_equal(count_records(&read), messages);
}

static void payloads_records_and_counters_agree_beside_a_bad_tenant(void **state)
{
	with_all_seeds(run_beside_a_bad_tenant);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_breaks_the_model),
		cmocka_unit_test(payloads_records_and_counters_agree_beside_a_bad_tenant),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
