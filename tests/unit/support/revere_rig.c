// SPDX-License-Identifier: GPL-2.0

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "revere_rig.h"

struct rig rig;

static u8 *reach(const struct revere_requester *requester, u64 address, u32 bytes)
{
	rig.dmas++;
	rig.requesters[requester->function] = *requester;
	if (address < RIG_MEMORY || address + bytes > RIG_MEMORY + RIG_MEMORY_BYTES)
		return NULL;
	return rig_memory(requester->function, address);
}

static bool dma_read(struct revere_host *host, const struct revere_requester *requester,
		     u64 address, void *data, u32 bytes)
{
	const u8 *memory = reach(requester, address, bytes);

	return memory && memcpy(data, memory, bytes);
}

static bool dma_write(struct revere_host *host, const struct revere_requester *requester,
		      u64 address, const void *data, u32 bytes)
{
	u8 *memory = reach(requester, address, bytes);

	if (rig.before_write)
		rig.before_write(address);
	return memory && memcpy(memory, data, bytes);
}

static void interrupt(struct revere_host *host, u16 function, u32 vector)
{
	assert_true(vector < (function == PF ? REVERE_PF_VECTORS : REVERE_VF_VECTORS));
	rig.interrupts[function][vector]++;
}

static u64 now(struct revere_host *host)
{
	return rig.now;
}

static void set_timer(struct revere_host *host, u64 when)
{
	rig.timer = when;
}

static void violation(struct revere_host *host, const char *message)
{
	rig.violations++;
	snprintf(rig.violation, sizeof(rig.violation), "%s", message);
}

