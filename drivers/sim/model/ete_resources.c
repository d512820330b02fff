// SPDX-License-Identifier: GPL-2.0
/*
 * The trace unit's resources. An instruction takes one cycle. They are
 * evaluated for each instruction while an address comparator is in use, and
 * otherwise once for each run, which is the imprecision that the architecture
 * allows everything but those comparators.
 */
#include "ete_resources.h"

#define FIRST_PROGRAMMABLE_SELECTOR	2

/* Walks the programming from the events in use, to find what they depend on. */
struct dependencies {
	const struct ete_model *ete;
	u64 slots;
	u16 selectors;
	u8 counters;
	u8 comparators;
	const char *error;
};

static void need_event(struct dependencies *needs, u8 event);

static void need_comparators(struct dependencies *needs, u16 comparators)
{
	unsigned int i;

	if (comparators >> ETE_MODEL_COMPARATORS)
		needs->error = "enabled with an address comparator that does not exist";
	needs->comparators |= comparators;
	for (i = 0; i < ETE_MODEL_COMPARATORS; i++) {
		u64 attributes = needs->ete->reg[ETE_SLOT_ACATR + i];

		if (!(comparators & BIT(i)))
			continue;
		needs->slots |= BIT_ULL(ETE_SLOT_ACVR + i) | BIT_ULL(ETE_SLOT_ACATR + i);
		if (attributes & ETE_TRCACATR_MATCH_CID)
			needs->slots |= BIT_ULL(ETE_SLOT_CIDCVR) | BIT_ULL(ETE_SLOT_CIDCCTLR);
		if (attributes & ETE_TRCACATR_MATCH_VMID)
			needs->slots |= BIT_ULL(ETE_SLOT_VMIDCVR) | BIT_ULL(ETE_SLOT_VMIDCCTLR);
	}
}

static void need_ranges(struct dependencies *needs, u16 ranges)
{
	const u64 *reg = needs->ete->reg;
	unsigned int i;

	if (ranges >> ETE_MODEL_RANGES)
		needs->error = "enabled with an address range that does not exist";
	for (i = 0; i < ETE_MODEL_COMPARATORS; i += 2) {
		if (!(ranges & BIT(i / 2)))
			continue;
		need_comparators(needs, 3 << i);
		if (reg[ETE_SLOT_ACATR + i] != reg[ETE_SLOT_ACATR + i + 1] ||
		    reg[ETE_SLOT_ACVR + i] > reg[ETE_SLOT_ACVR + i + 1])
			needs->error = "enabled with a range whose two comparators disagree";
	}
}

static void need_counters(struct dependencies *needs, u16 counters)
{
	unsigned int i;

	if (counters >> ETE_MODEL_COUNTERS)
		needs->error = "enabled with a counter that does not exist";
	for (i = 0; i < ETE_MODEL_COUNTERS; i++) {
		u64 control = needs->ete->reg[ETE_SLOT_CNTCTLR + i];

		if (!(counters & ~needs->counters & BIT(i)))
			continue;
		needs->counters |= BIT(i);
		needs->slots |= BIT_ULL(ETE_SLOT_CNTCTLR + i) | BIT_ULL(ETE_SLOT_CNTRLDVR + i) |
				BIT_ULL(ETE_SLOT_CNTVR + i);
		need_event(needs, FIELD_GET(ETE_TRCCNTCTLR_CNTEVENT, control));
		need_event(needs, FIELD_GET(ETE_TRCCNTCTLR_RLDEVENT, control));
	}
}

static void need_selector(struct dependencies *needs, unsigned int selector)
{
	u64 control;
	u16 select;

	if (selector >= ETE_MODEL_SELECTORS) {
		needs->error = "enabled with a resource selector that does not exist";
		return;
	}
	if (selector < FIRST_PROGRAMMABLE_SELECTOR || (needs->selectors & BIT(selector)))
		return;
	needs->selectors |= BIT(selector);
	needs->slots |= BIT_ULL(ETE_SLOT_RSCTLR + selector);

	control = needs->ete->reg[ETE_SLOT_RSCTLR + selector];
	select = FIELD_GET(ETE_TRCRSCTLR_SELECT, control);
	switch (FIELD_GET(ETE_TRCRSCTLR_GROUP, control)) {
	case ETE_GROUP_COUNTER:
		need_counters(needs, select);
		return;
	case ETE_GROUP_SINGLE_ADDRESS:
		need_comparators(needs, select);
		return;
	case ETE_GROUP_ADDRESS_RANGE:
		need_ranges(needs, select);
		return;
	case ETE_GROUP_CONTEXT_ID:
		needs->slots |= BIT_ULL(ETE_SLOT_CIDCVR) | BIT_ULL(ETE_SLOT_CIDCCTLR);
		select &= ~BIT(0);
		break;
	case ETE_GROUP_VMID:
		needs->slots |= BIT_ULL(ETE_SLOT_VMIDCVR) | BIT_ULL(ETE_SLOT_VMIDCCTLR);
		select &= ~BIT(0);
		break;
	}
	if (select)
		needs->error = "enabled with a resource that does not exist";
}

