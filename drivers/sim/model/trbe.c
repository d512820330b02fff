// SPDX-License-Identifier: GPL-2.0
/* The Trace Buffer Extension: stores the trace unit's bytes between two pointers. */
#include "trbe.h"

#define GRANULE		4096
#define RESERVED_MODE	2

#define LIMITR_FIELDS	(TRBE_TRBLIMITR_E | TRBE_TRBLIMITR_FM | TRBE_TRBLIMITR_TM | \
			 TRBE_TRBLIMITR_NVM | TRBE_TRBLIMITR_LIMIT)
#define SR_SYNDROME	(TRBE_TRBSR_EC | TRBE_TRBSR_EA | TRBE_TRBSR_MSS)
#define SR_FIELDS	(SR_SYNDROME | TRBE_TRBSR_S | TRBE_TRBSR_WRAP | TRBE_TRBSR_TRG | \
			 TRBE_TRBSR_IRQ)
#define MAR_FIELDS	(TRBE_TRBMAR_ATTR | TRBE_TRBMAR_SH)

#define REG_BIT(reg)	BIT(FIELD_GET(SYSREG_OP2, reg))

const struct trbe_model_config trbe_model_default_config = {
	.align = 6,
};

static bool violation(struct trbe_model *trbe, u32 reg, const char *message)
{
	trbe->host->violation(trbe->host, "TRBE", reg, message);
	return false;
}

static bool is_enabled(const struct trbe_model *trbe)
{
	return trbe->limitr & TRBE_TRBLIMITR_E;
}

static bool is_collecting(const struct trbe_model *trbe)
{
	return is_enabled(trbe) && !trbe->misprogrammed && !(trbe->sr & TRBE_TRBSR_S);
}

static u64 limit(const struct trbe_model *trbe)
{
	return trbe->limitr & TRBE_TRBLIMITR_LIMIT;
}

static void set_status(struct trbe_model *trbe, u64 sr)
{
	bool irq_changed = (trbe->sr ^ sr) & TRBE_TRBSR_IRQ;

	trbe->sr = sr;
	if (irq_changed)
		trbe->host->set_trbe_irq(trbe->host, sr & TRBE_TRBSR_IRQ);
}

/* The syndrome tells of the first cause to stop the unit. */
static void stop(struct trbe_model *trbe, u64 syndrome)
{
	if (!(trbe->sr & TRBE_TRBSR_S))
		set_status(trbe, (trbe->sr & ~SR_SYNDROME) | syndrome |
				 TRBE_TRBSR_S | TRBE_TRBSR_IRQ);
}

static void wrap_event(struct trbe_model *trbe)
{
	trbe->ptr = trbe->baser;
	trbe->sr |= TRBE_TRBSR_WRAP;
	switch (FIELD_GET(TRBE_TRBLIMITR_FM, trbe->limitr)) {
	case TRBE_FM_FILL:
		stop(trbe, TRBE_BSC_FULL);
		break;
	case TRBE_FM_WRAP:
		set_status(trbe, trbe->sr | TRBE_TRBSR_IRQ);
		break;
	}
}

static void trigger_event(struct trbe_model *trbe)
{
	switch (FIELD_GET(TRBE_TRBLIMITR_TM, trbe->limitr)) {
	case TRBE_TM_STOP:
		stop(trbe, TRBE_BSC_TRIGGER);
		break;
	case TRBE_TM_IRQ:
		set_status(trbe, trbe->sr | TRBE_TRBSR_IRQ);
		break;
	}
}

/**
 * trbe_model_collect() - store trace, or discard it if the unit is off or stopped
 * @trbe: the unit
 * @data: the trace
 * @size: its length
 */
