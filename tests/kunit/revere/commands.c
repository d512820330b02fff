// SPDX-License-Identifier: GPL-2.0
/*
 * Each command and each of its statuses, through the driver's command path.
 *
 * Messages are given as literal 32-bit words, from byte 4 on, so that they
 * judge the layout headers too.
 */

#include "revere/command.h"

#include "faults_raw.h"

#define WORDS		15
#define OPCODES		41

/* Local ids, of which only the first gets mapped */
#define AMI		5
#define NO_AMI		6
/* Physical ids */
#define SW		7
#define HW		0x10009		/* AMI-HW 9 of AHA 1 */
/* Functions, in the upper half of a word */
#define IDLE_VF		(3 << 16)
#define NO_VF		(17 << 16)

#define TX_IRQ		0x80000001
#define RX_IRQ		0x80000002
#define RING		(2 << 6 | 3 << 1)
#define TX2		(BIT(6) | 2)
#define TX2_OF_AMI	(BIT(23) | 2 << 17 | AMI)

#define PF(name)	REVERE_PF_##name
#define F(name)		REVERE_F_##name

struct step {
	u16 opcode;
	u16 status;
	u32 request[WORDS];
	u32 response[WORDS];
};

/* By opcode, how many statuses there are, 0 included. */
static const u8 statuses[OPCODES] = {
	0, 1, 1, 2, 2, 0, 4, 1, 2, 3,
	2, 3, 2, 2, 2, 2, 4, 2, 3, 2,
	4, 3, 0, 4, 1, 3, 3, 2, 0, 2,
	3, 2, 2, 2, 2, 4, 4, 2, 3, 2,
	2,
};

static const struct step probes_and_functions[] = {
	{ PF(PROBE),		0, {},			{ 512, 1024, 4 } },
	{ F(PROBE),		0, {},			{ 64, 510 } },
	{ PF(PROBE_AHA),	0, { 0 },		{ 0, 0xa5c01000, 384 } },
	{ PF(PROBE_AHA),	1, { 4 } },
	{ PF(F_TRAP_CONFIGURE),	1, { 1 << 16 } },
	{ PF(F_TRAP_CONFIGURE),	2, { 1 << 16 | 1 } },
	{ PF(F_TRAP_CONFIGURE),	0, { 1 << 16 | 3 } },
	{ PF(F_ENABLE),		1, { 0 } },
	{ PF(F_ENABLE),		0, { 3 } },
	{ PF(F_DISABLE),	1, { 17 } },
	{ PF(F_DISABLE),	0, { 3 },		{ 1 } },
	{ PF(F_TRAP_RESP),	1 },
	{}
};

