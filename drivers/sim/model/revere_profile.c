// SPDX-License-Identifier: GPL-2.0
/* An ASN's counters, and their table in the monitoring owner's memory. */

#include "revere_state.h"

#define ARCHITECTURAL_EVENTS	(REVERE_PROF_RX_DIGEST_CHANGES + 1)

static u64 *counter(struct rvm_asn *asn, u32 event)
{
	if (event < ARCHITECTURAL_EVENTS)
		return &asn->counters[event];
	return &asn->counters[ARCHITECTURAL_EVENTS + event - REVERE_PROF_LINK_CYCLES];
}

static u64 table_entry(const struct rvm_asn *asn, u32 event)
{
	return asn->settings.prof_table + event * sizeof(u64);
}

static bool store(struct revere_model *model, struct rvm_asn *asn, u64 events)
{
	for (; events; events &= events - 1) {
		u32 event = __builtin_ctzll(events);

		if (!rvm_dma_write(model, &asn->monitor->mgt.ami, table_entry(asn, event),
				   counter(asn, event), sizeof(u64)))
			return false;
	}
	return true;
}

static void table_fault(struct revere_model *model, struct rvm_asn *asn)
{
	rvm_set_error(model, asn->monitor, REVERE_ERROR_PROF_TABLE_FAULT);
}

/* The exception names the sending socket. */
static void report_overflow(struct revere_model *model, struct rvm_asn *asn, u32 event)
{
	const struct rvm_ami *ami = asn->src->ami;
	union revere_msg exception = {};

	exception.counter_overflow = (struct revere_counter_overflow){
		.header.opcode = REVERE_E_F_COUNTER_OVERFLOW,
		.ami = ami->id,
		.function = ami->owner->number,
		.socket = FIELD_PREP(REVERE_OVERFLOW_AMS, asn->src->ams) |
			  FIELD_PREP(REVERE_OVERFLOW_HW, ami->type) | REVERE_OVERFLOW_TX,
		.counter = event,
	};
	rvm_raise(model, asn->monitor, &exception);
}

void rvm_profile_count(struct revere_model *model, struct rvm_asn *asn,
		       enum revere_prof_event event, u64 amount)
{
	u16 control = asn->settings.prof_ctl;
	bool report;

	if (!(asn->counting & BIT_ULL(event)) || !amount ||
	    !(asn->monitor->regs.control & REVERE_CR_ASN_PROF_EN) ||
	    !rvm_is_enabled(model, asn->monitor))
		return;

	*counter(asn, event) += amount;
	report = *counter(asn, event) < amount && (control & REVERE_PROF_CTL_REPORT_OVERFLOW);
	if (!report && !(control & REVERE_PROF_CTL_WRITE_THROUGH))
		return;

	if (!store(model, asn, BIT_ULL(event)))
		table_fault(model, asn);
	else if (report)
		report_overflow(model, asn, event);
}

/* Returns false on a fault. A wait that is still going on counts up to now. */
bool rvm_profile_flush(struct revere_model *model, struct rvm_asn *asn)
{
	rvm_link_account(model, asn);
	return store(model, asn, asn->counting);
}

void rvm_profile_start(struct revere_model *model, struct rvm_asn *asn)
{
	u64 wanted = asn->settings.prof_mask & RVM_PROF_EVENTS;

	if (!(asn->settings.prof_ctl & REVERE_PROF_CTL_EN))
		return;

	for (u64 events = wanted; events; events &= events - 1) {
		u32 event = __builtin_ctzll(events);

		if (!rvm_dma_read(model, &asn->monitor->mgt.ami, table_entry(asn, event),
				  counter(asn, event), sizeof(u64))) {
			table_fault(model, asn);
			return;
		}
	}
	asn->counting = wanted;
}

void rvm_profile_stop(struct revere_model *model, struct rvm_asn *asn)
{
	if (!rvm_profile_flush(model, asn))
		table_fault(model, asn);
	asn->counting = 0;
}
