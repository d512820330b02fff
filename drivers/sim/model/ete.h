/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Model of the Embedded Trace Extension and the trace filter.
 *
 * The host reports only where the flow of instructions breaks. Whatever lies
 * between one report's target and the next report's address ran in sequence:
 *
 *	branch, WFx	ete_model_branch()
 *	ISB, ERET	ete_model_branch(), then ete_model_synchronize()
 *	exception	ete_model_exception(), then ete_model_synchronize()
 *	TSB CSYNC	ete_model_flush()
 *
 * As on a CPU, a change of TRFCR, of the context or of the EL takes effect at
 * ete_model_synchronize(), and so does the start of tracing.
 */
#ifndef _ARMSCOPE_MODEL_ETE_H
#define _ARMSCOPE_MODEL_ETE_H

#include <armscope/ete_regs.h>

#include "ete_encoder.h"

#define ETE_MODEL_RANGES	4
#define ETE_MODEL_COMPARATORS	(2 * ETE_MODEL_RANGES)
#define ETE_MODEL_COUNTERS	2
#define ETE_MODEL_SELECTORS	16
#define ETE_MODEL_RETURN_STACK	8

/* Flags of a P0 instruction. An ISB or a WFx is just ETE_BRANCH_TAKEN | ETE_BRANCH_BARRIER. */
#define ETE_BRANCH_TAKEN	BIT(0)
#define ETE_BRANCH_INDIRECT	BIT(1)
#define ETE_BRANCH_LINK		BIT(2)
#define ETE_BRANCH_BARRIER	BIT(3)	/* ISB, WFx or ERET */

/* The registers that hold what software wrote */
enum ete_slot {
	ETE_SLOT_PRGCTLR,
	ETE_SLOT_CONFIGR,
	ETE_SLOT_AUXCTLR,
	ETE_SLOT_EVENTCTL0R,
	ETE_SLOT_EVENTCTL1R,
	ETE_SLOT_RSR,
	ETE_SLOT_TSCTLR,
	ETE_SLOT_SYNCPR,
	ETE_SLOT_CCCTLR,
	ETE_SLOT_BBCTLR,
	ETE_SLOT_TRACEIDR,
	ETE_SLOT_VICTLR,
	ETE_SLOT_VIIECTLR,
	ETE_SLOT_VISSCTLR,
	ETE_SLOT_CIDCVR,
	ETE_SLOT_CIDCCTLR,
	ETE_SLOT_VMIDCVR,
	ETE_SLOT_VMIDCCTLR,
	ETE_SLOT_CNTRLDVR,
	ETE_SLOT_CNTCTLR = ETE_SLOT_CNTRLDVR + ETE_MODEL_COUNTERS,
	ETE_SLOT_CNTVR = ETE_SLOT_CNTCTLR + ETE_MODEL_COUNTERS,
	ETE_SLOT_RSCTLR = ETE_SLOT_CNTVR + ETE_MODEL_COUNTERS,
	ETE_SLOT_ACVR = ETE_SLOT_RSCTLR + ETE_MODEL_SELECTORS,
	ETE_SLOT_ACATR = ETE_SLOT_ACVR + ETE_MODEL_COMPARATORS,
	ETE_SLOTS = ETE_SLOT_ACATR + ETE_MODEL_COMPARATORS
};

/* The resources that the programming uses, and their outputs; one bit for each */
struct ete_resources {
	u8 comparators_used;
	u8 counters_used;
	u8 address_matches;
	u8 range_matches;
	u8 counters_at_zero;
};

/* What a decoder needs before it can follow the next instruction */
enum ete_link {
	ETE_LINK_TRACE_ON,
	ETE_LINK_ADDRESS,
	ETE_LINK_ADDRESS_OR_RETURN,
	ETE_LINK_NOTHING,
};

/* The state of one tracing session */
struct ete_flow {
	u64 pc;				/* the first instruction not yet accounted for */
	bool allowed;			/* not in a prohibited region */
	struct ete_context context;
	struct ete_context traced_context;
	u8 timestamp_source;
	enum ete_link link;
	bool synced;
	bool timestamp_requested;
	bool cycles_known;
	u64 cycles;
	u64 cycles_at_count;
	u64 cycles_at_timestamp;
	u64 return_stack[ETE_MODEL_RETURN_STACK];
	u8 return_top;
	u8 return_depth;
};

struct ete_model {
	struct cpu_host *host;
	u64 reg[ETE_SLOTS];
	u64 unwritten;			/* slots still UNKNOWN */
	u64 trfcr_el1;
	u64 trfcr_el2;
	u8 claim;
	bool running;			/* enabled, and validly programmed */
	bool idle_unconfirmed;		/* disabled, but TRCSTATR not read since */
	struct ete_resources resources;
	struct ete_flow flow;
	struct ete_encoder encoder;
};

void ete_model_init(struct ete_model *ete, struct cpu_host *host, struct trbe_model *sink);
void ete_model_reset(struct ete_model *ete);

/* Both return false, after reporting a violation, if the access is UNDEFINED. */
bool ete_model_read(struct ete_model *ete, u32 reg, u64 *value);
bool ete_model_write(struct ete_model *ete, u32 reg, u64 value);

void ete_model_branch(struct ete_model *ete, u64 pc, unsigned int flags, u64 next_pc);
void ete_model_exception(struct ete_model *ete, enum ete_exception type, u64 return_address);
void ete_model_synchronize(struct ete_model *ete, u64 next_pc);
void ete_model_flush(struct ete_model *ete);
bool ete_model_watching(const struct ete_model *ete);

#endif /* _ARMSCOPE_MODEL_ETE_H */
