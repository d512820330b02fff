// SPDX-License-Identifier: GPL-2.0
/* Taking and leaving a CPU's trace hardware. All of this runs on that CPU. */

#include <kunit/static_stub.h>
#include <kunit/visibility.h>
#include <linux/export.h>

#include <armscope/trbe_regs.h>

#include "access.h"
#include "cpu.h"
#include "session.h"

#if IS_ENABLED(CONFIG_KUNIT)
bool trbe_access_stub(enum cpu_op op, u32 reg, u64 *value)
{
	KUNIT_STATIC_STUB_REDIRECT(trbe_access_stub, op, reg, value);
	return false;
}
EXPORT_SYMBOL_IF_KUNIT(trbe_access_stub);
#endif

/* The kernel's sanitised copy of this register drops all three fields. */
bool trbe_cpu_has_units(void)
{
	u64 features = unit_read(CPU_ID_AA64DFR0);

	return features & TRBE_DFR0_VERSION && features & ETE_DFR0_TRACE_VERSION &&
	       features & ETE_DFR0_TRACE_FILTER;
}

/* A module cannot ask whether KVM is there, only whether it could be. */
static bool trbe_cpu_may_be_nvhe_host(void)
{
	return !unit_kernel_at_el2() && unit_read(CPU_ID_AA64PFR0) & CPU_PFR0_EL2;
}

/**
 * trbe_cpu_online() - take this CPU's units, if they are there and safe to use
 * @cpu: this CPU's state
 * @policy: what else is known
 *
 * Return: NULL, or why this CPU cannot be traced.
 */
const char *trbe_cpu_online(struct trbe_cpu *cpu, const struct trbe_cpu_policy *policy)
{
	const char *reason;

	if (!trbe_cpu_has_units())
		return "it has no ETE and TRBE";
	if (!policy->described)
		return "firmware does not describe its ETE and TRBE";

	reason = trbe_probe(&cpu->trbe);
	if (reason)
		return reason;

	if (trbe_cpu_may_be_nvhe_host() && !policy->allow_nvhe)
		return "without VHE, a KVM guest can lock it up (allow_nvhe=1 if you run none)";

	reason = ete_probe(&cpu->ete);
	if (reason)
		return reason;

	trbe_reset();
	WRITE_ONCE(cpu->usable, true);
	return NULL;
}
EXPORT_SYMBOL_IF_KUNIT(trbe_cpu_online);

/**
 * trbe_cpu_offline() - leave this CPU's units stopped and unclaimed
 * @cpu: this CPU's state, which is usable
 */
void trbe_cpu_offline(struct trbe_cpu *cpu)
{
	WRITE_ONCE(cpu->usable, false);

	/*
	 * This is a gap, since the perf core does not bring a CPU's own events
	 * back with it. Go on trying in case the CPU stays after all.
	 */
	if (cpu->ring) {
		trbe_session_end_record(cpu, true);
		trbe_session_continue(cpu);
	}
	ete_release(&cpu->ete);
}
EXPORT_SYMBOL_IF_KUNIT(trbe_cpu_offline);

/**
 * trbe_cpu_suspend() - deliver all trace before this CPU may lose power
 * @cpu: this CPU's state
 */
void trbe_cpu_suspend(struct trbe_cpu *cpu)
{
	cpu->suspended = cpu->ring;
	if (cpu->suspended)
		trbe_session_end_record(cpu, false);
}
EXPORT_SYMBOL_IF_KUNIT(trbe_cpu_suspend);

/**
 * trbe_cpu_resume() - go on after trbe_cpu_suspend(), whatever the units kept
 * @cpu: this CPU's state
 */
void trbe_cpu_resume(struct trbe_cpu *cpu)
{
	if (!cpu->usable)
		return;

	/* Even the interrupt's level is UNKNOWN after a power-down. */
	trbe_reset();
	ete_forget_programming(&cpu->ete);

	if (cpu->suspended)
		trbe_session_continue(cpu);
	cpu->suspended = false;
}
EXPORT_SYMBOL_IF_KUNIT(trbe_cpu_resume);
