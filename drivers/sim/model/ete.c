// SPDX-License-Identifier: GPL-2.0
/* The registers of the Embedded Trace Extension and the trace filter. */
#include "ete_resources.h"

#define CLAIM_TAGS		GENMASK(3, 0)
#define TRFCR_EL1_FIELDS	(ETE_TRFCR_E0TRE | ETE_TRFCR_EXTRE | ETE_TRFCR_TS)
#define TRFCR_EL2_FIELDS	(TRFCR_EL1_FIELDS | ETE_TRFCR_CX)

#define EVENT_FIELDS		(ETE_EVENT_SELECTOR | ETE_EVENT_PAIR)
#define CONFIGR_FIELDS		(ETE_TRCCONFIGR_RES1 | ETE_TRCCONFIGR_BB | ETE_TRCCONFIGR_CCI | \
				 ETE_TRCCONFIGR_CID | ETE_TRCCONFIGR_VMID | ETE_TRCCONFIGR_TS | \
				 ETE_TRCCONFIGR_RS | ETE_TRCCONFIGR_VMIDOPT)
#define VICTLR_FIELDS		(EVENT_FIELDS | ETE_TRCVICTLR_SSSTATUS | \
				 ETE_TRCVICTLR_EXLEVEL_S | ETE_TRCVICTLR_EXLEVEL_NS)
#define CNTCTLR_FIELDS		(EVENT_FIELDS | EVENT_FIELDS << 8 | ETE_TRCCNTCTLR_RLDSELF | \
				 ETE_TRCCNTCTLR_CNTCHAIN)
#define RSCTLR_FIELDS		(ETE_TRCRSCTLR_SELECT | ETE_TRCRSCTLR_GROUP | ETE_TRCRSCTLR_INV | \
				 ETE_TRCRSCTLR_PAIRINV)
#define ACATR_FIELDS		(ETE_TRCACATR_MATCH_CID | ETE_TRCACATR_MATCH_VMID | \
				 ETE_TRCACATR_EXLEVEL_S | ETE_TRCACATR_EXLEVEL_NS)

/* @count registers in consecutive slots, @stride bytes apart in the external view */
struct register_array {
	u32 first;
	u8 slot;
	u8 count;
	u8 stride;
	u64 fields;
};

#define SINGLE(name, fields)	{ ETE_TRC##name, ETE_SLOT_##name, 1, 4, fields }

static const struct register_array registers[] = {
	SINGLE(PRGCTLR, ETE_TRCPRGCTLR_EN),
	SINGLE(CONFIGR, CONFIGR_FIELDS),
	SINGLE(AUXCTLR, 0),
	SINGLE(EVENTCTL0R, EVENT_FIELDS * 0x01010101),
	SINGLE(EVENTCTL1R, ETE_TRCEVENTCTL1R_INSTEN | ETE_TRCEVENTCTL1R_ATB),
	SINGLE(RSR, ETE_TRCRSR_TA),
	SINGLE(TSCTLR, EVENT_FIELDS),
	SINGLE(SYNCPR, ETE_TRCSYNCPR_PERIOD),
	SINGLE(CCCTLR, ETE_TRCCCCTLR_THRESHOLD),
	SINGLE(BBCTLR, ETE_TRCBBCTLR_RANGE | ETE_TRCBBCTLR_INCLUDE),
	SINGLE(TRACEIDR, ETE_TRCTRACEIDR_ID),
	SINGLE(VICTLR, VICTLR_FIELDS),
	SINGLE(VIIECTLR, ETE_TRCVIIECTLR_INCLUDE | ETE_TRCVIIECTLR_EXCLUDE),
	SINGLE(VISSCTLR, ETE_TRCVISSCTLR_START | ETE_TRCVISSCTLR_STOP),
	{ ETE_TRCCIDCVR(0), ETE_SLOT_CIDCVR, 1, 8, GENMASK_ULL(31, 0) },
	{ ETE_TRCCIDCCTLR0, ETE_SLOT_CIDCCTLR, 1, 4, GENMASK_ULL(3, 0) },
	{ ETE_TRCVMIDCVR(0), ETE_SLOT_VMIDCVR, 1, 8, GENMASK_ULL(31, 0) },
	{ ETE_TRCVMIDCCTLR0, ETE_SLOT_VMIDCCTLR, 1, 4, GENMASK_ULL(3, 0) },
	{ ETE_TRCCNTRLDVR(0), ETE_SLOT_CNTRLDVR, ETE_MODEL_COUNTERS, 4, ETE_TRCCNTVR_VALUE },
	{ ETE_TRCCNTCTLR(0), ETE_SLOT_CNTCTLR, ETE_MODEL_COUNTERS, 4, CNTCTLR_FIELDS },
	{ ETE_TRCCNTVR(0), ETE_SLOT_CNTVR, ETE_MODEL_COUNTERS, 4, ETE_TRCCNTVR_VALUE },
	{ ETE_TRCRSCTLR(2), ETE_SLOT_RSCTLR + 2, ETE_MODEL_SELECTORS - 2, 4, RSCTLR_FIELDS },
	{ ETE_TRCACVR(0), ETE_SLOT_ACVR, ETE_MODEL_COMPARATORS, 8, ~0ULL },
	{ ETE_TRCACATR(0), ETE_SLOT_ACATR, ETE_MODEL_COMPARATORS, 8, ACATR_FIELDS },
};

