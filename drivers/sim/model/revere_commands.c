// SPDX-License-Identifier: GPL-2.0
/* Revere's command set: who may send what, and the commands about whole functions. */

#include "revere_command.h"

#define REFUSED		(-1)

int rvm_refuse(const struct rvm_call *call, const char *why)
{
	char what[64];

	__builtin_snprintf(what, sizeof(what), "%s in command", why);
	rvm_violation(call->model, call->caller, what, call->request->header.opcode);
	rvm_set_error(call->model, call->caller, REVERE_ERROR_BAD_COMMAND);
	return REFUSED;
}

struct rvm_function *rvm_find_function(struct revere_model *model, u32 number)
{
	return number < REVERE_MODEL_FUNCTIONS ? &model->functions[number] : NULL;
}

struct rvm_function *rvm_find_vf(struct revere_model *model, u32 number)
{
	return number == REVERE_PF ? NULL : rvm_find_function(model, number);
}

static int pf_probe(const struct rvm_call *call)
{
	struct revere_pf_probe_resp *response = &call->response->pf_probe_resp;

	response->max_ami_sw = REVERE_MODEL_SW_AMIS;
	response->max_asn = REVERE_MODEL_ASNS;
	response->num_aha = REVERE_MODEL_AHAS;
	return REVERE_OK;
}

static int f_probe(const struct rvm_call *call)
{
	struct revere_f_probe_resp *response = &call->response->f_probe_resp;
	u8 pasid_width = call->model->host->pasid_width;

	response->prof_counters = REVERE_PROF_COUNTERS;
	response->ami_per_f_m1 = rvm_local_ids(call->caller) - 1;
	if (pasid_width)
		response->pasid = FIELD_PREP(REVERE_PROBE_PASID_WIDTH, pasid_width) |
				  REVERE_PROBE_PASID_SUPPORTED;
	return REVERE_OK;
}

static int pf_probe_aha(const struct rvm_call *call)
{
	if (call->request->id.id >= REVERE_MODEL_AHAS)
		return REVERE_BAD_AHA;
	call->response->probe_aha_resp.iidr = rvm_agent_iidr(call->request->id.id);
	return REVERE_OK;
}

static int pf_f_enable(const struct rvm_call *call)
{
	struct rvm_function *vf = rvm_find_vf(call->model, call->request->id.id);

	if (!vf)
		return REVERE_BAD_FUNCTION;
	vf->enabled = true;
	return REVERE_OK;
}

static int pf_f_disable(const struct rvm_call *call)
{
	struct rvm_function *vf = rvm_find_vf(call->model, call->request->id.id);

	if (!vf)
		return REVERE_BAD_FUNCTION;
	vf->enabled = false;
	call->response->f_disable_resp.flags = FIELD_PREP(REVERE_TRAP_ENABLE, vf->trap.enabled);
	return REVERE_OK;
}

/* The bits of each request that are not reserved. */

#define ALL16		0xffff
#define ALL32		0xffffffff
#define ALL64		(~0ULL)
#define PASID_FIELDS	(REVERE_PASID | REVERE_PASID_ENABLED)
#define IRQ_FIELDS	(REVERE_IRQ_VECTOR | REVERE_IRQ_ENABLE)
#define SOCKET_FIELDS	(REVERE_SOCKET_AMS | REVERE_SOCKET_TX)
#define TRACE_FIELDS	(REVERE_TRACE_CTL_EN | REVERE_TRACE_CTL_INC_MSG | REVERE_TRACE_CTL_EXT)
#define PROF_FIELDS	(REVERE_PROF_CTL_EN | REVERE_PROF_CTL_REPORT_OVERFLOW | \
			 REVERE_PROF_CTL_WRITE_THROUGH)
#define TARGET_FIELDS	(REVERE_MONITORED_HW | REVERE_MONITORED_AMS | REVERE_MONITORED_TX | \
			 REVERE_MONITORED_BY_ASN)

static const struct revere_header plain;
static const struct revere_id_msg id = { .id = ALL16 };
static const struct revere_asn_id_msg asn_id = { .asn = REVERE_ASN_ID };
static const struct revere_phy_hw_msg phy_hw = { .phy = { ALL16, ALL16 } };
static const struct revere_get_ami_map get_ami_map = { .base = REVERE_ADDRESS_4K };
static const struct revere_f_ring_save f_ring_save = { .ami = ALL16, .socket = SOCKET_FIELDS };

static const struct revere_trap_configure trap_configure = {
	.function = ALL16,
	.flags = REVERE_TRAP_ENABLE,
};