void trbe_model_collect(struct trbe_model *trbe, const u8 *data, size_t size)
{
	while (size && is_collecting(trbe)) {
		bool counting = (trbe->sr & TRBE_TRBSR_TRG) && trbe->trg;
		size_t part = GRANULE - trbe->ptr % GRANULE;
		u32 fault;

		if (part > size)
			part = size;
		if (counting && part > trbe->trg)
			part = trbe->trg;

		fault = trbe->host->write_trace(trbe->host, trbe->ptr,
						trbe->limitr & TRBE_TRBLIMITR_NVM, data, part);
		if (fault) {
			stop(trbe, fault & SR_SYNDROME);
			return;
		}

		data += part;
		size -= part;
		trbe->ptr += part;
		if (trbe->ptr == limit(trbe))
			wrap_event(trbe);
		trbe->resume_ptr = trbe->ptr;
		if (counting) {
			trbe->trg -= part;
			trbe->resume_trg = trbe->trg;
			if (!trbe->trg)
				trigger_event(trbe);
		}
	}
}

/**
 * trbe_model_trigger() - the trace unit detected a trigger
 * @trbe: the unit
 */
void trbe_model_trigger(struct trbe_model *trbe)
{
	if (!is_collecting(trbe) || (trbe->sr & TRBE_TRBSR_TRG))
		return;
	trbe->sr |= TRBE_TRBSR_TRG;
	if (!trbe->trg)
		trigger_event(trbe);
}

/**
 * trbe_model_prohibits() - whether the buffer's owner may not see the current EL
 * @trbe: the unit
 *
 * Return: true if an enabled buffer belongs to EL1, and the CPU runs above it.
 */
bool trbe_model_prohibits(const struct trbe_model *trbe)
{
	const struct cpu_state *cpu = &trbe->host->state;

	return is_enabled(trbe) && cpu->has_el2 && cpu->e2tb != TRBE_E2TB_EL2 &&
	       (cpu->el == 2 || cpu->tge);
}

/* Returns why the unit cannot be enabled as it is programmed, or NULL. */
static const char *programming_error(const struct trbe_model *trbe)
{
	unsigned int trigger_mode = FIELD_GET(TRBE_TRBLIMITR_TM, trbe->limitr);
	u64 misaligned = BIT_ULL(trbe->config.align) - 1;

	if (trbe->unwritten & (REG_BIT(TRBE_TRBBASER) | REG_BIT(TRBE_TRBPTR)))
		return "enabled while TRBBASER or TRBPTR is UNKNOWN";
	if (FIELD_GET(TRBE_TRBLIMITR_FM, trbe->limitr) == RESERVED_MODE ||
	    trigger_mode == RESERVED_MODE)
		return "enabled with a reserved fill or trigger mode";
	if (trbe->ptr < trbe->baser || trbe->ptr >= limit(trbe))
		return "enabled with TRBPTR outside the buffer";
	if ((trbe->ptr & misaligned) && trbe->ptr != trbe->resume_ptr)
		return "enabled with a misaligned TRBPTR";
	if ((trbe->limitr & TRBE_TRBLIMITR_NVM) && (trbe->unwritten & REG_BIT(TRBE_TRBMAR)))
		return "enabled for physical addresses while TRBMAR is UNKNOWN";
	if (trigger_mode == TRBE_TM_IGNORE)
		return NULL;
	if (trbe->unwritten & REG_BIT(TRBE_TRBTRG))
		return "enabled for a trigger while TRBTRG is UNKNOWN";
	if ((trbe->trg & misaligned) && trbe->trg != trbe->resume_trg)
		return "enabled with a misaligned TRBTRG";
	return NULL;
}

/* Returns where a register is kept and which of its bits exist, or NULL. */
static u64 *find_register(struct trbe_model *trbe, u32 reg, u64 *fields)
{
	switch (reg) {
	case TRBE_TRBLIMITR:
		*fields = LIMITR_FIELDS;
		return &trbe->limitr;
	case TRBE_TRBPTR:
		*fields = ~0ULL;
		return &trbe->ptr;
	case TRBE_TRBBASER:
		*fields = TRBE_TRBBASER_BASE;
		return &trbe->baser;
	case TRBE_TRBSR:
		*fields = SR_FIELDS;
		return &trbe->sr;
	case TRBE_TRBMAR:
		*fields = MAR_FIELDS;
		return &trbe->mar;
	case TRBE_TRBTRG:
		*fields = TRBE_TRBTRG_COUNT;
		return &trbe->trg;
	}
	return NULL;
}

