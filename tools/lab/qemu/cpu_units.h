/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's AMU, ETE and TRBE, as a QEMU device. */
#ifndef _LAB_CPU_UNITS_H
#define _LAB_CPU_UNITS_H

#include "hw/armscope/cpu_hooks.h"
#include "hw/qdev-core.h"
#include "model/amu.h"
#include "model/ete.h"
#include "model/trbe.h"

#include "exec/helper-proto-common.h"
#define HELPER_H "hw/armscope/cpu_helpers.h"
#include "exec/helper-proto.h.inc"
#undef HELPER_H

#define TYPE_LAB_CPU "armscope-cpu"

/* Indices of env->lab.totals. An instruction adds to just one, which keeps it cheap. */
enum lab_total {
	LAB_MEMORY_INSTRUCTIONS,
	LAB_BRANCHES,
	LAB_OTHER_INSTRUCTIONS,
	LAB_EXCEPTIONS,
	LAB_TOTALS
};

/* The BQL guards @irq_wanted. All the rest belongs to the CPU's own thread. */
struct lab_cpu {
	DeviceState parent;
	CPUARMState *env;
	struct cpu_host host;
	struct amu_model amu;
	struct ete_model ete;
	struct trbe_model trbe;

	bool awake;
	u64 awake_since;	/* on the system counter */
	u64 earlier_awake_ticks;

	qemu_irq irq;
	QEMUTimer *irq_timer;
	bool irq_wanted;
	u64 irq_due;		/* at this count of instructions */

	/* Properties */
	bool has_amu;
	bool has_trace;
	u32 irq_latency;
	u16 amu_fixed_enabled;
	bool amu_firmware;
	bool amu_aux_hidden;
	bool trbe_firmware_owned;
};

static inline struct lab_cpu *lab_cpu_of(struct cpu_host *host)
{
	return container_of(host, struct lab_cpu, host);
}

static inline u64 lab_cpu_instructions(const CPUARMState *env)
{
	return env->lab.totals[LAB_MEMORY_INSTRUCTIONS] + env->lab.totals[LAB_BRANCHES] +
	       env->lab.totals[LAB_OTHER_INSTRUCTIONS];
}

/* cpu_execution.c */
struct lab_cpu *lab_cpu_update_state(CPUARMState *env);
u64 lab_cpu_event_total(struct cpu_host *host, u16 event);
u64 lab_cpu_timestamp(struct cpu_host *host, unsigned int source);

/* cpu_sysregs.c */
void lab_cpu_define_registers(ARMCPU *cpu);

/* cpu_trbe.c */
u32 lab_trbe_write(struct cpu_host *host, u64 address, bool physical, const u8 *data, size_t size);
void lab_trbe_init_irq(struct lab_cpu *lab);
void lab_trbe_set_irq(struct cpu_host *host, bool level);
void lab_trbe_deliver_irq(struct lab_cpu *lab);

#endif /* _LAB_CPU_UNITS_H */
