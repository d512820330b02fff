/* SPDX-License-Identifier: GPL-2.0 */
/* A simulated CPU around the AMU, ETE and TRBE models, for the CPU drivers' static stubs. */
#ifndef _ARMSCOPE_CPU_SIM_H
#define _ARMSCOPE_CPU_SIM_H

#include <linux/prandom.h>

#include <armscope/cpu_access.h>

#include "model/amu.h"
#include "model/ete.h"
#include "model/trbe.h"

#define CPU_SIM_BLOCK_INSTRUCTIONS	4
#define CPU_SIM_KERNEL_TEXT		0xffff800080000000ULL
#define CPU_SIM_USER_TEXT		0x0000aaaa00000000ULL

enum cpu_sim_el2 {
	CPU_SIM_NO_EL2,
	CPU_SIM_VHE,
	CPU_SIM_NVHE,
};

/**
 * struct cpu_sim_config - the hardware
 * @midr: which core it claims to be
 * @el2: whether it has EL2, and whether the kernel runs there
 * @amu: its activity monitors, or NULL
 * @trbe: its trace buffer, or NULL for neither that nor a trace unit
 */
struct cpu_sim_config {
	u32 midr;
	enum cpu_sim_el2 el2;
	const struct amu_model_config *amu;
	const struct trbe_model_config *trbe;
};

/**
 * struct cpu_sim - one CPU; the caller serializes all use of it
 * @host: what the models see of it
 * @config: the hardware
 * @amu: model
 * @ete: model
 * @trbe: model
 * @random: decides the branches
 * @pc: the next instruction
 * @instructions: run by cpu_sim_run(). Event number E happens E times for each,
 *	so no two counters agree by chance.
 * @irq: the level of the trace buffer's interrupt
 * @violation: the first rule that software broke, or ""
 */
struct cpu_sim {
	struct cpu_host host;
	struct cpu_sim_config config;
	struct amu_model amu;
	struct ete_model ete;
	struct trbe_model trbe;
	struct rnd_state random;
	u64 pc;
	u64 instructions;
	bool irq;
	char violation[128];
};

void cpu_sim_init(struct cpu_sim *sim, const struct cpu_sim_config *config);
void cpu_sim_access(struct cpu_sim *sim, enum cpu_op op, u32 reg, u64 *value);
void cpu_sim_run(struct cpu_sim *sim, bool user, unsigned int blocks);
void cpu_sim_lose_power(struct cpu_sim *sim);

#endif /* _ARMSCOPE_CPU_SIM_H */
