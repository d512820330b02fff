// SPDX-License-Identifier: GPL-2.0
/*
 * Tells the models what the CPU executes. Each call here comes from between
 * blocks or from a block's last instruction, the only places where icount lets
 * a model read the clock or raise an interrupt.
 */
#include "qemu/osdep.h"

#include "hw/armscope/cpu_units.h"
#include "internals.h"

#define OSLSR_OSLK	BIT(1)

/* There is no cache: each load or store instruction stalls for this long. */
#define STALL_CYCLES	1

#define BARRIER		(ETE_BRANCH_TAKEN | ETE_BRANCH_BARRIER)

struct lab_cpu *lab_cpu_update_state(CPUARMState *env)
{
	u64 hcr = arm_hcr_el2_eff(env);

	env->lab.units->host.state = (struct cpu_state){
		.el = arm_current_el(env),
		.has_el2 = arm_is_el2_enabled(env),
		.e2h = hcr & HCR_E2H,
		.tge = hcr & HCR_TGE,
		.amvoffen = hcr & HCR_AMVOFFEN,
		.e2tb = FIELD_GET(TRBE_MDCR_E2TB, env->cp15.mdcr_el2),
		.contextidr_el2 = env->cp15.contextidr_el[2],
		.contextidr_el1 = env->cp15.contextidr_el[1],
		.os_locked = env->cp15.oslsr_el1 & OSLSR_OSLK,
	};
	return env->lab.units;
}

static u64 awake_ticks(struct lab_cpu *lab)
{
	return lab->earlier_awake_ticks +
	       (lab->awake ? gt_get_countervalue(lab->env) - lab->awake_since : 0);
}

void lab_cpu_exec_enter(CPUState *cs)
{
	struct lab_cpu *lab = cpu_env(cs)->lab.units;

	if (!lab->awake) {
		lab->awake_since = gt_get_countervalue(lab->env);
		lab->awake = true;
	}
}

void lab_cpu_exec_exit(CPUState *cs)
{
	struct lab_cpu *lab = cpu_env(cs)->lab.units;

	if (cs->halted) {
		lab->earlier_awake_ticks = awake_ticks(lab);
		lab->awake = false;
	}
}

u64 lab_cpu_event_total(struct cpu_host *host, u16 event)
{
	struct lab_cpu *lab = lab_cpu_of(host);
	const uint64_t *totals = lab->env->lab.totals;
	u64 stalls = totals[LAB_MEMORY_INSTRUCTIONS] * STALL_CYCLES;

	switch (event) {
	case AMU_EVENT_CPU_CYCLES:
		return lab_cpu_instructions(lab->env) + stalls;
	case AMU_EVENT_CONST_CYCLES:
		return awake_ticks(lab);
	case AMU_EVENT_INST_RETIRED:
		return lab_cpu_instructions(lab->env);
	case AMU_EVENT_MEM_STALL:
		return stalls;
	case AMU_EVENT_MEM_ACCESS:
		return totals[LAB_MEMORY_INSTRUCTIONS];
	case AMU_EVENT_BR_RETIRED:
		return totals[LAB_BRANCHES];
	case AMU_EVENT_EXC_TAKEN:
		return totals[LAB_EXCEPTIONS];
	default:
		return 0;
	}
}

u64 lab_cpu_timestamp(struct cpu_host *host, unsigned int source)
{
	CPUARMState *env = lab_cpu_of(host)->env;
	u64 count = gt_get_countervalue(env);

	if (source == ETE_TS_VIRTUAL)
		return count - env->cp15.cntvoff_el2;
	if (source == ETE_TS_GUEST_PHYSICAL)
		return count - gt_direct_access_timer_offset(env, GTIMER_PHYS);
	return count;
}

static void trace_branch(CPUARMState *env, u64 pc, unsigned int flags, u64 next_pc)
{
	struct lab_cpu *lab = env->lab.units;

	ete_model_branch(&lab->ete, pc, flags, next_pc);
	if (lab_cpu_instructions(env) >= lab->irq_due)
		lab_trbe_deliver_irq(lab);
}

/* Only for events after which QEMU looks the next block up afresh. */
static void change_context(CPUARMState *env)
{
	struct ete_model *ete = &lab_cpu_update_state(env)->ete;

	ete_model_synchronize(ete, env->pc);
	if (env->lab.traced != ete_model_watching(ete)) {
		env->lab.traced = !env->lab.traced;
		arm_rebuild_hflags(env);
	}
}

