// SPDX-License-Identifier: GPL-2.0
/* The commands that create, change, monitor and destroy ASNs. */

#include "revere_command.h"

#define NO_TABLE	"profiling without a table"
#define NO_SUCH_MONITOR	"no such monitoring owner"

static struct rvm_asn *find_asn(struct revere_model *model, u32 id)
{
	if (id >= REVERE_MODEL_ASNS || !rvm_is_listed(&model->asns[id].in_use))
		return NULL;
	return &model->asns[id];
}

static struct rvm_socket *find_end(struct revere_model *model, bool is_hw,
				   struct revere_phy_ami phy, enum revere_direction direction,
				   u32 ams)
{
	struct rvm_ami *ami = rvm_find_phy_ami(model, is_hw ? REVERE_AMI_HW : REVERE_AMI_SW, phy);

	return ami && ami->owner ? rvm_find_socket(ami, direction, ams) : NULL;
}

static bool lacks_table(u16 control, u64 table)
{
	return (control & REVERE_PROF_CTL_EN) && !table;
}

int rvm_pf_asn_create(const struct rvm_call *call)
{
	const struct revere_asn_create *request = &call->request->asn_create;
	u32 log2_length = FIELD_GET(REVERE_ASN_LOG2_MSG_LENGTH, request->format);
	struct revere_asn_route route = request->route;
	struct revere_model *model = call->model;
	struct rvm_function *monitor;
	struct rvm_socket *src, *dst;
	struct rvm_asn *asn;

	src = find_end(model, route.control & REVERE_ASN_SRC_HW, route.src, REVERE_TX,
		       FIELD_GET(REVERE_ASN_SRC_AMS, route.sockets));
	dst = find_end(model, route.control & REVERE_ASN_DST_HW, route.dst, REVERE_RX,
		       FIELD_GET(REVERE_ASN_DST_AMS, route.sockets));
	monitor = rvm_find_function(model, FIELD_GET(REVERE_ASN_MON_OWNER, route.control));

	if (request->asn >= REVERE_MODEL_ASNS)
		return rvm_refuse(call, "ASN id out of range");
	if (!src || !dst)
		return rvm_refuse(call, "an end that is not a mapped AMS");
	if (!monitor)
		return rvm_refuse(call, NO_SUCH_MONITOR);
	if (request->format & (REVERE_ASN_MFO | REVERE_ASN_MF_OB_BUF_NUM))
		return rvm_refuse(call, "unknown message format");
	if (lacks_table(request->prof_ctl, request->prof_table))
		return rvm_refuse(call, NO_TABLE);

	if (find_asn(model, request->asn))
		return REVERE_ASN_CREATE_ID_TAKEN;
	if (log2_length < REVERE_MODEL_MIN_LOG2_LENGTH ||
	    log2_length > REVERE_MODEL_MAX_LOG2_LENGTH)
		return REVERE_ASN_CREATE_BAD_SIZE;
	if (src->asn || dst->asn)
		return REVERE_ASN_CREATE_AMS_TAKEN;

	asn = &model->asns[request->asn];
	*asn = (struct rvm_asn){
		.src = src,
		.dst = dst,
		.monitor = monitor,
		.settings = *request,
		.bytes = REVERE_MSG_BYTES(log2_length),
		.contender.prio = FIELD_GET(REVERE_ASN_PRIO, route.control),
	};
	rvm_list_append(&model->asns_in_use, &asn->in_use);
	src->asn = asn;
	dst->asn = asn;
	rvm_profile_start(model, asn);
	return REVERE_OK;
}

int rvm_pf_asn_destroy(const struct rvm_call *call)
{
	struct rvm_asn *asn = find_asn(call->model, call->request->asn_id.asn);

	if (!asn)
		return REVERE_NO_SUCH_ASN;

	call->response->asn_destroy_resp = (struct revere_asn_destroy_resp){
		.route = asn->settings.route,
		.prof_ctl = asn->settings.prof_ctl,
		.trace_ctl = asn->settings.trace_ctl,
		.stash_ctl = asn->settings.stash_ctl,
		.prof_mask = asn->settings.prof_mask,
		.prof_table = asn->settings.prof_table,
		.stash_dest = asn->settings.stash_dest,
		.format = asn->settings.format,
	};

	rvm_link_withdraw(call->model, asn);
	rvm_profile_stop(call->model, asn);
	/* An agent's replies were cut to this ASN's size, and meant for its receiver. */
	if (asn->src->ami->type == REVERE_AMI_HW)
		rvm_hw_discard(rvm_to_hw(asn->src->ami));
	asn->src->asn = NULL;
	asn->dst->asn = NULL;
	rvm_unlist(&asn->in_use);
	return REVERE_OK;
}

