// SPDX-License-Identifier: GPL-2.0
/*
 * The management rings, and commands.
 *
 * Responses carry no tag. So only one command is outstanding, and after a
 * timeout the function is reset: a late response could pass for another's.
 */

#include <kunit/visibility.h>
#include <linux/iopoll.h>
#include <linux/log2.h>

#include "command.h"

#define POLL_US			250
#define TIMEOUT_US		USEC_PER_SEC
/* A trapped command waits for the PF's driver, which may be waiting itself. */
#define TRAPPED_TIMEOUT_US	(5 * TIMEOUT_US)

/* The AMS of one of the rings that the device fills. */
static u32 rx_ams(enum revere_mgt_ring id)
{
	return id - REVERE_MGT_RESPONSE + REVERE_AMS_RESPONSE;
}

int revere_ring_alloc(struct revere_function *fn, enum revere_mgt_ring id, u32 slots,
		      u32 slot_size)
{
	struct revere_ring *ring = &fn->rings[id];

	ring->slots = min(slots, fn->info.max_slots);
	ring->slot_size = slot_size;
	return revere_dma_alloc(fn, &ring->dma, ring->slots * slot_size);
}

void revere_ring_start(struct revere_function *fn, enum revere_mgt_ring id, u32 log2_threshold)
{
	struct revere_ring *ring = &fn->rings[id];

	ring->index = 0;
	revere_write(fn, REVERE_MSK_CTRL(id),
		     FIELD_PREP(REVERE_MSK_LOG2_SIZE, ilog2(ring->slots)) |
		     FIELD_PREP(REVERE_MSK_THRESHOLD, log2_threshold));
	revere_write(fn, REVERE_MSK_BASE_PTR(id), ring->dma.address);
}

/* The device's index, not yet checked. */
u64 revere_ring_written(struct revere_function *fn, enum revere_mgt_ring id)
{
	return revere_read(fn, REVERE_MGT_AMI + REVERE_RX_WRITE_INDEX(rx_ams(id)));
}

/* Returns how many messages may be read, or -EPROTO if the device's index is wild. */
int revere_ring_pending(struct revere_function *fn, enum revere_mgt_ring id)
{
	struct revere_ring *ring = &fn->rings[id];
	u64 write = revere_ring_written(fn, id);

	return write - ring->index > ring->slots ? -EPROTO : write - ring->index;
}

/* Gives the slots before &revere_ring.index back to the device. */
void revere_ring_release(struct revere_function *fn, enum revere_mgt_ring id)
{
	/* writeq() orders only earlier stores, and the slots were read. */
	dma_rmb();
	revere_write(fn, REVERE_MGT_AMI + REVERE_RX_READ_INDEX(rx_ams(id)), fn->rings[id].index);
}

static int poll_response(struct revere_function *fn)
{
	return revere_ring_pending(fn, REVERE_MGT_RESPONSE) ?: revere_check_health(fn);
}

/**
 * revere_execute() - send a command and wait for its response
 * @fn: the function, locked
 * @msg: the command, replaced by the response
 *
 * Return: 0 if there is a response, whatever its status. Otherwise the
 * function has been stopped, and this is the error.
 */
int revere_execute(struct revere_function *fn, union revere_msg *msg)
{
	struct revere_ring *commands = &fn->rings[REVERE_MGT_COMMAND];
	struct revere_ring *responses = &fn->rings[REVERE_MGT_RESPONSE];
	u64 timeout_us = revere_is_pf(fn) ? TIMEOUT_US : TRAPPED_TIMEOUT_US;
	u16 opcode = msg->header.opcode;
	int ret;

	lockdep_assert_held(&fn->lock);

	ret = revere_check_health(fn);
	if (ret)
		return ret;
	if (revere_ring_pending(fn, REVERE_MGT_RESPONSE))
		return revere_fail(fn, -EPROTO, "a response to no command");

	memcpy(revere_ring_slot(commands), msg, sizeof(*msg));
	revere_write(fn, REVERE_MGT_AMI + REVERE_TX_WRITE_INDEX(REVERE_AMS_COMMAND),
		     ++commands->index);

	if (read_poll_timeout(poll_response, ret, ret, POLL_US, timeout_us, false, fn))
		return revere_fail(fn, -ETIMEDOUT, "no response to command %u", opcode);
	if (ret < 0)
		return revere_fail(fn, ret, "the response ring has a wild index");

	memcpy(msg, revere_ring_slot(responses), sizeof(*msg));
	responses->index++;
	revere_ring_release(fn, REVERE_MGT_RESPONSE);

	if (msg->header.opcode != opcode)
		return revere_fail(fn, -EPROTO, "response %u to command %u", msg->header.opcode,
				   opcode);
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(revere_execute);

int revere_status_to_errno(struct revere_function *fn, const union revere_msg *response)
{
	u16 opcode = response->header.opcode, status = response->header.status;

	if (status == REVERE_OK)
		return 0;
	if (status == REVERE_TRAP_OVER_QUOTA)
		return -EDQUOT;
	if (status == REVERE_TRAP_DENIED)
		return -EACCES;
	if (status == REVERE_TRAP_OVER_CEILING)
		return -EKEYREJECTED;

	/* The driver lets the other side pick these ids, so none is left. */
	if (((opcode == REVERE_PF_AMI_SW_MAP || opcode == REVERE_PF_AMI_HW_MAP) &&
	     status == REVERE_MAP_PHY_TAKEN) ||
	    (opcode == REVERE_PF_ASN_CREATE && status == REVERE_ASN_CREATE_ID_TAKEN))
		return -ENOSPC;

	dev_err_ratelimited(fn->backend->dev, "command %u failed with status %u\n", opcode, status);
	return -EIO;
}

/* As revere_execute(), for a command that is expected to succeed. */
int revere_call(struct revere_function *fn, union revere_msg *msg)
{
	return revere_execute(fn, msg) ?: revere_status_to_errno(fn, msg);
}

int revere_call_id(struct revere_function *fn, u16 opcode, u16 id)
{
	union revere_msg msg = revere_id_command(opcode, id);

	return revere_call(fn, &msg);
}
