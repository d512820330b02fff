// SPDX-License-Identifier: GPL-2.0
/*
 * Turns the CPU's execution into trace elements.
 *
 * A run is the instructions from one P0 element's target up to the next P0
 * element. Each run is traced when it ends, along with whatever a decoder needs
 * to find its start. So nothing is said of a target in a prohibited region.
 */
#include "ete_resources.h"

/*
 * Linux keeps the timestamp event active all the time. A trace unit may put off
 * such requests, and without that the trace would hold little else.
 */
#define TIMESTAMP_EVENT_CYCLES	512

#define MAX_CYCLE_COUNT		(BIT(12) - 1)

static bool has_option(const struct ete_model *ete, u64 option)
{
	return ete->reg[ETE_SLOT_CONFIGR] & option;
}

static bool trace_allowed(const struct ete_model *ete)
{
	const struct cpu_state *cpu = &ete->host->state;

	if (cpu->os_locked || trbe_model_prohibits(ete->encoder.sink))
		return false;

	switch (cpu->el) {
	case 0:
		return (cpu->has_el2 && cpu->tge ? ete->trfcr_el2 : ete->trfcr_el1) &
		       ETE_TRFCR_E0TRE;
	case 1:
		return ete->trfcr_el1 & ETE_TRFCR_EXTRE;
	case 2:
		return ete->trfcr_el2 & ETE_TRFCR_EXTRE;
	default:
		return false;
	}
}

static void push_return(struct ete_flow *flow, u64 address)
{
	flow->return_top = (flow->return_top + 1) % ETE_MODEL_RETURN_STACK;
	flow->return_stack[flow->return_top] = address;
	if (flow->return_depth < ETE_MODEL_RETURN_STACK)
		flow->return_depth++;
}

static bool pop_return(struct ete_flow *flow, u64 address)
{
	if (!flow->return_depth || flow->return_stack[flow->return_top] != address)
		return false;
	flow->return_top = (flow->return_top + ETE_MODEL_RETURN_STACK - 1) % ETE_MODEL_RETURN_STACK;
	flow->return_depth--;
	return true;
}

static void trace_sync(struct ete_model *ete)
{
	ete_encode_sync(&ete->encoder,
			has_option(ete, ETE_TRCCONFIGR_CCI) ? ete->reg[ETE_SLOT_CCCTLR] : 0);
	ete->flow.synced = true;
}

static bool sync_due(const struct ete_model *ete)
{
	u64 period = ete->reg[ETE_SLOT_SYNCPR];

	return !ete->flow.synced || (period && ete->encoder.bytes_since_sync >> period);
}

/* The identifiers that a Context packet must carry: those that changed, or @all */
static u8 context_ids(const struct ete_model *ete, bool all)
{
	const struct ete_context *now = &ete->flow.context, *last = &ete->flow.traced_context;
	u8 ids = 0;

	if (has_option(ete, ETE_TRCCONFIGR_CID) && (all || now->cid != last->cid))
		ids |= ETE_CONTEXT_HAS_CID;
	if (has_option(ete, ETE_TRCCONFIGR_VMID) && (all || now->vmid != last->vmid))
		ids |= ETE_CONTEXT_HAS_VMID;
	return ids;
}

/* Tell a decoder that execution continues at @address, unless it can tell. */
static void link_to(struct ete_model *ete, u64 address)
{
	struct ete_encoder *enc = &ete->encoder;
	struct ete_flow *flow = &ete->flow;
	bool fresh_start = sync_due(ete);
	u8 ids;

	if (fresh_start)
		trace_sync(ete);
	if (flow->link == ETE_LINK_TRACE_ON) {
		ete_encode_trace_on(enc);
		flow->cycles_known = false;
		fresh_start = true;
	}
	if (fresh_start) {
		flow->return_depth = 0;
		flow->timestamp_requested = true;
		flow->link = ETE_LINK_ADDRESS;
	}
	if (flow->link == ETE_LINK_ADDRESS_OR_RETURN && pop_return(flow, address))
		flow->link = ETE_LINK_NOTHING;

	ids = context_ids(ete, fresh_start);
	if (fresh_start || ids || flow->context.el != flow->traced_context.el) {
		if (flow->link == ETE_LINK_NOTHING)
			ete_encode_context(enc, &flow->context, ids);
		else
			ete_encode_address_context(enc, address, &flow->context, ids);
		flow->traced_context = flow->context;
	} else if (flow->link != ETE_LINK_NOTHING) {
		ete_encode_address(enc, address);
	}
	flow->link = ETE_LINK_NOTHING;
}

