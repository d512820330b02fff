// SPDX-License-Identifier: GPL-2.0
/* The Activity Monitors Unit: counters that follow the host's event totals. */
#include "amu.h"

enum { FIXED, AUX };

enum amu_array {
	ARRAY_COUNTER,
	ARRAY_TYPE,
	ARRAY_OFFSET,
};

/* One register of an array that has an element for each counter */
struct amu_element {
	enum amu_array array;
	unsigned int group;
	unsigned int index;
};

const struct amu_model_config amu_model_default_config = {
	.version = AMU_VERSION_V1P1,
	.highest_el = 3,
	.aux_present = BIT(0) | BIT(1) | BIT(3),
	.aux_programmable = BIT(3),
	.aux_event = {
		[0] = AMU_EVENT_MEM_ACCESS,
		[1] = AMU_EVENT_BR_RETIRED,
		[3] = AMU_EVENT_EXC_TAKEN,
	},
	.fixed_enabled = GENMASK(AMU_FIXED_COUNTERS - 1, 0),
	.aux_enabled = BIT(0) | BIT(1) | BIT(3),
};

static const u16 fixed_events[AMU_FIXED_COUNTERS] = {
	[AMU_COUNTER_CPU_CYCLES] = AMU_EVENT_CPU_CYCLES,
	[AMU_COUNTER_CONST_CYCLES] = AMU_EVENT_CONST_CYCLES,
	[AMU_COUNTER_INST_RETIRED] = AMU_EVENT_INST_RETIRED,
	[AMU_COUNTER_MEM_STALL] = AMU_EVENT_MEM_STALL,
};

static bool violation(struct amu_model *amu, u32 reg, const char *message)
{
	amu->host->violation(amu->host, "AMU", reg, message);
	return false;
}

static bool is_v1p1(const struct amu_model *amu)
{
	return amu->config.version >= AMU_VERSION_V1P1;
}

static bool at_highest_el(const struct amu_model *amu)
{
	return amu->host->state.el == amu->config.highest_el;
}

/* Holes count, too. */
static unsigned int aux_slots(const struct amu_model *amu)
{
	return amu->config.aux_present ? 32 - __builtin_clz(amu->config.aux_present) : 0;
}

/* Bring a counter up to date; do so before changing what or whether it counts. */
static struct amu_model_counter *update(struct amu_model *amu, unsigned int group,
					unsigned int index)
{
	struct amu_model_counter *counter = &amu->group[group].counter[index];
	u64 total = amu->host->event_total(amu->host, counter->event);

	if (amu->group[group].enabled & BIT(index))
		counter->value += total - counter->total;
	counter->total = total;
	return counter;
}

static void set_enabled(struct amu_model *amu, unsigned int group, u16 enabled)
{
	unsigned int i;

	for (i = 0; i < AMU_MAX_AUX_COUNTERS; i++) {
		if (amu->group[group].present & BIT(i))
			update(amu, group, i);
	}
	amu->group[group].enabled = enabled & amu->group[group].present;
}

/* Returns false unless @reg is an element that this unit has, seen from this EL. */
static bool find_element(const struct amu_model *amu, u32 reg, struct amu_element *element)
{
	static const u32 first[][2] = {
		[ARRAY_COUNTER] = { AMU_AMEVCNTR0(0), AMU_AMEVCNTR1(0) },
		[ARRAY_TYPE] = { AMU_AMEVTYPER0(0), AMU_AMEVTYPER1(0) },
		[ARRAY_OFFSET] = { AMU_AMEVCNTVOFF0(0), AMU_AMEVCNTVOFF1(0) },
	};
	const u32 index_bits = AMU_AMEVCNTR0(AMU_MAX_AUX_COUNTERS - 1) - AMU_AMEVCNTR0(0);
	unsigned int index = FIELD_GET(SYSREG_CRM | SYSREG_OP2, reg & index_bits);
	unsigned int array, group;

	for (array = 0; array < ARRAY_SIZE(first); array++) {
		for (group = FIXED; group <= AUX; group++) {
			if ((reg & ~index_bits) != first[array][group])
				continue;
			*element = (struct amu_element){ array, group, index };
			if (array == ARRAY_OFFSET &&
			    (!is_v1p1(amu) || amu->host->state.el < 2 ||
			     (group == FIXED && index == AMU_COUNTER_CONST_CYCLES)))
				return false;
			return amu->group[group].present & BIT(index);
		}
	}
	return false;
}

static u64 read_counter(struct amu_model *amu, unsigned int group, unsigned int index)
{
	const struct amu_model_counter *counter = update(amu, group, index);
	const struct cpu_state *cpu = &amu->host->state;
	bool in_guest = cpu->has_el2 && cpu->el < 2 && !(cpu->e2h && cpu->tge);

	if (group == AUX && (amu->amcr & AMU_AMCR_CG1RZ) && !at_highest_el(amu))
		return 0;
	if (is_v1p1(amu) && in_guest && cpu->amvoffen)
		return counter->value - counter->virtual_offset;
	return counter->value;
}

static u64 read_element(struct amu_model *amu, const struct amu_element *element)
{
	struct amu_model_counter *counter = &amu->group[element->group].counter[element->index];

	if (element->array == ARRAY_COUNTER)
		return read_counter(amu, element->group, element->index);
	return element->array == ARRAY_TYPE ? counter->event : counter->virtual_offset;
}

/**
 * amu_model_read() - execute an MRS
 * @amu: the unit
 * @reg: the register's encoding
 * @value: the result
 *
 * Return: false if the access is UNDEFINED.
 */
