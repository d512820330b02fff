// SPDX-License-Identifier: GPL-2.0
/* The command, response and exception rings, and trapping between a VF and the PF. */

#include "revere_command.h"

/* For each function, before the others and the host get a turn. */
#define COMMANDS_PER_RUN	32
#define NS_PER_US		1000ULL

static bool post(struct revere_model *model, struct rvm_function *fn, struct rvm_ring *ring,
		 const union revere_msg *message, u16 if_full, u16 if_faulting)
{
	if (!rvm_ring_has_room(ring)) {
		rvm_set_error(model, fn, if_full);
		return false;
	}
	if (!rvm_ring_fill(model, ring, sizeof(*message), message, sizeof(*message))) {
		rvm_set_error(model, fn, if_faulting);
		return false;
	}
	rvm_ring_advance(model, ring);
	return true;
}

/* Returns whether this fault was injected, and uses it up. */
static bool take_fault(struct rvm_function *fn, enum revere_fault fault)
{
	if (fn->regs.command_fault != fault)
		return false;
	fn->regs.command_fault = 0;
	return true;
}

bool rvm_respond(struct revere_model *model, struct rvm_function *fn, union revere_msg *response)
{
	struct rvm_ring *ring = rvm_mgt_ring(fn, REVERE_MGT_RESPONSE);

	if (take_fault(fn, REVERE_FAULT_NO_RESPONSE))
		return false;
	if (take_fault(fn, REVERE_FAULT_WRONG_RESPONSE))
		response->header.opcode = fn->regs.command_fault_argument;

	if (!rvm_ring_has_room(ring))
		rvm_violation(model, fn, "no room for the response to command",
			      response->header.opcode);
	return post(model, fn, ring, response, REVERE_ERROR_RESPONSE_FULL,
		    REVERE_ERROR_RESPONSE_FAULT);
}

void rvm_raise(struct revere_model *model, struct rvm_function *fn,
	       const union revere_msg *exception)
{
	post(model, fn, rvm_mgt_ring(fn, REVERE_MGT_EXCEPTION), exception,
	     REVERE_ERROR_EXCEPTION_FULL, REVERE_ERROR_EXCEPTION_FAULT);
}

void rvm_raise_invalid_vector(struct revere_model *model, const struct rvm_ami *ami,
			      enum revere_direction direction)
{
	union revere_msg exception = {};

	exception.header.opcode = REVERE_E_F_AMI_RING_INVALID_VECTOR;
	exception.ami_exception.ami = ami->id;
	exception.ami_exception.detail = FIELD_PREP(REVERE_INVALID_VECTOR_TX, direction);
	rvm_raise(model, ami->owner, &exception);
}

/* Returns whether a command was consumed. */
static bool run_command(struct revere_model *model, struct rvm_function *fn)
{
	struct rvm_ring *ring = rvm_mgt_ring(fn, REVERE_MGT_COMMAND);
	union revere_msg request, response = {};
	bool traps;

	if (!rvm_is_running(model, fn) || !rvm_ring_used(ring))
		return false;

	if (take_fault(fn, REVERE_FAULT_LATE_RESPONSE))
		fn->regs.commands_at = model->now + fn->regs.command_fault_argument * NS_PER_US;
	if (fn->regs.commands_at > model->now) {
		model->management_at = rvm_min(model->management_at, fn->regs.commands_at);
		return false;
	}

	if (!rvm_ring_fetch(model, ring, &request, sizeof(request))) {
		rvm_set_error(model, fn, REVERE_ERROR_COMMAND_FAULT);
		return false;
	}
	traps = fn->trap.enabled && rvm_command_traps(request.header.opcode);
	if (traps && fn->trap.awaited)
		return false;
	rvm_ring_advance(model, ring);

	if (take_fault(fn, REVERE_FAULT_STATUS)) {
		response.header.opcode = request.header.opcode;
		response.header.status = fn->regs.command_fault_argument;
		rvm_respond(model, fn, &response);
	} else if (traps) {
		fn->trap.command = request;
		fn->trap.awaited = true;
		fn->trap.held = true;
	} else {
		rvm_command_execute(model, fn, &request);
	}
	return true;
}