static bool violation(struct ete_model *ete, u32 reg, const char *message)
{
	ete->host->violation(ete->host, "ETE", reg, message);
	return false;
}

static u32 external_offset(u32 reg)
{
	return FIELD_GET(SYSREG_CRN, reg) << 9 | FIELD_GET(SYSREG_OP2, reg) << 6 |
	       FIELD_GET(SYSREG_CRM, reg) << 2;
}

/* Returns the slot that keeps @reg and which of its bits exist, or ETE_SLOTS. */
static unsigned int find_slot(u32 reg, u64 *fields)
{
	const struct register_array *array;
	u32 offset = external_offset(reg);

	if (reg != ETE_REG(offset))
		return ETE_SLOTS;
	for (array = registers; array < registers + ARRAY_SIZE(registers); array++) {
		u32 distance = offset - external_offset(array->first);

		if (distance < (u32)array->count * array->stride && !(distance % array->stride)) {
			*fields = array->fields;
			return array->slot + distance / array->stride;
		}
	}
	return ETE_SLOTS;
}

/* At EL2 with E2H, the EL1 name reaches EL2's register and the EL12 name EL1's. */
static u64 *find_trfcr(struct ete_model *ete, u32 reg)
{
	const struct cpu_state *cpu = &ete->host->state;
	bool vhe = cpu->el == 2 && cpu->e2h;

	switch (reg) {
	case ETE_TRFCR_EL1:
		return vhe ? &ete->trfcr_el2 : &ete->trfcr_el1;
	case ETE_TRFCR_EL2:
		return cpu->el == 2 ? &ete->trfcr_el2 : NULL;
	case ETE_TRFCR_EL12:
		return vhe ? &ete->trfcr_el1 : NULL;
	}
	return NULL;
}