/* Makes no DMA: the owner's memory may be gone. */
void rvm_asn_forget_monitoring(struct rvm_asn *asn)
{
	asn->counting = 0;
	asn->settings.prof_mask = 0;
	asn->settings.prof_table = 0;
	asn->settings.prof_ctl = 0;
	asn->settings.trace_ctl = 0;
}

int rvm_pf_asn_tune(const struct rvm_call *call)
{
	struct revere_asn_tune request;
	struct rvm_function *monitor;
	struct rvm_asn *asn;

	memcpy(&request, call->request, sizeof(request));
	monitor = rvm_find_function(call->model, request.monitor);
	if (!monitor)
		return rvm_refuse(call, NO_SUCH_MONITOR);
	asn = find_asn(call->model, request.asn);
	if (!asn)
		return REVERE_NO_SUCH_ASN;

	rvm_link_withdraw(call->model, asn);
	if (monitor != asn->monitor) {
		rvm_profile_stop(call->model, asn);
		rvm_asn_forget_monitoring(asn);
		asn->monitor = monitor;
	}
	asn->contender.prio = request.prio;
	asn->contender.credits = request.credits;
	asn->settings.route.control &= ~(REVERE_ASN_PRIO | REVERE_ASN_MON_OWNER);
	asn->settings.route.control |= FIELD_PREP(REVERE_ASN_PRIO, request.prio) |
				       FIELD_PREP(REVERE_ASN_MON_OWNER, request.monitor);
	return REVERE_OK;
}

/* Returns a status; if that is REVERE_OK, @asn is one that the caller monitors. */
static int find_monitored(const struct rvm_call *call, struct revere_monitored target,
			  struct rvm_asn **asn)
{
	struct rvm_socket *socket;
	struct rvm_ami *ami;

	if (target.socket & REVERE_MONITORED_BY_ASN) {
		/* One status for both failures, so that a VF cannot map out others' ASNs. */
		*asn = find_asn(call->model, target.ami);
		return *asn && (*asn)->monitor == call->caller ? REVERE_OK : REVERE_NOT_MONITOR;
	}

	ami = rvm_local_ami(call->caller, FIELD_GET(REVERE_MONITORED_HW, target.socket),
			    target.ami);
	if (!ami)
		return REVERE_BAD_AMI;
	socket = rvm_find_socket(ami, FIELD_GET(REVERE_MONITORED_TX, target.socket),
				 FIELD_GET(REVERE_MONITORED_AMS, target.socket));
	if (!socket || !socket->asn)
		return REVERE_BAD_AMS;
	*asn = socket->asn;
	return socket->asn->monitor == call->caller ? REVERE_OK : REVERE_NOT_MONITOR;
}

int rvm_f_ams_prof_configure(const struct rvm_call *call)
{
	const struct revere_prof_configure *request = &call->request->prof_configure;
	struct rvm_asn *asn;
	int status = find_monitored(call, request->target, &asn);

	if (status)
		return status;
	if (lacks_table(request->prof_ctl, request->prof_table))
		return rvm_refuse(call, NO_TABLE);

	rvm_profile_stop(call->model, asn);
	asn->settings.prof_mask = request->prof_mask;
	asn->settings.prof_table = request->prof_table;
	asn->settings.prof_ctl = request->prof_ctl;
	rvm_profile_start(call->model, asn);
	return REVERE_OK;
}

int rvm_f_ams_trace_configure(const struct rvm_call *call)
{
	const struct revere_trace_configure *request = &call->request->trace_configure;
	struct rvm_asn *asn;
	int status = find_monitored(call, request->target, &asn);

	if (!status)
		asn->settings.trace_ctl = request->trace_ctl;
	return status;
}

int rvm_f_prof_table_flush(const struct rvm_call *call)
{
	struct rvm_asn *asn = NULL;
	int status = REVERE_OK;

	while ((asn = rvm_next_asn(call->model, asn)))
		if (asn->monitor == call->caller && !rvm_profile_flush(call->model, asn))
			status = REVERE_FLUSH_FAILED;
	return status;
}
