// SPDX-License-Identifier: GPL-2.0
/*
 * Routes system register accesses to the models. Each unit gets its whole
 * encoding space, so that it also sees accesses to registers that it lacks.
 */
#include "qemu/osdep.h"

#include "hw/armscope/cpu_units.h"
#include "cpregs.h"
#include "internals.h"

#define CPTR_EL2_NVHE_TTA	BIT(20)

static u32 encoding(const ARMCPRegInfo *info)
{
	return SYSREG_ENCODE(info->opc0, info->opc1, info->crn, info->crm, info->opc2);
}

static void check_defined(CPUARMState *env, bool defined)
{
	if (!defined)
		raise_exception(env, EXCP_UDEF, syn_uncategorized(), exception_target_el(env));
}

static bool below_el2(CPUARMState *env)
{
	return arm_current_el(env) < 2 && arm_is_el2_enabled(env);
}

static CPAccessResult amu_access(CPUARMState *env, const ARMCPRegInfo *info, bool is_read)
{
	if (!arm_current_el(env) && !amu_model_el0_enabled(&env->lab.units->amu) &&
	    encoding(info) != AMU_AMUSERENR)
		return CP_ACCESS_TRAP_EL1;
	if (below_el2(env) && (env->cp15.cptr_el[2] & R_CPTR_EL2_TAM_MASK))
		return CP_ACCESS_TRAP_EL2;
	return CP_ACCESS_OK;
}

static CPAccessResult ete_access(CPUARMState *env, const ARMCPRegInfo *info, bool is_read)
{
	u64 el2_trap = arm_hcr_el2_eff(env) & HCR_E2H ? R_CPTR_EL2_TTA_MASK : CPTR_EL2_NVHE_TTA;

	if (arm_current_el(env) == 1 && (env->cp15.cpacr_el1 & R_CPACR_EL1_TTA_MASK))
		return CP_ACCESS_TRAP_EL1;
	if (arm_is_el2_enabled(env) && (env->cp15.cptr_el[2] & el2_trap))
		return CP_ACCESS_TRAP_EL2;
	return CP_ACCESS_OK;
}

static CPAccessResult trfcr_access(CPUARMState *env, const ARMCPRegInfo *info, bool is_read)
{
	if (below_el2(env) && (env->cp15.mdcr_el2 & MDCR_TTRF))
		return CP_ACCESS_TRAP_EL2;
	return CP_ACCESS_OK;
}

static CPAccessResult trbe_access(CPUARMState *env, const ARMCPRegInfo *info, bool is_read)
{
	if (below_el2(env) && encoding(info) != TRBE_TRBIDR &&
	    FIELD_GET(TRBE_MDCR_E2TB, env->cp15.mdcr_el2) != TRBE_E2TB_EL1)
		return CP_ACCESS_TRAP_EL2;
	return CP_ACCESS_OK;
}

static uint64_t unit_read(CPUARMState *env, const ARMCPRegInfo *info)
{
	struct lab_cpu *lab = lab_cpu_update_state(env);
	u64 value;

	if (info->opaque == &lab->amu)
		check_defined(env, amu_model_read(&lab->amu, encoding(info), &value));
	else if (info->opaque == &lab->ete)
		check_defined(env, ete_model_read(&lab->ete, encoding(info), &value));
	else
		check_defined(env, trbe_model_read(&lab->trbe, encoding(info), &value));
	return value;
}

static void unit_write(CPUARMState *env, const ARMCPRegInfo *info, uint64_t value)
{
	struct lab_cpu *lab = lab_cpu_update_state(env);

	if (info->opaque == &lab->amu)
		check_defined(env, amu_model_write(&lab->amu, encoding(info), value));
	else if (info->opaque == &lab->ete)
		check_defined(env, ete_model_write(&lab->ete, encoding(info), value));
	else
		check_defined(env, trbe_model_write(&lab->trbe, encoding(info), value));

	/* After any write, QEMU ends the block and works out the next one's flags. */
	env->lab.traced = ete_model_watching(&lab->ete);
}

/* Define the encodings from @first to @last. */
static void define_range(ARMCPU *cpu, void *unit, u32 first, u32 last, CPAccessRights access,
			 CPAccessFn *check)
{
	u32 reg;

	for (reg = first; reg <= last; reg += FIELD_PREP(SYSREG_OP2, 1)) {
		ARMCPRegInfo info = {
			.name = TYPE_LAB_CPU,
			.state = ARM_CP_STATE_AA64,
			.opc0 = FIELD_GET(SYSREG_OP0, reg),
			.opc1 = FIELD_GET(SYSREG_OP1, reg),
			.crn = FIELD_GET(SYSREG_CRN, reg),
			.crm = FIELD_GET(SYSREG_CRM, reg),
			.opc2 = FIELD_GET(SYSREG_OP2, reg),
			.type = ARM_CP_IO | ARM_CP_NO_RAW | ARM_CP_NO_GDB | ARM_CP_RAISES_EXC,
			.access = access,
			.accessfn = check,
			.readfn = unit_read,
			.writefn = unit_write,
		};

		define_one_arm_cp_reg_with_opaque(cpu, &info, unit);
	}
}

/* What EL0 may never do is left to QEMU: a user program's mistake is no violation. */
static void define_amu(ARMCPU *cpu, struct amu_model *amu)
{
	/* QEMU lacks it, and a kernel at EL2 that finds an AMU writes it. It traps nothing. */
	static const ARMCPRegInfo fine_grained_traps = {
		.name = "HAFGRTR_EL2",
		.state = ARM_CP_STATE_AA64,
		.opc0 = 3, .opc1 = 4, .crn = 3, .crm = 1, .opc2 = 6,
		.type = ARM_CP_CONST,
		.access = PL2_RW,
	};

	define_one_arm_cp_reg(cpu, &fine_grained_traps);
	define_range(cpu, amu, AMU_AMCR, AMU_AMEVTYPER1(15), PL0_R | PL1_W, amu_access);
	define_range(cpu, amu, AMU_AMEVCNTVOFF0(0), AMU_AMEVCNTVOFF1(15), PL2_RW, NULL);
}

static void define_trace(ARMCPU *cpu, struct ete_model *ete, struct trbe_model *trbe)
{
	define_range(cpu, ete, ETE_REG(0), ETE_REG(0xffc), PL1_RW, ete_access);
	define_range(cpu, ete, ETE_TRFCR_EL1, ETE_TRFCR_EL1, PL1_RW, trfcr_access);
	define_range(cpu, ete, ETE_TRFCR_EL2, ETE_TRFCR_EL2, PL2_RW, NULL);
	define_range(cpu, ete, ETE_TRFCR_EL12, ETE_TRFCR_EL12, PL2_RW, NULL);
	define_range(cpu, trbe, TRBE_TRBLIMITR, TRBE_TRBIDR, PL1_RW, trbe_access);
}

void lab_cpu_define_registers(ARMCPU *cpu)
{
	struct lab_cpu *lab = cpu->env.lab.units;

	if (lab->has_amu)
		define_amu(cpu, &lab->amu);
	if (lab->has_trace)
		define_trace(cpu, &lab->ete, &lab->trbe);
}
