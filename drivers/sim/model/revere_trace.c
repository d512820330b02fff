// SPDX-License-Identifier: GPL-2.0
/* Trace records: who gets them, and what is in them. */

#include "revere_state.h"

#define LONGEST_NS	0xffffffff

enum destination {
	UNTRACED,
	EXTERNAL_SINK,
	TRACE_RING,
	DROPPED,
};

bool rvm_may_trace(const struct revere_model *model, const struct rvm_function *fn)
{
	return fn->number == REVERE_PF ||
	       ((model->functions[REVERE_PF].regs.control & REVERE_CR_VF_TRACE_EN) &&
		(fn->policy & REVERE_POLICY_MAY_TRACE));
}

static enum destination destination_of(struct revere_model *model, struct rvm_asn *asn)
{
	struct rvm_function *monitor = asn->monitor;

	if (!(asn->settings.trace_ctl & REVERE_TRACE_CTL_EN) ||
	    !(monitor->regs.control & REVERE_CR_TRACE_EN) || !rvm_may_trace(model, monitor))
		return UNTRACED;
	if ((asn->settings.trace_ctl & REVERE_TRACE_CTL_EXT) && model->host->trace_sink)
		return EXTERNAL_SINK;
	/* A monitor that cannot read must not hold up the traffic of others. */
	if (!rvm_is_running(model, monitor) || !rvm_mgt_ring(monitor, REVERE_MGT_TRACE)->base)
		return DROPPED;
	return TRACE_RING;
}

bool rvm_trace_has_credit(struct revere_model *model, struct rvm_asn *asn)
{
	return destination_of(model, asn) != TRACE_RING ||
	       rvm_ring_has_room(rvm_mgt_ring(asn->monitor, REVERE_MGT_TRACE));
}

/* Fills in the record before the message in hand, with as much body as @room allows. */
static struct revere_trace_record *describe(struct revere_model *model, const struct rvm_asn *asn,
					    const struct rvm_envelope *envelope, u64 index,
					    u32 room)
{
	const struct rvm_ami *src = asn->src->ami, *dst = asn->dst->ami;
	u32 body = asn->settings.trace_ctl & REVERE_TRACE_CTL_INC_MSG ? asn->bytes : 0;
	u32 log2_length = FIELD_GET(REVERE_ASN_LOG2_MSG_LENGTH, asn->settings.format);

	model->message.record = (struct revere_trace_record){
		.version = REVERE_TRACE_VERSION,
		.flags = FIELD_PREP(REVERE_TRACE_PRIO, asn->contender.prio) |
			 FIELD_PREP(REVERE_TRACE_DST_HW, dst->type) |
			 FIELD_PREP(REVERE_TRACE_SRC_HW, src->type) |
			 (body > room ? REVERE_TRACE_TRUNCATED : 0) |
			 FIELD_PREP(REVERE_TRACE_LOG2_MSG_LENGTH, log2_length),
		.src_ami = src->id,
		.src_function = src->owner->number,
		.dst_ami = dst->id,
		.dst_function = dst->owner->number,
		.sockets = FIELD_PREP(REVERE_ASN_SRC_AMS, asn->src->ams) |
			   FIELD_PREP(REVERE_ASN_DST_AMS, asn->dst->ams),
		.timestamp = model->now,
		.index = index,
		.asn = asn->settings.asn,
		.src_aha = src->phy.aha,
		.dst_aha = dst->phy.aha,
		.sequence = asn->sequence,
		.agent_ns = rvm_min(model->now - envelope->entered_at, LONGEST_NS),
		.stall_ns = rvm_min(asn->stall_ns, LONGEST_NS),
		.body_bytes = rvm_min(body, room),
		.origin_asn = envelope->origin_asn,
		.origin_sequence = envelope->origin_sequence,
	};
	return &model->message.record;
}

static bool write_to_ring(struct revere_model *model, struct rvm_asn *asn,
			  const struct rvm_envelope *envelope)
{
	u32 slot_bytes = REVERE_MSG_BYTES(asn->monitor->regs.trace_log2_length);
	struct rvm_ring *ring = rvm_mgt_ring(asn->monitor, REVERE_MGT_TRACE);
	const struct revere_trace_record *record;

	record = describe(model, asn, envelope, ring->write, slot_bytes - sizeof(*record));
	if (!rvm_ring_fill(model, ring, slot_bytes, &model->message,
			   sizeof(*record) + record->body_bytes)) {
		rvm_set_error(model, asn->monitor, REVERE_ERROR_TRACE_FAULT);
		return false;
	}
	rvm_ring_advance(model, ring);
	return true;
}

void rvm_trace_message(struct revere_model *model, struct rvm_asn *asn,
		       const struct rvm_envelope *envelope)
{
	enum destination destination = destination_of(model, asn);
	struct rvm_registers *regs = &asn->monitor->regs;

	if (destination == UNTRACED)
		return;

	if (destination == EXTERNAL_SINK) {
		describe(model, asn, envelope, regs->trace_external++, asn->bytes);
		model->host->trace_sink(model->host, &model->message.record, model->message.body);
	} else if (destination == DROPPED || !write_to_ring(model, asn, envelope)) {
		regs->trace_dropped++;
		return;
	}
	rvm_profile_count(model, asn, REVERE_PROF_TRACE_RECORDS, 1);
}