static const struct revere_trap_resp trap_resp = {
	.function = ALL16,
	.response = { ALL16, ALL16 },
};

static const struct revere_sw_map sw_map = {
	.phy_ami = ALL16,
	.flags = REVERE_MAP_ANY_PHY,
	.ami = ALL16,
	.function = ALL16,
};

static const struct revere_sw_configure pf_sw_configure = {
	.ami = ALL16,
	.settings = { PASID_FIELDS, IRQ_FIELDS, IRQ_FIELDS },
	.table = REVERE_ADDRESS_4K | REVERE_SW_ENABLE,
};

static const struct revere_sw_configure f_sw_configure = {
	.ami = ALL16,
	.settings = { PASID_FIELDS, IRQ_FIELDS, IRQ_FIELDS },
	.table = REVERE_ADDRESS_4K,
};

static const struct revere_ring_configure ring_configure = {
	.ami = ALL16,
	.socket = SOCKET_FIELDS,
	.control = REVERE_RING_OVERWRITE | REVERE_RING_LOG2_SIZE | REVERE_RING_THRESHOLD,
	.base = REVERE_ADDRESS_8,
};

static const struct revere_pf_ring_save pf_ring_save = {
	.phy_ami = ALL16,
	.socket = SOCKET_FIELDS,
};

static const struct revere_hw_map hw_map = {
	.aha = REVERE_HW_MAP_AHA,
	.phy_ami = ALL16,
	.flags = REVERE_MAP_ANY_PHY,
	.ami = ALL16,
	.function = ALL16,
};

static const struct revere_pf_hw_configure pf_hw_configure = {
	.phy = { ALL16, ALL16 },
	.settings = PASID_FIELDS | REVERE_HW_LOG2_CRED_SIZE | REVERE_HW_ENABLE,
};

static const struct revere_f_hw_configure f_hw_configure = {
	.ami = ALL16,
	.settings = PASID_FIELDS,
};

static const struct revere_asn_create asn_create = {
	.route = {
		.control = REVERE_ASN_PRIO | REVERE_ASN_DST_HW | REVERE_ASN_SRC_HW |
			   REVERE_ASN_MON_OWNER,
		.src = { ALL16, ALL16 },
		.dst = { ALL16, ALL16 },
		.sockets = REVERE_ASN_DST_AMS | REVERE_ASN_SRC_AMS | REVERE_ASN_STASH_ENABLE,
	},
	.asn = REVERE_ASN_ID,
	.stash_ctl = ALL64,
	.prof_mask = ALL64,
	.prof_table = REVERE_ADDRESS_8,
	.prof_ctl = PROF_FIELDS,
	.trace_ctl = TRACE_FIELDS,
	.stash_dest = ALL32,
	.format = REVERE_ASN_MFO | REVERE_ASN_MF_OB_BUF_NUM | REVERE_ASN_LOG2_MSG_LENGTH,
};

static const struct revere_asn_tune asn_tune = {
	.asn = REVERE_ASN_ID,
	.prio = REVERE_ASN_PRIO,
	.credits = 0xff,
	.monitor = ALL16,
};

static const struct revere_prof_configure prof_configure = {
	.target = { ALL16, TARGET_FIELDS },
	.prof_mask = ALL64,
	.prof_table = REVERE_ADDRESS_8,
	.prof_ctl = PROF_FIELDS,
};

static const struct revere_trace_configure trace_configure = {
	.target = { ALL16, TARGET_FIELDS },
	.trace_ctl = TRACE_FIELDS,
};

struct command {
	u16 opcode;
	bool pf_only;
	u8 bytes;
	const void *fields;
	int (*handle)(const struct rvm_call *call);
};

#define PF(name, fields, handle) { REVERE_PF_##name, true, sizeof(fields), &(fields), handle }
#define F(name, fields, handle)  { REVERE_F_##name, false, sizeof(fields), &(fields), handle }