int rig_set_up(void **state)
{
	rig = (struct rig){
		.host = {
			.product = REVERE_PRODUCT_SIM,
			.pasid_width = 20,
			.dma_read = dma_read,
			.dma_write = dma_write,
			.interrupt = interrupt,
			.now = now,
			.set_timer = set_timer,
			.violation = violation,
		},
		.model = malloc(revere_model_size()),
		.now = 1000000,
		.timer = REVERE_NEVER,
	};
	for (u32 i = 0; i < REVERE_MODEL_FUNCTIONS; i++)
		rig.memory[i] = mmap(NULL, RIG_MEMORY_BYTES, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memset(rig.model, 0xde, revere_model_size());
	revere_model_init(rig.model, &rig.host);
	rig_start(PF);
	return 0;
}

int rig_tear_down(void **state)
{
	for (u32 i = 0; i < REVERE_MODEL_FUNCTIONS; i++)
		munmap(rig.memory[i], RIG_MEMORY_BYTES);
	free(rig.model);
	if (rig.violations)
		fail_msg("unexpected violation: %s", rig.violation);
	return 0;
}

/* Time passes, and the model runs only when its timer asks. */
void rig_wait(u64 ns)
{
	u64 end = rig.now + ns;

	while (rig.timer <= end) {
		if (rig.timer > rig.now)
			rig.now = rig.timer;
		rig.timer = REVERE_NEVER;
		revere_model_run(rig.model);
	}
	rig.now = end;
}

void rig_expect_violation(const char *part)
{
	assert_int_equal(rig.violations, 1);
	if (!strstr(rig.violation, part))
		fail_msg("no '%s' in '%s'", part, rig.violation);
	rig.violations = 0;
}

u64 rig_allocate(u16 function, u64 bytes)
{
	u64 address = RIG_MEMORY + rig.allocated[function];

	rig.allocated[function] += (bytes + 0xfff) & REVERE_ADDRESS_4K;
	assert_true(rig.allocated[function] <= RIG_MEMORY_BYTES);
	return address;
}

void *rig_memory(u16 function, u64 address)
{
	return rig.memory[function] + (address - RIG_MEMORY);
}

u64 rig_read(u16 function, u64 offset)
{
	return revere_model_read(rig.model, function, offset, 8);
}

void rig_write(u16 function, u64 offset, u64 value)
{
	revere_model_write(rig.model, function, offset, value, 8);
}

void rig_inject(u16 function, enum revere_fault fault, u32 argument)
{
	rig_write(PF, REVERE_INJECT, FIELD_PREP(REVERE_INJECT_ARGUMENT, argument) |
		  FIELD_PREP(REVERE_INJECT_FUNCTION, function) | fault);
}

void rig_set_mgt_ring(u16 function, enum revere_mgt_ring ring, u64 base, u8 log2_size)
{
	rig_write(function, REVERE_MSK_BASE_PTR(ring), base);
	rig_write(function, REVERE_MSK_CTRL(ring), log2_size);
}

/* Enables a function, with tracing and profiling on but no trace ring. */
void rig_start(u16 function)
{
	for (u32 ring = REVERE_MGT_COMMAND; ring <= REVERE_MGT_EXCEPTION; ring++)
		rig_set_mgt_ring(function, ring, rig_allocate(function, 0x1000), RIG_MGT_LOG2_SIZE);
	rig_write(function, REVERE_CR, REVERE_CR_AMU_EN | REVERE_CR_TRACE_EN |
		  REVERE_CR_ASN_PROF_EN);
	if (function != PF)
		DO(PF, REVERE_PF_F_ENABLE, function);
}

static void *mgt_slot(u16 function, enum revere_mgt_ring ring, u64 index)
{
	u64 slots = 1 << FIELD_GET(REVERE_MSK_LOG2_SIZE, rig_read(function, REVERE_MSK_CTRL(ring)));

	return rig_memory(function, rig_read(function, REVERE_MSK_BASE_PTR(ring)) +
			  index % slots * REVERE_MGT_MSG_BYTES);
}

void rig_post(u16 function, const u32 words[16])
{
	u32 doorbell = REVERE_MGT_AMI + REVERE_TX_WRITE_INDEX(REVERE_AMS_COMMAND);
	u64 index = rig_read(function, doorbell);

	memcpy(mgt_slot(function, REVERE_MGT_COMMAND, index), words, REVERE_MGT_MSG_BYTES);
	rig_write(function, doorbell, index + 1);
}

static bool take(u16 function, enum revere_mgt_ring ring, u32 ams)
{
	u64 index = rig_read(function, REVERE_MGT_AMI + REVERE_RX_READ_INDEX(ams));

	if (index == rig_read(function, REVERE_MGT_AMI + REVERE_RX_WRITE_INDEX(ams)))
		return false;
	memcpy(rig.words, mgt_slot(function, ring, index), sizeof(rig.words));
	rig_write(function, REVERE_MGT_AMI + REVERE_RX_READ_INDEX(ams), index + 1);
	return true;
}

int rig_take_response(u16 function)
{
	if (!take(function, REVERE_MGT_RESPONSE, REVERE_AMS_RESPONSE))
		return RIG_NO_RESPONSE;
	return rig.response.header.status;
}

int rig_command(u16 function, const u32 words[16])
{
	int status;

	rig_post(function, words);
	status = rig_take_response(function);
	if (status != RIG_NO_RESPONSE)
		assert_int_equal(rig.response.header.opcode, (u16)words[0]);
	return status;
}

/* Returns its opcode, or 0 if there is none. */
int rig_take_exception(u16 function)
{
	if (!take(function, REVERE_MGT_EXCEPTION, REVERE_AMS_EXCEPTION))
		return 0;
	return rig.response.header.opcode;
}

static u32 slot_bytes(const struct rig_session *session)
{
	return REVERE_MSG_BYTES(session->log2_length);
}

/* Maps and enables the session's AMI-SW, with rings for AMS 0 but no ASN. */
void rig_add_sw(struct rig_session *session)
{
	u16 function = session->function;

	session->log2_length = session->log2_length ?: REVERE_MODEL_MIN_LOG2_LENGTH;
	session->ami = rig.sessions++;
	session->asn = 2 * session->ami;
	DO(PF, REVERE_PF_AMI_SW_MAP, session->ami, function << 16 | session->ami);
	for (u32 tx = REVERE_RX; tx <= REVERE_TX; tx++) {
		session->rings[tx] = rig_allocate(function,
						  slot_bytes(session) << session->log2_size);
		DO(function, REVERE_F_AMS_RING_CONFIGURE, session->ami, tx << 6,
		   session->log2_size << 1 | (tx ? 0 : session->rx_control), session->rings[tx]);
	}
	DO(function, REVERE_F_AMI_SW_ENABLE, session->ami);
}

/* Maps and enables an AMI-HW. Returns the word that names it in PF_ASN_CREATE. */
u32 rig_add_hw(u16 function, u16 aha, u16 id)
{
	DO(PF, REVERE_PF_AMI_HW_MAP, aha, id, function << 16 | id);
	DO(function, REVERE_F_AMI_HW_ENABLE, id);
	return aha << 16 | id;
}

/* Creates an ASN between two AMSs numbered 0, with the session's settings. */
void rig_connect(const struct rig_session *session, u32 asn, u32 types, u32 src, u32 dst)
{
	DO(PF, REVERE_PF_ASN_CREATE, session->monitor << 6 | types | session->prio, src, dst, 0,
	   asn, [14] = session->log2_length << 10);
}

void rig_open(struct rig_session *session)
{
	u32 hw;

	rig_add_sw(session);
	if (session->aha == RIG_LOOPBACK) {
		rig_connect(session, session->asn, 0, session->ami, session->ami);
		return;
	}
	hw = rig_add_hw(session->function, session->aha, session->ami);
	rig_connect(session, session->asn, REVERE_ASN_DST_HW, session->ami, hw);
	rig_connect(session, session->asn + 1, REVERE_ASN_SRC_HW, hw, session->ami);
}

u64 rig_ami_read(const struct rig_session *session, u32 offset)
{
	return rig_read(session->function, REVERE_AMI_SW_PAGE(session->ami) + offset);
}

void rig_ami_write(const struct rig_session *session, u32 offset, u64 value)
{
	rig_write(session->function, REVERE_AMI_SW_PAGE(session->ami) + offset, value);
}

u64 *rig_slot(const struct rig_session *session, enum revere_direction direction, u64 index)
{
	return rig_memory(session->function, session->rings[direction] +
			  index % (1 << session->log2_size) * slot_bytes(session));
}

u64 rig_payload(const struct rig_session *session, u64 index, u32 dword)
{
	return (u64)session->ami << 48 ^ index << 12 ^ dword;
}

void rig_send(struct rig_session *session, u32 messages)
{
	for (; messages; messages--, session->sent++) {
		u64 *slot = rig_slot(session, REVERE_TX, session->sent);

		for (u32 i = 0; i < slot_bytes(session) / 8; i++)
			slot[i] = rig_payload(session, session->sent, i);
	}
	rig_ami_write(session, REVERE_TX_WRITE_INDEX(0), session->sent);
}

/* Checks and takes the replies that have come. Returns how many. */
u32 rig_receive(struct rig_session *session)
{
	u32 count = rig_ami_read(session, REVERE_RX_WRITE_INDEX(0)) - session->received;
	u64 flip = session->aha == REVERE_AHA_INVERTER ? ~0ULL : 0;

	for (u32 left = count; left; left--, session->received++) {
		const u64 *slot = rig_slot(session, REVERE_RX, session->received);

		for (u32 i = 0; i < slot_bytes(session) / 8; i++)
			if ((slot[i] ^ flip) != rig_payload(session, session->received, i))
				fail_msg("message %llu is wrong", session->received);
	}
	rig_ami_write(session, REVERE_RX_READ_INDEX(0), session->received);
	return count;
}

void rig_exchange(struct rig_session *session, u32 messages)
{
	rig_send(session, messages);
	rig_wait(RIG_LONG_NS);
	assert_int_equal(rig_receive(session), messages);
}