void helper_lab_direct_branch(CPUARMState *env, u32 flags, uint64_t offset)
{
	trace_branch(env, env->pc, flags, env->pc + offset);
}

void helper_lab_indirect_branch(CPUARMState *env, u32 flags, uint64_t pc)
{
	trace_branch(env, pc, flags, env->pc);
}

/*
 * The next block may be chained to this one, so the flags must stay as they
 * are. At worst, some more branches are reported to a model that ignores them.
 */
void helper_lab_isb(CPUARMState *env)
{
	trace_branch(env, env->pc, BARRIER, env->pc + 4);
	ete_model_synchronize(&lab_cpu_update_state(env)->ete, env->pc + 4);
}

void helper_lab_eret(CPUARMState *env, uint64_t pc)
{
	if (env->lab.traced)
		trace_branch(env, pc, BARRIER | ETE_BRANCH_INDIRECT, env->pc);
	/* AArch32 code has no hooks; its exception shows as the return's target. */
	if (is_a64(env))
		change_context(env);
}

void helper_lab_tsb(CPUARMState *env)
{
	ete_model_flush(&env->lab.units->ete);
}

/* A WFI or WFIT did not trap. The PC is already past it. */
void lab_cpu_wait_retired(CPUARMState *env)
{
	/* PSCI's CPU_SUSPEND borrows the WFI helper while it handles its exception. */
	if (env_cpu(env)->exception_index >= 0 || !is_a64(env))
		return;
	env->lab.totals[LAB_OTHER_INSTRUCTIONS]++;
	trace_branch(env, env->pc - 4, BARRIER, env->pc);
}

static enum ete_exception synchronous_type(u32 syndrome)
{
	switch (syn_get_ec(syndrome)) {
	case EC_INSNABORT:
	case EC_INSNABORT_SAME_EL:
		return ETE_EXCEPTION_INST_FAULT;
	case EC_DATAABORT:
	case EC_DATAABORT_SAME_EL:
		return ETE_EXCEPTION_DATA_FAULT;
	case EC_PCALIGNMENT:
	case EC_SPALIGNMENT:
		return ETE_EXCEPTION_ALIGNMENT;
	case EC_BREAKPOINT:
	case EC_BREAKPOINT_SAME_EL:
	case EC_SOFTWARESTEP:
	case EC_SOFTWARESTEP_SAME_EL:
	case EC_AA64_BKPT:
		return ETE_EXCEPTION_INST_DEBUG;
	case EC_WATCHPOINT:
	case EC_WATCHPOINT_SAME_EL:
		return ETE_EXCEPTION_DATA_DEBUG;
	default:
		return ETE_EXCEPTION_TRAP;
	}
}

static enum ete_exception exception_type(CPUARMState *env)
{
	switch (env_cpu(env)->exception_index) {
	case EXCP_SWI:
	case EXCP_HVC:
	case EXCP_SMC:
		return ETE_EXCEPTION_CALL;
	case EXCP_IRQ:
	case EXCP_VIRQ:
	case EXCP_NMI:
	case EXCP_VINMI:
		return ETE_EXCEPTION_IRQ;
	case EXCP_FIQ:
	case EXCP_VFIQ:
	case EXCP_VFNMI:
		return ETE_EXCEPTION_FIQ;
	case EXCP_VSERR:
		return ETE_EXCEPTION_SYSTEM_ERROR;
	default:
		return synchronous_type(env->exception.syndrome);
	}
}

/* The PC is still the preferred return address. */
void lab_cpu_take_exception(CPUARMState *env)
{
	enum ete_exception type = exception_type(env);

	env->lab.totals[LAB_EXCEPTIONS]++;
	if (!is_a64(env))
		return;
	/* Of the instructions that raise an exception, only the calls retire. */
	if (type == ETE_EXCEPTION_CALL)
		env->lab.totals[LAB_OTHER_INSTRUCTIONS]++;
	ete_model_exception(&env->lab.units->ete, type, env->pc);
}

void lab_cpu_enter_handler(CPUARMState *env)
{
	change_context(env);
}

/* QEMU answers PSCI calls itself. To the trace, that is a visit to EL3. */
void lab_cpu_firmware_call(CPUARMState *env)
{
	struct lab_cpu *lab = env->lab.units;

	lab_cpu_take_exception(env);
	lab->host.state.el = 3;
	ete_model_synchronize(&lab->ete, 0);
	change_context(env);
}
