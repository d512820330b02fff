/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the AMU, ETE and TRBE models need from the CPU around them. Each CPU has
 * one host and one set of models, and the host serializes all calls into them.
 */
#ifndef _ARMSCOPE_MODEL_CPU_HOST_H
#define _ARMSCOPE_MODEL_CPU_HOST_H

#include <armscope/base.h>

/**
 * struct cpu_state - the CPU's own state, always Non-secure and AArch64
 * @el: the current Exception level
 * @has_el2: EL2 is implemented; without it, the next five are ignored
 * @e2h: HCR_EL2.E2H
 * @tge: HCR_EL2.TGE
 * @amvoffen: HCR_EL2.AMVOFFEN
 * @e2tb: MDCR_EL2.E2TB
 * @contextidr_el2: CONTEXTIDR_EL2
 * @contextidr_el1: CONTEXTIDR_EL1
 * @os_locked: the OS Lock is set
 */
struct cpu_state {
	u8 el;
	bool has_el2;
	bool e2h;
	bool tge;
	bool amvoffen;
	u8 e2tb;
	u32 contextidr_el2;
	u32 contextidr_el1;
	bool os_locked;
};

/**
 * struct cpu_host - embed this, and find the rest with container_of()
 * @state: must be up to date at each register access and ete_model_synchronize()
 * @violation: software broke a rule of @unit, at the register @reg if not 0
 * @event_total: for the AMU, how often AMU_EVENT_* @event has happened so far;
 *	0 for an event that the host does not know
 * @timestamp: for the ETE, the time on the counter ETE_TS_* @source
 * @write_trace: for the TRBE, store @size bytes, all in one 4 KiB page, at an
 *	address of the owning translation regime or, with @physical, past its
 *	stage 1. Returns 0, or the EC, EA and FSC fields of TRBSR for a fault.
 * @set_trbe_irq: the TRBE's interrupt line changed; any latency is the host's
 *
 * A host needs only the callbacks of the models that it has.
 */
struct cpu_host {
	struct cpu_state state;
	void (*violation)(struct cpu_host *host, const char *unit, u32 reg, const char *message);
	u64 (*event_total)(struct cpu_host *host, u16 event);
	u64 (*timestamp)(struct cpu_host *host, unsigned int source);
	u32 (*write_trace)(struct cpu_host *host, u64 address, bool physical,
			   const u8 *data, size_t size);
	void (*set_trbe_irq)(struct cpu_host *host, bool level);
};

/* What an UNKNOWN register holds after a reset, so that nobody relies on zero. */
#define CPU_UNKNOWN_VALUE	0xa5a5a5a5a5a5a5a5ULL

#endif /* _ARMSCOPE_MODEL_CPU_HOST_H */