static void need_event(struct dependencies *needs, u8 event)
{
	unsigned int selector = FIELD_GET(ETE_EVENT_SELECTOR, event);

	if (!(event & ETE_EVENT_PAIR)) {
		need_selector(needs, selector);
	} else if (selector) {
		need_selector(needs, 2 * selector);
		need_selector(needs, 2 * selector + 1);
	} else {
		needs->error = "enabled with an event that selects pair 0";
	}
}

/* The events whose firing shows, as an Event packet or a trigger */
static u8 enabled_events(const struct ete_model *ete)
{
	u64 control = ete->reg[ETE_SLOT_EVENTCTL1R];

	return FIELD_GET(ETE_TRCEVENTCTL1R_INSTEN, control) |
	       FIELD_GET(ETE_TRCEVENTCTL1R_ATB, control);
}

static void need_options(struct dependencies *needs)
{
	const u64 *reg = needs->ete->reg;
	u64 period = reg[ETE_SLOT_SYNCPR];

	if (period && (period < ETE_SYNC_PERIOD_MIN || period > ETE_SYNC_PERIOD_MAX))
		needs->error = "enabled with a reserved sync period";
	if (reg[ETE_SLOT_CONFIGR] & ETE_TRCCONFIGR_TS) {
		needs->slots |= BIT_ULL(ETE_SLOT_TSCTLR);
		need_event(needs, reg[ETE_SLOT_TSCTLR]);
	}
	if (reg[ETE_SLOT_CONFIGR] & ETE_TRCCONFIGR_CCI) {
		needs->slots |= BIT_ULL(ETE_SLOT_CCCTLR);
		if (reg[ETE_SLOT_CCCTLR] < ETE_MODEL_MIN_THRESHOLD)
			needs->error = "enabled with a cycle threshold below TRCIDR3.CCITMIN";
	}
	if (reg[ETE_SLOT_CONFIGR] & ETE_TRCCONFIGR_BB) {
		needs->slots |= BIT_ULL(ETE_SLOT_BBCTLR);
		need_ranges(needs, FIELD_GET(ETE_TRCBBCTLR_RANGE, reg[ETE_SLOT_BBCTLR]));
		if (reg[ETE_SLOT_BBCTLR] == ETE_TRCBBCTLR_INCLUDE)
			needs->error = "enabled to broadcast branches in no range";
	}
}

/* Call when the unit is enabled. Returns what is wrong with its programming, or NULL. */
const char *ete_resources_prepare(struct ete_model *ete)
{
	struct dependencies needs = {
		.ete = ete,
		.slots = BIT_ULL(ETE_SLOT_CONFIGR) | BIT_ULL(ETE_SLOT_EVENTCTL0R) |
			 BIT_ULL(ETE_SLOT_EVENTCTL1R) | BIT_ULL(ETE_SLOT_RSR) |
			 BIT_ULL(ETE_SLOT_SYNCPR) | BIT_ULL(ETE_SLOT_TRACEIDR) |
			 BIT_ULL(ETE_SLOT_VICTLR) | BIT_ULL(ETE_SLOT_VIIECTLR) |
			 BIT_ULL(ETE_SLOT_VISSCTLR),
	};
	const u64 *reg = ete->reg;
	unsigned int i;

	need_options(&needs);
	need_event(&needs, FIELD_GET(ETE_TRCVICTLR_EVENT, reg[ETE_SLOT_VICTLR]));
	need_ranges(&needs, FIELD_GET(ETE_TRCVIIECTLR_INCLUDE, reg[ETE_SLOT_VIIECTLR]) |
			    FIELD_GET(ETE_TRCVIIECTLR_EXCLUDE, reg[ETE_SLOT_VIIECTLR]));
	need_comparators(&needs, FIELD_GET(ETE_TRCVISSCTLR_START, reg[ETE_SLOT_VISSCTLR]) |
				 FIELD_GET(ETE_TRCVISSCTLR_STOP, reg[ETE_SLOT_VISSCTLR]));
	for (i = 0; i < ETE_MODEL_EVENTS; i++) {
		if (enabled_events(ete) & BIT(i))
			need_event(&needs, reg[ETE_SLOT_EVENTCTL0R] >> 8 * i);
	}
	/* A counter that nothing selects still counts, and software can read it. */
	for (i = 0; i < ETE_MODEL_COUNTERS; i++) {
		if (!(ete->unwritten & BIT_ULL(ETE_SLOT_CNTCTLR + i)) && reg[ETE_SLOT_CNTCTLR + i])
			need_counters(&needs, BIT(i));
	}

	ete->resources = (struct ete_resources){
		.comparators_used = needs.comparators,
		.counters_used = needs.counters,
	};
	if (needs.slots & ete->unwritten)
		return "enabled while a register that it uses is UNKNOWN";
	return needs.error;
}