static const struct step software_amis[] = {
	{ PF(AMI_SW_CONFIGURE),	  0, { SW, 0x123, TX_IRQ, RX_IRQ, 0, 0x7001, 8 } },
	{ PF(AMI_SW_SAVE),	  0, { SW },		{ 0x123, TX_IRQ, RX_IRQ, 0x7001, 8 } },
	{ PF(AMI_SW_SAVE),	  1, { 512 } },
	{ PF(AMS_RING_CONFIGURE), 2, { SW, TX2, 21 << 1 } },
	{ PF(AMS_RING_CONFIGURE), 0, { SW, TX2, RING, 0x5008, 9 } },
	{ PF(AMS_RING_SAVE),	  0, { SW, TX2 },	{ RING, 0x5008, 9 } },
	{ PF(AMI_SW_RESET),	  0, { SW } },
	{ PF(AMI_SW_SAVE),	  0, { SW } },
	{ PF(AMS_RING_SAVE),	  0, { SW, TX2 } },

	{ PF(AMI_SW_MAP),	  1, { SW, NO_VF } },
	{ PF(AMI_SW_MAP),	  0, { SW, AMI },	{ SW } },
	{ PF(AMI_SW_MAP),	  2, { SW, NO_AMI } },
	{ PF(AMI_SW_MAP),	  3, { 8, AMI } },
	{ PF(AMI_SW_MAP),	  0, { 8, IDLE_VF | 4 }, { 8 } },
	{ PF(AMI_SW_SAVE),	  0, { 8 },		{ 0, 0, 0, 2, 0, IDLE_VF | 4 } },
	{ PF(AMI_SW_UNMAP),	  0, { 8 } },
	{ PF(AMI_SW_SAVE),	  0, { 8 } },
	{ PF(AMI_SW_CONFIGURE),	  1, { SW } },
	{ PF(AMI_SW_SAVE),	  2, { SW } },
	{ PF(AMI_SW_RESET),	  1, { SW } },
	{ PF(AMS_RING_CONFIGURE), 1, { SW } },
	{ PF(AMS_RING_SAVE),	  1, { SW } },

	{ F(AMI_SW_CONFIGURE),	  1, { NO_AMI } },
	{ F(AMI_SW_CONFIGURE),	  0, { AMI, 0x123, TX_IRQ, RX_IRQ } },
	{ F(AMI_SW_SAVE),	  1, { NO_AMI } },
	{ F(AMI_SW_SAVE),	  0, { AMI },		{ 0x123, TX_IRQ, RX_IRQ } },
	{ F(AMS_RING_CONFIGURE),  1, { NO_AMI } },
	{ F(AMS_RING_CONFIGURE),  2, { AMI, 1, 21 << 1 } },
	{ F(AMS_RING_CONFIGURE),  0, { AMI, 1, RING | 1, 0x5008, 9 } },
	{ F(AMS_RING_SAVE),	  1, { NO_AMI } },
	{ F(AMS_RING_SAVE),	  2, { 16 << 16 | AMI } },
	{ F(AMS_RING_SAVE),	  0, { 1 << 16 | AMI },	{ (RING | 1) << 1, 0x5008, 9 } },
	{ F(AMI_SW_ENABLE),	  1, { NO_AMI } },
	{ F(AMI_SW_ENABLE),	  0, { AMI } },
	{ F(AMI_SW_CONFIGURE),	  2, { AMI } },
	{ F(AMS_RING_CONFIGURE),  3, { AMI } },
	{ F(AMI_SW_DISABLE),	  1, { NO_AMI } },
	{ F(AMI_SW_DISABLE),	  0, { AMI } },
	{ F(AMI_SW_CONFIGURE),	  0, { AMI, 0x123 } },
	{ F(AMI_SW_RESET),	  1, { NO_AMI } },
	{ F(AMI_SW_RESET),	  0, { AMI } },
	{ F(AMI_SW_SAVE),	  0, { AMI } },
	{}
};

static const struct step hardware_amis[] = {
	{ PF(AMI_HW_CONFIGURE),	1, { HW, 2 << 21 } },
	{ PF(AMI_HW_CONFIGURE),	0, { HW, 1 << 25 | 4 << 21 | 0x123 } },
	{ PF(AMI_HW_SAVE),	0, { HW },		{ 1 << 25 | 4 << 21 | 0x123 } },
	{ PF(AMI_HW_SAVE),	1, { 4 << 16 } },
	{ PF(AMI_HW_RESET),	0, { HW } },
	{ PF(AMI_HW_SAVE),	0, { HW },		{ 3 << 21 } },

	{ PF(AMI_HW_MAP),	1, { 1, 9, NO_VF } },
	{ PF(AMI_HW_MAP),	0, { 1, 9, AMI },	{ 9 } },
	{ PF(AMI_HW_MAP),	2, { 1, 9, NO_AMI } },
	{ PF(AMI_HW_MAP),	3, { 1, 10, AMI } },
	{ PF(AMI_HW_CONFIGURE),	2, { HW, 3 << 21 } },
	{ PF(AMI_HW_SAVE),	2, { HW } },
	{ PF(AMI_HW_RESET),	1, { HW } },

	{ F(AMI_HW_CONFIGURE),	1, { NO_AMI } },
	{ F(AMI_HW_CONFIGURE),	0, { AMI, 0x123 } },
	{ F(AMI_HW_SAVE),	1, { NO_AMI } },
	{ F(AMI_HW_SAVE),	0, { AMI },		{ 0x123 } },
	{ F(AMI_HW_ENABLE),	1, { NO_AMI } },
	{ F(AMI_HW_ENABLE),	0, { AMI } },
	{ F(AMI_HW_CONFIGURE),	2, { AMI } },
	{ F(AMI_HW_DISABLE),	1, { NO_AMI } },
	{ F(AMI_HW_DISABLE),	0, { AMI } },
	{ F(AMI_HW_CONFIGURE),	0, { AMI, 0x321 } },
	{ F(AMI_HW_RESET),	1, { NO_AMI } },
	{ F(AMI_HW_RESET),	0, { AMI } },
	{ F(AMI_HW_SAVE),	0, { AMI } },
	{}
};