/* As on hardware, the target of the last traced branch shows even if it is filtered out. */
static void leave_view(struct ete_model *ete)
{
	struct ete_flow *flow = &ete->flow;

	if (flow->link == ETE_LINK_ADDRESS || flow->link == ETE_LINK_ADDRESS_OR_RETURN) {
		flow->link = ETE_LINK_ADDRESS;
		link_to(ete, flow->pc);
	}
	flow->link = ETE_LINK_TRACE_ON;
}

static void signal_events(struct ete_model *ete, u8 events)
{
	u64 control = ete->reg[ETE_SLOT_EVENTCTL1R];
	u8 traced = events & FIELD_GET(ETE_TRCEVENTCTL1R_INSTEN, control);

	if (traced) {
		/* While instructions are traced, link_to() sends syncs, with an address. */
		if (ete->flow.link == ETE_LINK_TRACE_ON && sync_due(ete))
			trace_sync(ete);
		ete_encode_events(&ete->encoder, traced);
	}
	if ((events & BIT(0)) && (control & ETE_TRCEVENTCTL1R_ATB)) {
		ete_encode_flush(&ete->encoder);
		trbe_model_trigger(ete->encoder.sink);
	}
}

/*
 * Account for the run that ends before @end. Returns whether its P0 element is
 * to be traced: once ViewInst is active, it stays so for the rest of the run.
 */
static bool trace_run(struct ete_model *ete, u64 end)
{
	struct ete_flow *flow = &ete->flow;
	struct ete_view view;

	if (!ete->running || !flow->allowed)
		return false;

	/* An exception before the first instruction is traced if the last element was. */
	if (end <= flow->pc) {
		if (flow->link == ETE_LINK_TRACE_ON)
			return false;
		link_to(ete, flow->pc);
		return true;
	}

	view = ete_resources_run(ete, flow->pc, end);
	flow->cycles += (end - flow->pc) / 4;
	if (view.timestamp && flow->cycles - flow->cycles_at_timestamp >= TIMESTAMP_EVENT_CYCLES)
		flow->timestamp_requested = true;
	if (view.first != flow->pc)
		leave_view(ete);
	if (view.first != end)
		link_to(ete, view.first);
	if (view.events)
		signal_events(ete, view.events);
	return view.first != end;
}

static void trace_cycles(struct ete_model *ete)
{
	struct ete_flow *flow = &ete->flow;
	u64 cycles = flow->cycles - flow->cycles_at_count;
	u64 threshold = ete->reg[ETE_SLOT_CCCTLR];

	if (!flow->cycles_known || cycles > MAX_CYCLE_COUNT)
		ete_encode_unknown_cycles(&ete->encoder);
	else if (cycles >= threshold)
		ete_encode_cycles(&ete->encoder, cycles - threshold);
	else
		return;
	flow->cycles_known = true;
	flow->cycles_at_count = flow->cycles;
}

/* Cycle counts and timestamps belong to the P0 element before them. */
static void trace_time(struct ete_model *ete, bool force_timestamp)
{
	struct ete_flow *flow = &ete->flow;

	if (has_option(ete, ETE_TRCCONFIGR_CCI))
		trace_cycles(ete);
	if (has_option(ete, ETE_TRCCONFIGR_TS) && (force_timestamp || flow->timestamp_requested)) {
		ete_encode_timestamp(&ete->encoder,
				     ete->host->timestamp(ete->host, flow->timestamp_source));
		flow->timestamp_requested = false;
		flow->cycles_at_timestamp = flow->cycles;
	}
}

