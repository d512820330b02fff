// SPDX-License-Identifier: GPL-2.0
/* The software register backend of the CPU's units: routes accesses, and runs made-up code. */

#include <kunit/visibility.h>
#include <linux/export.h>
#include <linux/sprintf.h>

#include "cpu_sim.h"

#define CPU_SIM_INSTRUCTION_SIZE	4
#define CPU_SIM_TEXT_SIZE		0x10000

static struct cpu_sim *to_cpu_sim(struct cpu_host *host)
{
	return container_of(host, struct cpu_sim, host);
}

static void cpu_sim_violation(struct cpu_host *host, const char *unit, u32 reg, const char *message)
{
	struct cpu_sim *sim = to_cpu_sim(host);

	/* The caller may hold the scheduler's locks, so a test reports this later. */
	if (!sim->violation[0])
		snprintf(sim->violation, sizeof(sim->violation), "%s %#x: %s", unit, reg, message);
}

static u64 cpu_sim_event_total(struct cpu_host *host, u16 event)
{
	return to_cpu_sim(host)->instructions * event;
}

static u64 cpu_sim_timestamp(struct cpu_host *host, unsigned int source)
{
	return to_cpu_sim(host)->instructions;
}

static u32 cpu_sim_write_trace(struct cpu_host *host, u64 address, bool physical,
			       const u8 *data, size_t size)
{
	if (physical)
		cpu_sim_violation(host, "TRBE", 0, "this backend has only virtual addresses");
	else
		memcpy((void *)(unsigned long)address, data, size);
	return 0;
}

static void cpu_sim_set_irq(struct cpu_host *host, bool level)
{
	to_cpu_sim(host)->irq = level;
}

/**
 * cpu_sim_init() - set up a CPU as firmware hands it to the kernel
 * @sim: the CPU
 * @config: copied
 */
void cpu_sim_init(struct cpu_sim *sim, const struct cpu_sim_config *config)
{
	bool vhe = config->el2 == CPU_SIM_VHE;

	memset(sim, 0, sizeof(*sim));
	sim->config = *config;
	sim->pc = CPU_SIM_KERNEL_TEXT;
	prandom_seed_state(&sim->random, 1);
	sim->host = (struct cpu_host) {
		.state = {
			.el = vhe ? 2 : 1,
			.has_el2 = config->el2 != CPU_SIM_NO_EL2,
			.e2h = vhe,
			.tge = vhe,
			.e2tb = vhe ? TRBE_E2TB_EL2 : TRBE_E2TB_EL1,
		},
		.violation = cpu_sim_violation,
		.event_total = cpu_sim_event_total,
		.timestamp = cpu_sim_timestamp,
		.write_trace = cpu_sim_write_trace,
		.set_trbe_irq = cpu_sim_set_irq,
	};

	if (config->amu)
		amu_model_init(&sim->amu, &sim->host, config->amu);
	if (config->trbe) {
		trbe_model_init(&sim->trbe, &sim->host, config->trbe);
		ete_model_init(&sim->ete, &sim->host, &sim->trbe);
	}
}
EXPORT_SYMBOL_IF_KUNIT(cpu_sim_init);

/**
 * cpu_sim_lose_power() - reset all units, as deep idle does when firmware saves nothing
 * @sim: the CPU
 */
void cpu_sim_lose_power(struct cpu_sim *sim)
{
	if (sim->config.amu)
		amu_model_reset(&sim->amu);
	if (sim->config.trbe) {
		ete_model_reset(&sim->ete);
		trbe_model_reset(&sim->trbe);
	}
}
EXPORT_SYMBOL_IF_KUNIT(cpu_sim_lose_power);

static bool cpu_sim_read_own(const struct cpu_sim *sim, u32 reg, u64 *value)
{
	const struct cpu_sim_config *config = &sim->config;

	switch (reg) {
	case CPU_MIDR:
		*value = config->midr;
		return true;
	case CPU_CURRENT_EL:
		*value = FIELD_PREP(CPU_CURRENT_EL_LEVEL, sim->host.state.el);
		return true;
	case CPU_ID_AA64PFR0:
		*value = FIELD_PREP(CPU_PFR0_EL2, sim->host.state.has_el2);
		if (config->amu)
			*value |= FIELD_PREP(AMU_PFR0_VERSION, sim->amu.config.version);
		return true;
	case CPU_ID_AA64MMFR0:
		*value = 0;
		return true;
	case CPU_ID_AA64DFR0:
		*value = 0;
		if (config->trbe)
			*value = FIELD_PREP(TRBE_DFR0_VERSION, 1) |
				 FIELD_PREP(ETE_DFR0_TRACE_VERSION, 1) |
				 FIELD_PREP(ETE_DFR0_TRACE_FILTER, 1);
		return true;
	default:
		return false;
	}
}