static bool id_matches(u32 id, u64 wanted, u64 ignored_bytes)
{
	u32 difference = id ^ wanted;

	for (; difference; difference >>= 8, ignored_bytes >>= 1) {
		if ((difference & 0xff) && !(ignored_bytes & 1))
			return false;
	}
	return true;
}

static bool cid_matches(const struct ete_model *ete)
{
	return id_matches(ete->flow.context.cid, ete->reg[ETE_SLOT_CIDCVR],
			  ete->reg[ETE_SLOT_CIDCCTLR]);
}

static bool vmid_matches(const struct ete_model *ete)
{
	return id_matches(ete->flow.context.vmid, ete->reg[ETE_SLOT_VMIDCVR],
			  ete->reg[ETE_SLOT_VMIDCCTLR]);
}

static bool comparator_applies(const struct ete_model *ete, unsigned int comparator)
{
	u64 attributes = ete->reg[ETE_SLOT_ACATR + comparator];

	return (ete->resources.comparators_used & BIT(comparator)) &&
	       !(FIELD_GET(ETE_TRCACATR_EXLEVEL_NS, attributes) & BIT(ete->flow.context.el)) &&
	       (!(attributes & ETE_TRCACATR_MATCH_CID) || cid_matches(ete)) &&
	       (!(attributes & ETE_TRCACATR_MATCH_VMID) || vmid_matches(ete));
}

static u8 matching_addresses(const struct ete_model *ete, u64 pc)
{
	unsigned int i;
	u8 matches = 0;

	for (i = 0; i < ETE_MODEL_COMPARATORS; i++) {
		if (pc == ete->reg[ETE_SLOT_ACVR + i] && comparator_applies(ete, i))
			matches |= BIT(i);
	}
	return matches;
}

static u8 matching_ranges(const struct ete_model *ete, u64 pc)
{
	const u64 *bound = &ete->reg[ETE_SLOT_ACVR];
	unsigned int i;
	u8 matches = 0;

	for (i = 0; i < ETE_MODEL_COMPARATORS; i += 2) {
		if (pc >= bound[i] && pc <= bound[i + 1] && comparator_applies(ete, i))
			matches |= BIT(i / 2);
	}
	return matches;
}

static bool selector_fires(const struct ete_model *ete, unsigned int selector)
{
	u64 control = ete->reg[ETE_SLOT_RSCTLR + selector];
	u16 active = 0;

	if (selector < FIRST_PROGRAMMABLE_SELECTOR)
		return selector == ETE_EVENT_ALWAYS;

	switch (FIELD_GET(ETE_TRCRSCTLR_GROUP, control)) {
	case ETE_GROUP_COUNTER:
		active = ete->resources.counters_at_zero;
		break;
	case ETE_GROUP_SINGLE_ADDRESS:
		active = ete->resources.address_matches;
		break;
	case ETE_GROUP_ADDRESS_RANGE:
		active = ete->resources.range_matches;
		break;
	case ETE_GROUP_CONTEXT_ID:
		active = cid_matches(ete);
		break;
	case ETE_GROUP_VMID:
		active = vmid_matches(ete);
		break;
	}
	return !!(active & control) != !!(control & ETE_TRCRSCTLR_INV);
}

static bool event_fires(const struct ete_model *ete, u8 event)
{
	unsigned int selector = FIELD_GET(ETE_EVENT_SELECTOR, event);

	if (!(event & ETE_EVENT_PAIR))
		return selector_fires(ete, selector);
	selector *= 2;
	return (selector_fires(ete, selector) && selector_fires(ete, selector + 1)) !=
	       !!(ete->reg[ETE_SLOT_RSCTLR + selector] & ETE_TRCRSCTLR_PAIRINV);
}