bool amu_model_read(struct amu_model *amu, u32 reg, u64 *value)
{
	u16 aux = amu->config.aux_present;
	struct amu_element element;

	*value = 0;
	switch (reg) {
	case AMU_AMCR:
		*value = amu->amcr;
		return true;
	case AMU_AMCFGR:
		*value = FIELD_PREP(AMU_AMCFGR_N, AMU_FIXED_COUNTERS + aux_slots(amu) - 1) |
			 FIELD_PREP(AMU_AMCFGR_SIZE, 63) | AMU_AMCFGR_HDBG |
			 FIELD_PREP(AMU_AMCFGR_NCG, aux ? 1 : 0);
		return true;
	case AMU_AMCGCR:
		*value = FIELD_PREP(AMU_AMCGCR_CG0NC, AMU_FIXED_COUNTERS) |
			 FIELD_PREP(AMU_AMCGCR_CG1NC, aux_slots(amu));
		return true;
	case AMU_AMUSERENR:
		*value = amu->amuserenr;
		return true;
	case AMU_AMCG1IDR:
		if (!is_v1p1(amu))
			break;
		*value = FIELD_PREP(AMU_AMCG1IDR_PRESENT, aux) |
			 FIELD_PREP(AMU_AMCG1IDR_HAS_OFFSET, aux);
		return true;
	case AMU_AMCNTENCLR0:
	case AMU_AMCNTENSET0:
		*value = amu->group[FIXED].enabled;
		return true;
	case AMU_AMCNTENCLR1:
	case AMU_AMCNTENSET1:
		if (!aux)
			break;
		*value = amu->group[AUX].enabled;
		return true;
	default:
		if (!find_element(amu, reg, &element))
			break;
		*value = read_element(amu, &element);
		return true;
	}
	return violation(amu, reg, "read of a register that does not exist");
}

static bool write_element(struct amu_model *amu, u32 reg, const struct amu_element *element,
			  u64 value)
{
	struct amu_model_counter *counter = update(amu, element->group, element->index);
	u16 bit = BIT(element->index);

	if (element->array == ARRAY_OFFSET) {
		counter->virtual_offset = value;
		return true;
	}
	if (element->array == ARRAY_TYPE &&
	    (element->group == FIXED || !(amu->config.aux_programmable & bit)))
		return violation(amu, reg, "write to the type of a counter whose event is fixed");

	if (amu->group[element->group].enabled & bit)
		violation(amu, reg, "write to a running counter or its type is UNPREDICTABLE");
	else if (element->array == ARRAY_TYPE)
		counter->event = FIELD_GET(AMU_AMEVTYPER_EVENT, value);
	else
		counter->value = value;
	return true;
}

/**
 * amu_model_write() - execute an MSR
 * @amu: the unit
 * @reg: the register's encoding
 * @value: the operand
 *
 * Return: false if the access is UNDEFINED.
 */
bool amu_model_write(struct amu_model *amu, u32 reg, u64 value)
{
	unsigned int group = reg == AMU_AMCNTENCLR1 || reg == AMU_AMCNTENSET1 ? AUX : FIXED;
	struct amu_element element = {};
	bool is_element = find_element(amu, reg, &element);

	if (reg == AMU_AMUSERENR && amu->host->state.el > 0) {
		amu->amuserenr = value & AMU_AMUSERENR_EN;
		return true;
	}
	if (!at_highest_el(amu) && !(is_element && element.array == ARRAY_OFFSET))
		return violation(amu, reg, "write from below the highest EL");
	if (is_element)
		return write_element(amu, reg, &element, value);

	switch (reg) {
	case AMU_AMCR:
		amu->amcr = value & (AMU_AMCR_HDBG | (is_v1p1(amu) ? AMU_AMCR_CG1RZ : 0));
		return true;
	case AMU_AMCNTENCLR0:
	case AMU_AMCNTENCLR1:
		if (!amu->group[group].present)
			break;
		set_enabled(amu, group, amu->group[group].enabled & ~value);
		return true;
	case AMU_AMCNTENSET0:
	case AMU_AMCNTENSET1:
		if (!amu->group[group].present)
			break;
		set_enabled(amu, group, amu->group[group].enabled | value);
		return true;
	}
	return violation(amu, reg, "write to a register that is read-only or does not exist");
}

/**
 * amu_model_reset() - clear the counters, then enable those that firmware would
 * @amu: the unit
 */
void amu_model_reset(struct amu_model *amu)
{
	const struct amu_model_config *config = &amu->config;
	unsigned int i;

	memset(amu->group, 0, sizeof(amu->group));
	amu->group[FIXED].present = GENMASK(AMU_FIXED_COUNTERS - 1, 0);
	amu->group[AUX].present = config->aux_present;
	for (i = 0; i < AMU_FIXED_COUNTERS; i++)
		amu->group[FIXED].counter[i].event = fixed_events[i];
	for (i = 0; i < AMU_MAX_AUX_COUNTERS; i++)
		amu->group[AUX].counter[i].event = config->aux_event[i];

	amu->amuserenr = 0;
	amu->amcr = is_v1p1(amu) && config->aux_hidden ? AMU_AMCR_CG1RZ : 0;
	set_enabled(amu, FIXED, config->fixed_enabled);
	set_enabled(amu, AUX, config->aux_enabled);
}

/**
 * amu_model_init() - set up a unit and reset it
 * @amu: the unit
 * @host: its CPU, whose event totals must already work
 * @config: copied
 */
void amu_model_init(struct amu_model *amu, struct cpu_host *host,
		    const struct amu_model_config *config)
{
	amu->host = host;
	amu->config = *config;
	amu_model_reset(amu);
}