static bool read_id(u32 reg, u64 *value)
{
	switch (reg) {
	case ETE_TRCIDR0:
		*value = ETE_TRCIDR0_RES1 | ETE_TRCIDR0_TRCBB | ETE_TRCIDR0_TRCCCI |
			 ETE_TRCIDR0_RETSTACK | ETE_TRCIDR0_COMMOPT |
			 FIELD_PREP(ETE_TRCIDR0_NUMEVENT, ETE_MODEL_EVENTS - 1) |
			 FIELD_PREP(ETE_TRCIDR0_TSSIZE, 8);
		return true;
	case ETE_TRCIDR1:
		*value = ETE_TRCIDR1_RES1 | ETE_TRCIDR1_ARCH_MAJOR | ETE_TRCIDR1_ARCH_MINOR;
		return true;
	case ETE_TRCIDR2:
		*value = FIELD_PREP(ETE_TRCIDR2_IASIZE, 8) | FIELD_PREP(ETE_TRCIDR2_CIDSIZE, 4) |
			 FIELD_PREP(ETE_TRCIDR2_VMIDSIZE, 4) | ETE_TRCIDR2_WFXMODE |
			 FIELD_PREP(ETE_TRCIDR2_VMIDOPT, ETE_VMIDOPT_CONTEXTIDR_EL2);
		return true;
	case ETE_TRCIDR3:
		*value = FIELD_PREP(ETE_TRCIDR3_CCITMIN, ETE_MODEL_MIN_THRESHOLD) |
			 ETE_TRCIDR3_EXLEVEL_NS;
		return true;
	case ETE_TRCIDR4:
		*value = FIELD_PREP(ETE_TRCIDR4_NUMACPAIRS, ETE_MODEL_RANGES) |
			 FIELD_PREP(ETE_TRCIDR4_NUMRSPAIR, ETE_MODEL_SELECTORS / 2 - 1) |
			 FIELD_PREP(ETE_TRCIDR4_NUMCIDC, 1) | FIELD_PREP(ETE_TRCIDR4_NUMVMIDC, 1);
		return true;
	case ETE_TRCIDR5:
		*value = ETE_TRCIDR5_NUMEXTIN | ETE_TRCIDR5_ATBTRIG |
			 FIELD_PREP(ETE_TRCIDR5_TRACEIDSIZE, 7) |
			 FIELD_PREP(ETE_TRCIDR5_NUMCNTR, ETE_MODEL_COUNTERS);
		return true;
	case ETE_TRCAUTHSTATUS:
		*value = FIELD_PREP(ETE_TRCAUTHSTATUS_NSNID, ETE_AUTH_ENABLED);
		return true;
	case ETE_TRCDEVARCH:
		*value = FIELD_PREP(ETE_TRCDEVARCH_ARCHITECT, ETE_ARCHITECT_ARM) |
			 ETE_TRCDEVARCH_PRESENT | FIELD_PREP(ETE_TRCDEVARCH_ARCHID, ETE_ARCHID);
		return true;
	case ETE_TRCIDR6:
	case ETE_TRCIDR7:
	case ETE_TRCIDR8:
	case ETE_TRCIDR9:
	case ETE_TRCIDR10:
	case ETE_TRCIDR11:
	case ETE_TRCIDR12:
	case ETE_TRCIDR13:
	case ETE_TRCIMSPEC0:
	case ETE_TRCDEVID:
		*value = 0;
		return true;
	}
	return false;
}

static bool is_enabled(const struct ete_model *ete)
{
	return ete->reg[ETE_SLOT_PRGCTLR] & ETE_TRCPRGCTLR_EN;
}

/**
 * ete_model_read() - execute an MRS
 * @ete: the unit
 * @reg: the register's encoding
 * @value: the result
 *
 * Return: false if the access is UNDEFINED.
 */
bool ete_model_read(struct ete_model *ete, u32 reg, u64 *value)
{
	u64 fields, *trfcr = find_trfcr(ete, reg);
	unsigned int slot = find_slot(reg, &fields);

	*value = 0;
	if (!ete->host->state.el)
		return violation(ete, reg, "read from EL0");

	if (trfcr) {
		*value = *trfcr;
	} else if (slot < ETE_SLOTS) {
		*value = ete->reg[slot];
	} else if (reg == ETE_TRCSTATR) {
		*value = is_enabled(ete) ? 0 : ETE_TRCSTATR_IDLE | ETE_TRCSTATR_PMSTABLE;
		ete->idle_unconfirmed = false;
	} else if (reg == ETE_TRCOSLSR) {
		*value = ETE_TRCOSLSR_OSLM_PE |
			 (ete->host->state.os_locked ? ETE_TRCOSLSR_OSLK : 0);
	} else if (reg == ETE_TRCCLAIMSET) {
		*value = CLAIM_TAGS;
	} else if (reg == ETE_TRCCLAIMCLR) {
		*value = ete->claim;
	} else if (!read_id(reg, value)) {
		return violation(ete, reg, "read of a register that does not exist");
	}
	return true;
}