/**
 * ete_model_branch() - the CPU executed a P0 instruction
 * @ete: the unit
 * @pc: the instruction's address
 * @flags: ETE_BRANCH_*
 * @next_pc: where execution continues
 */
void ete_model_branch(struct ete_model *ete, u64 pc, unsigned int flags, u64 next_pc)
{
	struct ete_flow *flow = &ete->flow;
	bool traced = trace_run(ete, pc + 4);

	flow->pc = next_pc;
	if (!traced)
		return;

	ete_encode_atom(&ete->encoder, flags & ETE_BRANCH_TAKEN);
	trace_time(ete, flags & ETE_BRANCH_BARRIER);
	if (!(flags & ETE_BRANCH_TAKEN))
		return;

	if ((flags & ETE_BRANCH_LINK) && has_option(ete, ETE_TRCCONFIGR_RS))
		push_return(flow, pc + 4);
	if (ete_resources_broadcast(ete, pc))
		flow->link = ETE_LINK_ADDRESS;
	else if (flags & ETE_BRANCH_INDIRECT)
		flow->link = flags & (ETE_BRANCH_LINK | ETE_BRANCH_BARRIER) ?
			     ETE_LINK_ADDRESS : ETE_LINK_ADDRESS_OR_RETURN;
}

/**
 * ete_model_exception() - the CPU is taking an exception
 * @ete: the unit
 * @type: its kind
 * @return_address: its preferred return address; everything before it executed
 */
void ete_model_exception(struct ete_model *ete, enum ete_exception type, u64 return_address)
{
	if (!trace_run(ete, return_address))
		return;
	ete_encode_exception(&ete->encoder, type, return_address);
	trace_time(ete, true);
	ete->flow.link = ETE_LINK_ADDRESS;
}

static u8 timestamp_source(const struct ete_model *ete)
{
	u8 source = ete->host->state.has_el2 ? FIELD_GET(ETE_TRFCR_TS, ete->trfcr_el2) : 0;

	return source ?: FIELD_GET(ETE_TRFCR_TS, ete->trfcr_el1);
}

/**
 * ete_model_synchronize() - a context synchronization event took place
 * @ete: the unit, whose host's state is now the new one
 * @next_pc: where execution continues
 */
void ete_model_synchronize(struct ete_model *ete, u64 next_pc)
{
	const struct cpu_state *cpu = &ete->host->state;
	struct ete_flow *flow = &ete->flow;

	if (!ete->running)
		return;

	flow->allowed = trace_allowed(ete);
	if (!flow->allowed || (flow->link == ETE_LINK_NOTHING && flow->pc != next_pc))
		flow->link = ETE_LINK_TRACE_ON;
	flow->pc = next_pc;
	flow->context = (struct ete_context){
		.el = cpu->el,
		.cid = cpu->contextidr_el1,
		.vmid = cpu->has_el2 && (ete->trfcr_el2 & ETE_TRFCR_CX) ? cpu->contextidr_el2 : 0,
	};
	flow->timestamp_source = timestamp_source(ete);
	if (flow->allowed && has_option(ete, ETE_TRCCONFIGR_TS) && !flow->timestamp_source)
		ete->host->violation(ete->host, "ETE", ETE_TRFCR_EL1,
				     "timestamps are on, but TRFCR selects no counter");
}

/**
 * ete_model_flush() - pass all trace so far to the buffer, as TSB CSYNC does
 * @ete: the unit
 */
void ete_model_flush(struct ete_model *ete)
{
	ete_encode_flush(&ete->encoder);
}

/**
 * ete_model_watching() - whether the unit needs to hear of branches and ISBs
 * @ete: the unit, whose host's state is up to date
 *
 * The answer can turn true only at a register write, an exception or an ERET.
 *
 * Return: false if the host may skip ete_model_branch(), and the
 * ete_model_synchronize() of an ISB.
 */
bool ete_model_watching(const struct ete_model *ete)
{
	return ete->running && (ete->flow.allowed || trace_allowed(ete));
}