/* VFs get only half the PF's exception ring, so that they cannot make it overflow. */
static bool pf_takes_reports(struct revere_model *model)
{
	struct rvm_function *pf = &model->functions[REVERE_PF];
	struct rvm_ring *ring = rvm_mgt_ring(pf, REVERE_MGT_EXCEPTION);

	return rvm_is_running(model, pf) && ring->base &&
	       2 * rvm_ring_used(ring) < rvm_ring_slots(ring);
}

/* Returns whether the VF had something to tell the PF. */
static bool report(struct revere_model *model, struct rvm_function *vf)
{
	struct rvm_trap *trap = &vf->trap;
	union revere_msg exception = {};

	if (trap->reset_unreported) {
		trap->reset_unreported = false;
		exception.header.opcode = REVERE_E_PF_VF_RESET;
		exception.id.id = vf->number;
	} else if (trap->held && !trap->owed) {
		trap->held = false;
		trap->owed = true;
		exception.trapped_cmd.opcode = REVERE_E_PF_TRAPPED_CMD;
		exception.trapped_cmd.function = vf->number;
		exception.trapped_cmd.trapped_opcode = trap->command.header.opcode;
		memcpy(&exception.bytes[REVERE_TRAP_PAYLOAD],
		       &trap->command.bytes[sizeof(struct revere_header)],
		       REVERE_TRAP_PAYLOAD_BYTES);
	} else {
		return false;
	}
	rvm_raise(model, &model->functions[REVERE_PF], &exception);
	return true;
}

/* VFs take turns. Each has at most two things to report. */
static void report_to_pf(struct revere_model *model)
{
	u16 number = model->last_reporter;

	for (u32 turn = 0; turn < 2 * REVERE_MAX_VFS && pf_takes_reports(model); turn++) {
		number = number % REVERE_MAX_VFS + 1;
		if (report(model, &model->functions[number]))
			model->last_reporter = number;
	}
}

void rvm_management_run(struct revere_model *model)
{
	model->management_at = REVERE_NEVER;

	/* The PF goes first, since its commands can let a VF's go on. */
	for (u32 i = 0; i < REVERE_MODEL_FUNCTIONS; i++) {
		u32 commands = 0;

		while (commands < COMMANDS_PER_RUN && run_command(model, &model->functions[i]))
			commands++;
		if (commands == COMMANDS_PER_RUN)
			model->management_at = model->now;
	}
	report_to_pf(model);
}

int rvm_pf_f_trap_configure(const struct rvm_call *call)
{
	const struct revere_trap_configure *request = &call->request->trap_configure;
	struct rvm_function *vf = rvm_find_vf(call->model, request->function);

	if (!vf)
		return REVERE_BAD_FUNCTION;
	if (vf->enabled)
		return REVERE_TRAP_CONFIGURE_VF_ENABLED;

	vf->trap = (struct rvm_trap){ .enabled = request->flags & REVERE_TRAP_ENABLE };
	return REVERE_OK;
}

int rvm_pf_f_trap_resp(const struct rvm_call *call)
{
	const struct revere_trap_resp *request = &call->request->trap_resp;
	struct rvm_function *vf = rvm_find_vf(call->model, request->function);
	union revere_msg response = {};

	if (!vf || !vf->trap.owed)
		return REVERE_TRAP_RESP_UNDELIVERED;
	vf->trap.owed = false;

	/* The VF has been reset since it asked, and may have asked again. */
	if (!vf->trap.awaited || vf->trap.held)
		return REVERE_TRAP_RESP_UNDELIVERED;
	vf->trap.awaited = false;

	response.header = request->response;
	memcpy(&response.bytes[sizeof(response.header)], &call->request->bytes[REVERE_TRAP_PAYLOAD],
	       REVERE_TRAP_PAYLOAD_BYTES);
	if (!rvm_is_running(call->model, vf) || !rvm_respond(call->model, vf, &response))
		return REVERE_TRAP_RESP_UNDELIVERED;
	return REVERE_OK;
}