static void enable(struct ete_model *ete)
{
	const char *error = ete_resources_prepare(ete);

	if (error)
		violation(ete, ETE_TRCPRGCTLR, error);
	ete->running = !error;
	ete->flow = (struct ete_flow){ .link = ETE_LINK_TRACE_ON };
}

static void disable(struct ete_model *ete)
{
	ete_model_flush(ete);
	ete->running = false;
	ete->idle_unconfirmed = true;
}

static void write_slot(struct ete_model *ete, u32 reg, unsigned int slot, u64 value)
{
	if (slot == ETE_SLOT_PRGCTLR && value == ete->reg[slot])
		return;
	if (slot != ETE_SLOT_PRGCTLR && is_enabled(ete)) {
		violation(ete, reg, "write while the unit is enabled is UNPREDICTABLE");
		return;
	}
	if (ete->idle_unconfirmed) {
		violation(ete, reg, "write after a disable, before TRCSTATR showed the unit idle");
		ete->idle_unconfirmed = false;
	}

	ete->reg[slot] = value;
	ete->unwritten &= ~BIT_ULL(slot);
	if (slot == ETE_SLOT_PRGCTLR && value)
		enable(ete);
	else if (slot == ETE_SLOT_PRGCTLR)
		disable(ete);
}

static u64 check_fields(struct ete_model *ete, u32 reg, u64 value, u64 fields)
{
	if (value & ~fields)
		violation(ete, reg, "write sets bits that are reserved or not implemented");
	return value & fields;
}

/**
 * ete_model_write() - execute an MSR
 * @ete: the unit
 * @reg: the register's encoding
 * @value: the operand
 *
 * Return: false if the access is UNDEFINED.
 */
bool ete_model_write(struct ete_model *ete, u32 reg, u64 value)
{
	u64 fields = 0, *trfcr = find_trfcr(ete, reg);
	unsigned int slot = find_slot(reg, &fields);

	if (!ete->host->state.el)
		return violation(ete, reg, "write from EL0");

	if (trfcr)
		*trfcr = check_fields(ete, reg, value, trfcr == &ete->trfcr_el2 ?
				      TRFCR_EL2_FIELDS : TRFCR_EL1_FIELDS);
	else if (slot < ETE_SLOTS)
		write_slot(ete, reg, slot, check_fields(ete, reg, value, fields));
	else if (reg == ETE_TRCCLAIMSET)
		ete->claim |= value & CLAIM_TAGS;
	else if (reg == ETE_TRCCLAIMCLR)
		ete->claim &= ~value;
	else if (reg != ETE_TRCIMSPEC0)
		return violation(ete, reg, "write to a read-only or missing register");
	return true;
}

/**
 * ete_model_reset() - disable the unit, and lose its programming and unflushed trace
 * @ete: the unit
 */
void ete_model_reset(struct ete_model *ete)
{
	struct trbe_model *sink = ete->encoder.sink;
	struct cpu_host *host = ete->host;
	unsigned int i, n;

	memset(ete, 0, sizeof(*ete));
	ete->host = host;
	ete->encoder.sink = sink;
	for (i = 0; i < ARRAY_SIZE(registers); i++) {
		for (n = 0; n < registers[i].count; n++)
			ete->reg[registers[i].slot + n] = CPU_UNKNOWN_VALUE & registers[i].fields;
	}
	ete->reg[ETE_SLOT_PRGCTLR] = 0;
	ete->unwritten = ~0ULL;
}

/**
 * ete_model_init() - set up a unit and reset it
 * @ete: the unit
 * @host: its CPU
 * @sink: the same CPU's trace buffer
 */
void ete_model_init(struct ete_model *ete, struct cpu_host *host, struct trbe_model *sink)
{
	ete->host = host;
	ete->encoder.sink = sink;
	ete_model_reset(ete);
}
