/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_COMMAND_H
#define _REVERE_COMMAND_H

#include "function.h"

static inline union revere_msg revere_id_command(u16 opcode, u16 id)
{
	union revere_msg msg = {};

	msg.header.opcode = opcode;
	msg.id.id = id;
	return msg;
}

static inline union revere_msg revere_command(u16 opcode)
{
	return revere_id_command(opcode, 0);
}

static inline union revere_msg revere_tune_command(u32 asn, u8 prio, u8 credits, u16 monitor)
{
	struct revere_asn_tune tune = { { REVERE_PF_ASN_TUNE }, asn, prio, credits, monitor };
	union revere_msg msg = {};

	memcpy(&msg, &tune, sizeof(tune));
	return msg;
}

static inline void *revere_ring_slot(const struct revere_ring *ring)
{
	return ring->dma.cpu + (ring->index & (ring->slots - 1)) * ring->slot_size;
}

int revere_ring_alloc(struct revere_function *fn, enum revere_mgt_ring id, u32 slots,
		      u32 slot_size);
void revere_ring_start(struct revere_function *fn, enum revere_mgt_ring id, u32 log2_threshold);
u64 revere_ring_written(struct revere_function *fn, enum revere_mgt_ring id);
int revere_ring_pending(struct revere_function *fn, enum revere_mgt_ring id);
void revere_ring_release(struct revere_function *fn, enum revere_mgt_ring id);

int revere_execute(struct revere_function *fn, union revere_msg *msg);
int revere_status_to_errno(struct revere_function *fn, const union revere_msg *response);
int revere_call(struct revere_function *fn, union revere_msg *msg);
int revere_call_id(struct revere_function *fn, u16 opcode, u16 id);

#endif /* _REVERE_COMMAND_H */
