// SPDX-License-Identifier: GPL-2.0
/* Faults on request, so that a driver's recovery can be tested. */

#include "revere_state.h"

static bool inject_ring_fault(struct revere_model *model, struct rvm_function *fn,
			      enum revere_direction direction, u32 argument)
{
	struct rvm_ami *ami = rvm_local_ami(fn, REVERE_AMI_SW, argument >> 16);
	u16 ams = argument;

	if (!ami || ams >= REVERE_MODEL_AMS)
		return false;
	rvm_ring_fault(model, &rvm_to_sw(ami)->rings[direction][ams], 0);
	return true;
}

static bool inject_wild_index(struct revere_model *model, struct rvm_function *fn, u32 which)
{
	struct rvm_ring *ring;

	if (which >= REVERE_MGT_RINGS)
		return false;
	ring = rvm_mgt_ring(fn, which);
	ring->wild = true;
	rvm_ring_write_back(model, ring);
	rvm_ring_update_digest(model, ring);
	return true;
}

static bool inject_invalid_vector(struct revere_model *model, struct rvm_function *fn, u32 id)
{
	struct rvm_ami *ami = rvm_local_ami(fn, REVERE_AMI_SW, id);

	if (!ami)
		return false;
	rvm_raise_invalid_vector(model, ami, REVERE_RX);
	return true;
}

static bool inject(struct revere_model *model, struct rvm_function *fn, u16 fault, u32 argument)
{
	switch (fault) {
	case REVERE_FAULT_ERROR_STATE:
		if (!argument || argument > FIELD_MAX(REVERE_SR_ERROR_STATE))
			return false;
		rvm_set_error(model, fn, argument);
		return true;
	case REVERE_FAULT_NO_RESPONSE:
	case REVERE_FAULT_LATE_RESPONSE:
	case REVERE_FAULT_WRONG_RESPONSE:
	case REVERE_FAULT_STATUS:
		fn->regs.command_fault = fault;
		fn->regs.command_fault_argument = argument;
		return true;
	case REVERE_FAULT_WILD_INDEX:
		return inject_wild_index(model, fn, argument);
	case REVERE_FAULT_TX_RING:
		return inject_ring_fault(model, fn, REVERE_TX, argument);
	case REVERE_FAULT_RX_RING:
		return inject_ring_fault(model, fn, REVERE_RX, argument);
	case REVERE_FAULT_INVALID_VECTOR:
		return inject_invalid_vector(model, fn, argument);
	default:
		return false;
	}
}

void rvm_inject(struct revere_model *model, u64 request)
{
	u32 number = FIELD_GET(REVERE_INJECT_FUNCTION, request);

	if (number >= REVERE_MODEL_FUNCTIONS ||
	    !inject(model, &model->functions[number], FIELD_GET(REVERE_INJECT_FAULT, request),
		    FIELD_GET(REVERE_INJECT_ARGUMENT, request)))
		rvm_violation(model, &model->functions[REVERE_PF], "cannot inject", request);
}