static const struct command commands[] = {
	PF(PROBE,		plain,			pf_probe),
	F(PROBE,		plain,			f_probe),
	PF(F_ENABLE,		id,			pf_f_enable),
	PF(F_DISABLE,		id,			pf_f_disable),
	PF(AMI_SW_MAP,		sw_map,			rvm_pf_ami_sw_map),
	PF(AMI_SW_UNMAP,	id,			rvm_pf_ami_sw_unmap),
	PF(AMI_SW_CONFIGURE,	pf_sw_configure,	rvm_pf_ami_sw_configure),
	PF(AMI_SW_SAVE,		id,			rvm_pf_ami_sw_save),
	PF(AMI_SW_RESET,	id,			rvm_pf_ami_sw_reset),
	F(AMI_SW_CONFIGURE,	f_sw_configure,		rvm_f_ami_sw_configure),
	F(AMI_SW_SAVE,		id,			rvm_f_ami_sw_save),
	F(AMI_SW_RESET,		id,			rvm_f_ami_sw_reset),
	F(AMI_SW_ENABLE,	id,			rvm_f_ami_sw_enable),
	F(AMI_SW_DISABLE,	id,			rvm_f_ami_sw_disable),
	PF(ASN_CREATE,		asn_create,		rvm_pf_asn_create),
	PF(ASN_DESTROY,		asn_id,			rvm_pf_asn_destroy),
	PF(AMS_RING_CONFIGURE,	ring_configure,		rvm_pf_ams_ring_configure),
	PF(AMS_RING_SAVE,	pf_ring_save,		rvm_pf_ams_ring_save),
	F(AMS_RING_CONFIGURE,	ring_configure,		rvm_f_ams_ring_configure),
	F(AMS_RING_SAVE,	f_ring_save,		rvm_f_ams_ring_save),
	PF(AMI_HW_MAP,		hw_map,			rvm_pf_ami_hw_map),
	PF(AMI_HW_UNMAP,	phy_hw,			rvm_pf_ami_hw_unmap),
	PF(AMI_HW_CONFIGURE,	pf_hw_configure,	rvm_pf_ami_hw_configure),
	PF(AMI_HW_SAVE,		phy_hw,			rvm_pf_ami_hw_save),
	PF(AMI_HW_RESET,	phy_hw,			rvm_pf_ami_hw_reset),
	F(PROF_TABLE_FLUSH,	plain,			rvm_f_prof_table_flush),
	F(AMI_HW_CONFIGURE,	f_hw_configure,		rvm_f_ami_hw_configure),
	F(AMI_HW_SAVE,		id,			rvm_f_ami_hw_save),
	F(AMI_HW_RESET,		id,			rvm_f_ami_hw_reset),
	F(AMI_HW_ENABLE,	id,			rvm_f_ami_hw_enable),
	F(AMI_HW_DISABLE,	id,			rvm_f_ami_hw_disable),
	F(AMS_PROF_CONFIGURE,	prof_configure,		rvm_f_ams_prof_configure),
	F(AMS_TRACE_CONFIGURE,	trace_configure,	rvm_f_ams_trace_configure),
	PF(PROBE_AHA,		id,			pf_probe_aha),
	PF(F_TRAP_CONFIGURE,	trap_configure,		rvm_pf_f_trap_configure),
	PF(F_TRAP_RESP,		trap_resp,		rvm_pf_f_trap_resp),
	F(GET_AMI_MAP,		get_ami_map,		rvm_f_get_ami_map),
	PF(ASN_TUNE,		asn_tune,		rvm_pf_asn_tune),
};

static const struct command *find_command(u16 opcode)
{
	for (u32 i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].opcode == opcode)
			return &commands[i];
	return NULL;
}

bool rvm_command_traps(u16 opcode)
{
	const struct command *command = find_command(opcode);

	if (command)
		return command->pf_only;
	return opcode >= REVERE_FIRST_SOFTWARE_OPCODE && opcode <= REVERE_LAST_SOFTWARE_OPCODE;
}

/* Bytes past the command's own size may hold anything. */
static bool has_reserved_bits(const struct command *command, const union revere_msg *request)
{
	const u8 *fields = command->fields;

	for (u32 i = sizeof(request->header.opcode); i < command->bytes; i++)
		if (request->bytes[i] & ~fields[i])
			return true;
	return false;
}

static int dispatch(const struct rvm_call *call)
{
	const struct command *command = find_command(call->request->header.opcode);

	if (!command)
		return rvm_refuse(call, "unknown opcode");
	if (command->pf_only && call->caller->number != REVERE_PF)
		return rvm_refuse(call, "the PF's opcode");
	if (has_reserved_bits(command, call->request))
		return rvm_refuse(call, "reserved bits set");
	return command->handle(call);
}

void rvm_command_execute(struct revere_model *model, struct rvm_function *fn,
			 const union revere_msg *request)
{
	union revere_msg response = {};
	const struct rvm_call call = { model, fn, request, &response };
	int status = dispatch(&call);

	model->reconfigured = true;
	if (status == REFUSED)
		return;

	response.header.opcode = request->header.opcode;
	response.header.status = status;
	rvm_respond(model, fn, &response);
}