/* The first word of two ASNs; the second has a VF as its monitoring owner. */
#define OUT		(BIT(4) | 9)
#define BACK		(3 << 6 | BIT(5))

static const struct step asns[] = {
	{ PF(ASN_CREATE),	  0,
	  { OUT, SW, HW, 2 << 6, 100, 0x11, 0x22, [12] = 0x33, 3 << 10 } },
	{ PF(ASN_CREATE),	  1, { BACK, HW, SW, 0, 100, [13] = 3 << 10 } },
	{ PF(ASN_CREATE),	  2, { BACK, HW, SW, 0, 101, [13] = 2 << 10 } },
	{ PF(ASN_CREATE),	  3, { OUT, SW, HW, 2 << 6, 101, [13] = 3 << 10 } },
	{ PF(ASN_CREATE),	  0, { BACK, HW, SW, 0, 101, [13] = 9 << 10 } },

	{ F(AMS_PROF_CONFIGURE),  1, { NO_AMI } },
	{ F(AMS_PROF_CONFIGURE),  2, { 1 << 17 | AMI } },
	{ F(AMS_PROF_CONFIGURE),  3, { AMI } },
	{ F(AMS_PROF_CONFIGURE),  0, { TX2_OF_AMI, 3, 1, 0x5008, 9, 2 } },
	{ F(AMS_TRACE_CONFIGURE), 1, { NO_AMI } },
	{ F(AMS_TRACE_CONFIGURE), 2, { 1 << 17 | AMI } },
	{ F(AMS_TRACE_CONFIGURE), 3, { AMI } },
	{ F(AMS_TRACE_CONFIGURE), 0, { TX2_OF_AMI, 3 } },

	{ PF(ASN_DESTROY),	  0, { 100 },
	  { OUT, SW, HW, 2 << 6, 3 << 16 | 2, 0x11, 0x22, 3, 1, 0x5008, 9, 0x33, 3 << 10 } },
	{ PF(ASN_DESTROY),	  1, { 100 } },
	{}
};

static const struct step teardown[] = {
	{ PF(ASN_DESTROY),	0, { 101 },	{ BACK, HW, SW, 0, [12] = 9 << 10 } },
	{ PF(AMI_HW_UNMAP),	0, { HW } },
	{ F(AMI_HW_SAVE),	1, { AMI } },
	{}
};

/**
 * struct script - a run of commands on the PF
 * @test: the test
 * @pf: the PF
 * @seen: by opcode, a bit for each status that came
 */
struct script {
	struct kunit *test;
	struct revere_function *pf;
	u8 seen[OPCODES];
};

static void exchange(struct script *script, union revere_msg *msg, u16 status)
{
	u16 opcode = msg->header.opcode;

	KUNIT_EXPECT_EQ_MSG(script->test, revere_execute(script->pf, msg), 0, "opcode %u", opcode);
	KUNIT_EXPECT_EQ_MSG(script->test, msg->header.status, status, "opcode %u", opcode);
	script->seen[opcode] |= BIT(status);
}

static void run_step(struct script *script, const struct step *step)
{
	union revere_msg msg = revere_command(step->opcode);
	void *words = msg.bytes + sizeof(msg.header);

	memcpy(words, step->request, sizeof(step->request));
	scoped_guard(mutex, &script->pf->lock)
		exchange(script, &msg, step->status);
	KUNIT_EXPECT_MEMEQ_MSG(script->test, words, step->response, sizeof(step->response),
			       "opcode %u, status %u", step->opcode, step->status);
}

static void run_steps(struct script *script, const struct step *steps)
{
	for (; steps->opcode; steps++)
		run_step(script, steps);
}