static bool owned_above(const struct trbe_model *trbe)
{
	const struct cpu_state *cpu = &trbe->host->state;

	return trbe->config.owned_by_firmware ||
	       (cpu->has_el2 && cpu->el == 1 && cpu->e2tb == TRBE_E2TB_EL2);
}

static u64 *access_register(struct trbe_model *trbe, u32 reg, u64 *fields)
{
	u64 *storage = find_register(trbe, reg, fields);

	if (!storage || !trbe->host->state.el)
		violation(trbe, reg, "access to a register that is read-only or does not exist");
	else if (owned_above(trbe))
		violation(trbe, reg, "access to a buffer that a higher EL owns");
	else
		return storage;
	return NULL;
}

/**
 * trbe_model_read() - execute an MRS
 * @trbe: the unit
 * @reg: the register's encoding
 * @value: the result
 *
 * Return: false if the access is UNDEFINED.
 */
bool trbe_model_read(struct trbe_model *trbe, u32 reg, u64 *value)
{
	u64 *storage, fields;

	if (reg == TRBE_TRBIDR && trbe->host->state.el) {
		*value = FIELD_PREP(TRBE_TRBIDR_ALIGN, trbe->config.align) | TRBE_TRBIDR_F |
			 (owned_above(trbe) ? TRBE_TRBIDR_P : 0);
		return true;
	}
	storage = access_register(trbe, reg, &fields);
	*value = storage ? *storage : 0;
	return storage;
}

/**
 * trbe_model_write() - execute an MSR
 * @trbe: the unit
 * @reg: the register's encoding
 * @value: the operand
 *
 * Return: false if the access is UNDEFINED.
 */
bool trbe_model_write(struct trbe_model *trbe, u32 reg, u64 value)
{
	u64 fields, *storage = access_register(trbe, reg, &fields);
	const char *error;

	if (!storage)
		return false;
	if (value & ~fields)
		violation(trbe, reg, "write sets reserved bits");
	value &= fields;

	if (is_enabled(trbe)) {
		if (reg == TRBE_TRBLIMITR && (!(value & TRBE_TRBLIMITR_E) || value == trbe->limitr))
			trbe->limitr = value;
		else
			violation(trbe, reg, "write while the buffer is enabled may be ignored");
		return true;
	}

	trbe->unwritten &= ~REG_BIT(reg);
	if (reg == TRBE_TRBSR)
		set_status(trbe, value);
	else
		*storage = value;

	if (is_enabled(trbe)) {
		error = programming_error(trbe);
		trbe->misprogrammed = error;
		if (error)
			violation(trbe, reg, error);
	}
	return true;
}

/**
 * trbe_model_reset() - disable the unit and lose its programming
 * @trbe: the unit
 */
void trbe_model_reset(struct trbe_model *trbe)
{
	trbe->limitr = CPU_UNKNOWN_VALUE & LIMITR_FIELDS & ~TRBE_TRBLIMITR_E;
	trbe->ptr = CPU_UNKNOWN_VALUE;
	trbe->baser = CPU_UNKNOWN_VALUE & TRBE_TRBBASER_BASE;
	trbe->mar = CPU_UNKNOWN_VALUE & MAR_FIELDS;
	trbe->trg = CPU_UNKNOWN_VALUE & TRBE_TRBTRG_COUNT;
	trbe->unwritten = 0xff;
	set_status(trbe, 0);
}

/**
 * trbe_model_init() - set up a unit and reset it
 * @trbe: the unit
 * @host: its CPU
 * @config: copied
 */
void trbe_model_init(struct trbe_model *trbe, struct cpu_host *host,
		     const struct trbe_model_config *config)
{
	*trbe = (struct trbe_model){ .host = host, .config = *config };
	trbe_model_reset(trbe);
}