/* Returns how often the counter reloaded itself. */
static u32 count_down(struct ete_model *ete, unsigned int counter, u32 steps)
{
	u32 reload = ete->reg[ETE_SLOT_CNTRLDVR + counter];
	u64 *value = &ete->reg[ETE_SLOT_CNTVR + counter];

	if (steps <= *value) {
		*value -= steps;
		return 0;
	}
	if (!(ete->reg[ETE_SLOT_CNTCTLR + counter] & ETE_TRCCNTCTLR_RLDSELF)) {
		*value = 0;
		return 0;
	}
	steps -= *value + 1;
	*value = reload - steps % (reload + 1);
	return 1 + steps / (reload + 1);
}

static void run_counters(struct ete_model *ete, u32 cycles)
{
	u32 reloads = 0, steps;
	unsigned int i;
	u8 at_zero = 0;

	for (i = 0; i < ETE_MODEL_COUNTERS; i++) {
		u64 control = ete->reg[ETE_SLOT_CNTCTLR + i];

		if (!(ete->resources.counters_used & BIT(i)))
			continue;
		steps = control & ETE_TRCCNTCTLR_CNTCHAIN ? reloads : 0;
		if (event_fires(ete, FIELD_GET(ETE_TRCCNTCTLR_CNTEVENT, control)))
			steps = cycles;
		if (event_fires(ete, FIELD_GET(ETE_TRCCNTCTLR_RLDEVENT, control))) {
			ete->reg[ETE_SLOT_CNTVR + i] = ete->reg[ETE_SLOT_CNTRLDVR + i];
			steps = 0;
		}
		reloads = count_down(ete, i, steps);
		if (control & ETE_TRCCNTCTLR_RLDSELF ? reloads : !ete->reg[ETE_SLOT_CNTVR + i])
			at_zero |= BIT(i);
	}
	ete->resources.counters_at_zero = at_zero;
}

/* Also moves the start/stop logic on. Both of its points are traced. */
static bool view_inst(struct ete_model *ete)
{
	const struct ete_resources *resources = &ete->resources;
	u64 *control = &ete->reg[ETE_SLOT_VICTLR];
	u64 points = ete->reg[ETE_SLOT_VISSCTLR];
	u64 ranges = ete->reg[ETE_SLOT_VIIECTLR];
	u8 include = FIELD_GET(ETE_TRCVIIECTLR_INCLUDE, ranges);
	bool started;

	if (FIELD_GET(ETE_TRCVISSCTLR_START, points) & resources->address_matches)
		*control |= ETE_TRCVICTLR_SSSTATUS;
	started = *control & ETE_TRCVICTLR_SSSTATUS;
	if (FIELD_GET(ETE_TRCVISSCTLR_STOP, points) & resources->address_matches)
		*control &= ~ETE_TRCVICTLR_SSSTATUS;

	return started && (!include || (include & resources->range_matches)) &&
	       !(FIELD_GET(ETE_TRCVIIECTLR_EXCLUDE, ranges) & resources->range_matches) &&
	       !(FIELD_GET(ETE_TRCVICTLR_EXLEVEL_NS, *control) & BIT(ete->flow.context.el)) &&
	       event_fires(ete, FIELD_GET(ETE_TRCVICTLR_EVENT, *control));
}

/* Pass the instructions from @start up to @end through the resources. */
struct ete_view ete_resources_run(struct ete_model *ete, u64 start, u64 end)
{
	struct ete_resources *resources = &ete->resources;
	u64 step = resources->comparators_used ? 4 : end - start;
	struct ete_view view = { .first = end };
	u8 events = enabled_events(ete);
	unsigned int i;
	u64 pc;

	for (pc = start; pc < end; pc += step) {
		if (resources->comparators_used) {
			resources->address_matches = matching_addresses(ete, pc);
			resources->range_matches = matching_ranges(ete, pc);
		}
		if (resources->counters_used)
			run_counters(ete, step / 4);
		if (view_inst(ete) && view.first == end)
			view.first = pc;
		if (ete->reg[ETE_SLOT_CONFIGR] & ETE_TRCCONFIGR_TS)
			view.timestamp |= event_fires(ete, ete->reg[ETE_SLOT_TSCTLR]);
		for (i = 0; events >> i; i++) {
			if ((events & BIT(i)) &&
			    event_fires(ete, ete->reg[ETE_SLOT_EVENTCTL0R] >> 8 * i))
				view.events |= BIT(i);
		}
	}
	return view;
}

/* Whether the target of a direct branch at @pc is traced, too */
bool ete_resources_broadcast(const struct ete_model *ete, u64 pc)
{
	u64 control = ete->reg[ETE_SLOT_BBCTLR];

	return (ete->reg[ETE_SLOT_CONFIGR] & ETE_TRCCONFIGR_BB) &&
	       !!(matching_ranges(ete, pc) & control) == !!(control & ETE_TRCBBCTLR_INCLUDE);
}
