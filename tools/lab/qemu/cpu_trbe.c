// SPDX-License-Identifier: GPL-2.0
/* The trace buffer's way to memory and to the interrupt controller. */
#include "qemu/osdep.h"

#include "hw/armscope/cpu_units.h"
#include "hw/irq.h"
#include "internals.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"

#define NEVER UINT64_MAX

static ARMMMUIdx owning_regime(CPUARMState *env, bool physical)
{
	u64 hcr = arm_hcr_el2_eff(env);

	if (arm_is_el2_enabled(env) &&
	    FIELD_GET(TRBE_MDCR_E2TB, env->cp15.mdcr_el2) == TRBE_E2TB_EL2) {
		if (physical)
			return ARMMMUIdx_Phys_NS;
		return hcr & HCR_E2H ? ARMMMUIdx_E20_2 : ARMMMUIdx_E2;
	}
	if (physical)
		return hcr & (HCR_VM | HCR_DC) ? ARMMMUIdx_Stage2 : ARMMMUIdx_Phys_NS;
	return ARMMMUIdx_E10_1;
}

/* Each write walks the page tables, so a mapping that goes away faults at once. */
u32 lab_trbe_write(struct cpu_host *host, u64 address, bool physical, const u8 *data, size_t size)
{
	CPUARMState *env = lab_cpu_of(host)->env;
	GetPhysAddrResult result = {};
	ARMMMUFaultInfo fault = {};

	if (get_phys_addr(env, address, MMU_DATA_STORE, 0, owning_regime(env, physical),
			  &result, &fault))
		return FIELD_PREP(TRBE_TRBSR_EC,
				  fault.stage2 ? TRBE_EC_STAGE2_FAULT : TRBE_EC_STAGE1_FAULT) |
		       FIELD_PREP(TRBE_TRBSR_FSC, arm_fi_to_lfsc(&fault));

	if (address_space_write(arm_addressspace(env_cpu(env), result.f.attrs),
				result.f.phys_addr, result.f.attrs, data, size) != MEMTX_OK)
		return FIELD_PREP(TRBE_TRBSR_EC, TRBE_EC_STAGE1_FAULT) | TRBE_TRBSR_EA |
		       TRBE_FSC_EXTERNAL;
	return 0;
}

static void update_line(void *opaque)
{
	struct lab_cpu *lab = opaque;

	timer_del(lab->irq_timer);
	qemu_set_irq(lab->irq, lab->irq_wanted);
}

/* End the latency, if one is running. */
void lab_trbe_deliver_irq(struct lab_cpu *lab)
{
	BQL_LOCK_GUARD();

	lab->irq_due = NEVER;
	update_line(lab);
}

/*
 * The line rises after the latency in nanoseconds or in traced instructions.
 * Under icount those are the same. Otherwise the timer is at the mercy of the
 * host's scheduler, and the second limit bounds the trace that comes meanwhile.
 */
void lab_trbe_set_irq(struct cpu_host *host, bool level)
{
	struct lab_cpu *lab = lab_cpu_of(host);

	BQL_LOCK_GUARD();

	lab->irq_wanted = level;
	if (!level || !lab->irq_latency) {
		lab_trbe_deliver_irq(lab);
		return;
	}
	lab->irq_due = lab_cpu_instructions(lab->env) + lab->irq_latency;
	timer_mod(lab->irq_timer, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) + lab->irq_latency);
}

void lab_trbe_init_irq(struct lab_cpu *lab)
{
	lab->irq_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, update_line, lab);
	lab->irq_due = NEVER;
}