/* The driver's lock keeps it from answering first. */
static void answer_a_trapped_command(struct script *script)
{
	union revere_msg request = revere_command(REVERE_FIRST_SOFTWARE_OPCODE);
	union revere_msg answer = revere_command(PF(F_TRAP_RESP)), response;
	struct raw_vf *vf = raw_take_vf(script->test);

	answer.dwords[0] |= 0x0042400000000000 | RAW_VF << 16;
	answer.dwords[1] = 0x1234;
	scoped_guard(mutex, &script->pf->lock) {
		raw_send(vf, &request);
		exchange(script, &answer, 0);
	}
	response = raw_receive(script->test, vf);
	KUNIT_EXPECT_EQ(script->test, response.dwords[0], 0x0000123400424000);
}

/* Each works while a page is there, and has status 1 once it is gone. */
static void use_memory(struct script *script)
{
	struct revere_backend *backend = script->pf->backend;
	struct revere_dma page = { .size = PAGE_SIZE };
	struct step map = { F(GET_AMI_MAP) }, flush = { F(PROF_TABLE_FLUSH) };
	struct step profile = { F(AMS_PROF_CONFIGURE), 0, { TX2_OF_AMI, 1, [5] = 1 } };
	struct step create = { PF(ASN_CREATE), 0, { OUT, SW, HW, 2 << 6, 100, [13] = 3 << 10 } };
	const struct step again = { PF(AMI_HW_MAP), 0, { 1, 9, AMI }, { 9 } };
	const struct revere_ami_map *mapped;

	KUNIT_ASSERT_EQ(script->test, backend->ops->alloc(backend, &page), 0);
	mapped = page.cpu;
	memcpy(&map.request[1], &page.address, sizeof(u64));
	memcpy(&profile.request[3], &page.address, sizeof(u64));

	run_step(script, &map);
	KUNIT_EXPECT_EQ(script->test, mapped->mapped[REVERE_AMI_SW][0], BIT(AMI));
	KUNIT_EXPECT_EQ(script->test, mapped->mapped[REVERE_AMI_HW][0], 0);
	run_step(script, &again);
	run_step(script, &create);
	run_step(script, &profile);
	run_step(script, &flush);

	backend->ops->free(backend, &page);
	map.status = 1;
	flush.status = 1;
	run_step(script, &map);
	run_step(script, &flush);
	KUNIT_EXPECT_EQ(script->test, revere_sim_take_audit(fixture_sim(script->test)).dma_faults,
			2);
}

static void each_command_has_each_status(struct kunit *test)
{
	struct script script = { test, fixture_function(test, REVERE_PF) };
	unsigned int commands = 0;

	run_steps(&script, probes_and_functions);
	run_steps(&script, software_amis);
	run_steps(&script, hardware_amis);
	run_steps(&script, asns);
	run_steps(&script, teardown);
	answer_a_trapped_command(&script);
	use_memory(&script);

	for (int opcode = 0; opcode < OPCODES; opcode++) {
		KUNIT_EXPECT_EQ_MSG(test, script.seen[opcode], BIT(statuses[opcode]) - 1,
				    "opcode %d", opcode);
		commands += !!script.seen[opcode];
	}
	KUNIT_EXPECT_EQ(test, commands, 37);
}

static void unassigned_opcodes_end_in_a_restart(struct kunit *test)
{
	struct revere_function *pf = fixture_function(test, REVERE_PF);

	for (int opcode = 0; opcode < OPCODES; opcode++) {
		union revere_msg msg = revere_command(opcode);

		if (statuses[opcode])
			continue;
		scoped_guard(mutex, &pf->lock)
			KUNIT_EXPECT_EQ(test, revere_execute(pf, &msg), -EIO);
		KUNIT_EXPECT_EQ(test, revere_sim_take_audit(fixture_sim(test)).violations, 1);
		WAIT_UNTIL(test, !READ_ONCE(pf->error));
	}
	round_trip(test, open_inverter(test, REVERE_PF), 4);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(each_command_has_each_status),
	KUNIT_CASE(unassigned_opcodes_end_in_a_restart),
	{}
};

static struct kunit_suite commands_suite = {
	.name = "revere_commands",
	.init = fixture_init,
	.test_cases = cases,
};

kunit_test_suite(commands_suite);
