/* SPDX-License-Identifier: GPL-2.0 */
/* A host for the Revere model, with a clock that tests move, and a little of a driver. */
#ifndef _TESTS_REVERE_RIG_H
#define _TESTS_REVERE_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "model/revere.h"

/* Each function has memory of its own at these addresses. All others fault. */
#define RIG_MEMORY		0x100000
#define RIG_MEMORY_BYTES	0x1000000
#define RIG_UNMAPPED		0x8000000

#define RIG_MGT_LOG2_SIZE	3
#define RIG_NO_RESPONSE		(-1)
#define RIG_LOOPBACK		(-1)
#define RIG_LONG_NS		10000000

#define PF			REVERE_PF

struct rig {
	struct revere_host host;
	struct revere_model *model;
	u64 now;
	u64 timer;

	u8 *memory[REVERE_MODEL_FUNCTIONS];
	u64 allocated[REVERE_MODEL_FUNCTIONS];
	u64 dmas;
	struct revere_requester requesters[REVERE_MODEL_FUNCTIONS];	/* the latest */
	/* Called before each DMA write, if set. */
	void (*before_write)(u64 address);

	u32 interrupts[REVERE_MODEL_FUNCTIONS][REVERE_PF_VECTORS];
	u32 violations;
	char violation[128];

	u16 sessions;
	union {
		union revere_msg response;
		u32 words[16];
	};
};

extern struct rig rig;

/* An AMI-SW and its way back to itself. Set the first group of fields. */
struct rig_session {
	u16 function;
	int aha;			/* or RIG_LOOPBACK */
	u8 log2_length;			/* 0 for 64 bytes */
	u8 log2_size;
	u8 prio;
	u16 monitor;
	u32 rx_control;			/* more than the size */

	u16 ami;			/* every id of both its AMIs, local and physical */
	u32 asn;			/* the way back from an agent is the next */
	u64 rings[2];
	u64 sent;
	u64 received;
};

int rig_set_up(void **state);
int rig_tear_down(void **state);
#define RIG_TEST(test)		cmocka_unit_test_setup_teardown(test, rig_set_up, rig_tear_down)

void rig_wait(u64 ns);
void rig_expect_violation(const char *part);
u64 rig_allocate(u16 function, u64 bytes);
void *rig_memory(u16 function, u64 address);
u64 rig_read(u16 function, u64 offset);
void rig_write(u16 function, u64 offset, u64 value);
void rig_inject(u16 function, enum revere_fault fault, u32 argument);

void rig_set_mgt_ring(u16 function, enum revere_mgt_ring ring, u64 base, u8 log2_size);
void rig_start(u16 function);
void rig_post(u16 function, const u32 words[16]);
int rig_take_response(u16 function);
int rig_command(u16 function, const u32 words[16]);
int rig_take_exception(u16 function);

/* These take a command's 32-bit words. The status, or RIG_NO_RESPONSE, is returned. */
#define WORDS(...)		((const u32[16]) { __VA_ARGS__ })
#define TRY(function, ...)	rig_command(function, WORDS(__VA_ARGS__))
#define DO(function, ...)	assert_int_equal(TRY(function, __VA_ARGS__), REVERE_OK)
/* Compares all of the last response or exception. */
#define EXPECT(...)		assert_memory_equal(rig.words, WORDS(__VA_ARGS__), 64)

void rig_add_sw(struct rig_session *session);
u32 rig_add_hw(u16 function, u16 aha, u16 id);
void rig_connect(const struct rig_session *session, u32 asn, u32 types, u32 src, u32 dst);
void rig_open(struct rig_session *session);
u64 rig_ami_read(const struct rig_session *session, u32 offset);
void rig_ami_write(const struct rig_session *session, u32 offset, u64 value);
u64 *rig_slot(const struct rig_session *session, enum revere_direction direction, u64 index);
u64 rig_payload(const struct rig_session *session, u64 index, u32 dword);
void rig_send(struct rig_session *session, u32 messages);
u32 rig_receive(struct rig_session *session);
void rig_exchange(struct rig_session *session, u32 messages);

#endif /* _TESTS_REVERE_RIG_H */