static void cpu_sim_access_register(struct cpu_sim *sim, bool write, u32 reg, u64 *value)
{
	bool is_amu = FIELD_GET(SYSREG_CRN, reg) == FIELD_GET(SYSREG_CRN, AMU_AMCR);
	bool is_trbe = (reg & ~SYSREG_OP2) == TRBE_REG(0);

	if (!write && cpu_sim_read_own(sim, reg, value))
		return;

	if (is_amu ? !sim->config.amu : !sim->config.trbe)
		cpu_sim_violation(&sim->host, "CPU", reg, "access to a unit that it does not have");
	else if (is_amu && write)
		amu_model_write(&sim->amu, reg, *value);
	else if (is_amu)
		amu_model_read(&sim->amu, reg, value);
	else if (is_trbe && write)
		trbe_model_write(&sim->trbe, reg, *value);
	else if (is_trbe)
		trbe_model_read(&sim->trbe, reg, value);
	else if (write)
		ete_model_write(&sim->ete, reg, *value);
	else
		ete_model_read(&sim->ete, reg, value);
}

static void cpu_sim_branch(struct cpu_sim *sim, unsigned int flags, u64 target)
{
	if (sim->config.trbe)
		ete_model_branch(&sim->ete, sim->pc, flags, target);
	sim->pc = target;
}

static void cpu_sim_synchronize(struct cpu_sim *sim, u8 el)
{
	sim->host.state.el = el;
	if (sim->config.trbe)
		ete_model_synchronize(&sim->ete, sim->pc);
}

/**
 * cpu_sim_access() - execute one of the kernel's instructions
 * @sim: the CPU
 * @op: the instruction
 * @reg: its register, if it has one
 * @value: what to write, or where to read to
 */
void cpu_sim_access(struct cpu_sim *sim, enum cpu_op op, u32 reg, u64 *value)
{
	switch (op) {
	case CPU_OP_READ:
	case CPU_OP_WRITE:
		cpu_sim_access_register(sim, op == CPU_OP_WRITE, reg, value);
		break;
	case CPU_OP_ISB:
		cpu_sim_branch(sim, ETE_BRANCH_TAKEN | ETE_BRANCH_BARRIER,
			       sim->pc + CPU_SIM_INSTRUCTION_SIZE);
		cpu_sim_synchronize(sim, sim->host.state.el);
		break;
	case CPU_OP_TSB:
		if (sim->config.trbe)
			ete_model_flush(&sim->ete);
		break;
	case CPU_OP_DSB:
		break;
	}
}
EXPORT_SYMBOL_IF_KUNIT(cpu_sim_access);

static void cpu_sim_run_block(struct cpu_sim *sim, u64 text)
{
	u32 random = prandom_u32_state(&sim->random);
	unsigned int flags = (random >> 24) & (ETE_BRANCH_TAKEN | ETE_BRANCH_INDIRECT);
	u64 target = text + round_down(random % CPU_SIM_TEXT_SIZE, CPU_SIM_INSTRUCTION_SIZE);

	sim->instructions += CPU_SIM_BLOCK_INSTRUCTIONS;
	sim->pc += (CPU_SIM_BLOCK_INSTRUCTIONS - 1) * CPU_SIM_INSTRUCTION_SIZE;
	if (flags & ETE_BRANCH_TAKEN)
		cpu_sim_branch(sim, flags, target);
	else
		cpu_sim_branch(sim, 0, sim->pc + CPU_SIM_INSTRUCTION_SIZE);
}

/**
 * cpu_sim_run() - run made-up code
 * @sim: the CPU
 * @user: return to user space for it, and come back by an interrupt
 * @blocks: how many runs of CPU_SIM_BLOCK_INSTRUCTIONS, each ending in a branch
 */
void cpu_sim_run(struct cpu_sim *sim, bool user, unsigned int blocks)
{
	u8 kernel_el = sim->host.state.el;

	if (user) {
		cpu_sim_branch(sim, ETE_BRANCH_TAKEN | ETE_BRANCH_INDIRECT | ETE_BRANCH_BARRIER,
			       CPU_SIM_USER_TEXT);
		cpu_sim_synchronize(sim, 0);
	}

	while (blocks--)
		cpu_sim_run_block(sim, user ? CPU_SIM_USER_TEXT : CPU_SIM_KERNEL_TEXT);

	if (user) {
		if (sim->config.trbe)
			ete_model_exception(&sim->ete, ETE_EXCEPTION_IRQ, sim->pc);
		sim->pc = CPU_SIM_KERNEL_TEXT;
		cpu_sim_synchronize(sim, kernel_el);
	}
}
EXPORT_SYMBOL_IF_KUNIT(cpu_sim_run);
