// SPDX-License-Identifier: GPL-2.0
/* Gives each CPU its units, and describes them to the guest. */
#include "qemu/osdep.h"

#include "hw/arm/bsa.h"
#include "hw/arm/fdt.h"
#include "hw/armscope/cpu_units.h"
#include "hw/armscope/violation.h"
#include "hw/intc/arm_gic_common.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"
#include "system/device_tree.h"

#define TRBE_INTID	31

static void report_violation(struct cpu_host *host, const char *unit, u32 reg,
			     const char *message)
{
	CPUARMState *env = lab_cpu_of(host)->env;
	char text[256];

	snprintf(text, sizeof(text), "%s (S%lu_%lu_C%lu_C%lu_%lu, CPU %d, PC %#" PRIx64 ")",
		 message, FIELD_GET(SYSREG_OP0, reg), FIELD_GET(SYSREG_OP1, reg),
		 FIELD_GET(SYSREG_CRN, reg), FIELD_GET(SYSREG_CRM, reg), FIELD_GET(SYSREG_OP2, reg),
		 env_cpu(env)->cpu_index, env->pc);
	lab_violation(unit, text);
}

static void init_models(struct lab_cpu *lab)
{
	struct trbe_model_config trbe = trbe_model_default_config;
	struct amu_model_config amu = amu_model_default_config;

	lab->host = (struct cpu_host){
		.violation = report_violation,
		.event_total = lab_cpu_event_total,
		.timestamp = lab_cpu_timestamp,
		.write_trace = lab_trbe_write,
		.set_trbe_irq = lab_trbe_set_irq,
	};

	amu.fixed_enabled = lab->amu_fixed_enabled;
	amu.aux_hidden = lab->amu_aux_hidden;
	if (!lab->amu_firmware) {
		amu.highest_el = arm_highest_el(lab->env);
		amu.fixed_enabled = 0;
		amu.aux_enabled = 0;
	}
	trbe.owned_by_firmware = lab->trbe_firmware_owned;

	amu_model_init(&lab->amu, &lab->host, &amu);
	trbe_model_init(&lab->trbe, &lab->host, &trbe);
	ete_model_init(&lab->ete, &lab->host, &lab->trbe);
}

static void set_id_fields(const struct lab_cpu *lab, ARMISARegisters *id)
{
	id->id_aa64dfr0 = FIELD_DP64(id->id_aa64dfr0, ID_AA64DFR0, TRACEVER, lab->has_trace);
	id->id_aa64dfr0 = FIELD_DP64(id->id_aa64dfr0, ID_AA64DFR0, TRACEFILT, lab->has_trace);
	id->id_aa64dfr0 = FIELD_DP64(id->id_aa64dfr0, ID_AA64DFR0, TRACEBUFFER, lab->has_trace);
	id->id_aa64pfr0 = FIELD_DP64(id->id_aa64pfr0, ID_AA64PFR0, AMU,
				     lab->has_amu ? lab->amu.config.version : 0);
	/* This is how a driver learns that it is not at the highest EL. */
	if (lab->amu_firmware)
		id->id_aa64pfr0 = FIELD_DP64(id->id_aa64pfr0, ID_AA64PFR0, EL3, 1);
}

void lab_cpu_realize(ARMCPU *cpu)
{
	DeviceState *device = qdev_new(TYPE_LAB_CPU);
	struct lab_cpu *lab = container_of(device, struct lab_cpu, parent);

	object_property_add_child(OBJECT(cpu), "units", OBJECT(device));
	qdev_realize_and_unref(device, NULL, &error_fatal);
	lab->env = &cpu->env;
	cpu->env.lab.units = lab;

	lab_trbe_init_irq(lab);
	init_models(lab);
	set_id_fields(lab, &cpu->isar);
	lab_cpu_define_registers(cpu);
}

/* PSCI's CPU_ON comes here, too, so a CPU that was off has lost its state. */
void lab_cpu_reset(ARMCPU *cpu)
{
	struct lab_cpu *lab = cpu->env.lab.units;

	amu_model_reset(&lab->amu);
	ete_model_reset(&lab->ete);
	trbe_model_reset(&lab->trbe);
	cpu->env.lab.traced = false;
}

static void add_ete_node(void *fdt, int cpu)
{
	char node[32], cpu_node[32];

	snprintf(node, sizeof(node), "/ete%x", cpu);
	snprintf(cpu_node, sizeof(cpu_node), "/cpus/cpu@%d", cpu);
	qemu_fdt_add_subnode(fdt, node);
	qemu_fdt_setprop_string(fdt, node, "compatible", "arm,embedded-trace-extension");
	qemu_fdt_setprop_phandle(fdt, node, "cpu", cpu_node);
}

/* @first_ppi_input is the input of @gic for INTID 0 of the first CPU. */
void lab_cpus_connect(DeviceState *gic, int first_ppi_input, void *fdt)
{
	CPUState *cs;

	if (!cpu_env(first_cpu)->lab.units->has_trace)
		return;

	for (cs = first_cpu; cs; cs = CPU_NEXT(cs)) {
		int input = first_ppi_input + cs->cpu_index * GIC_INTERNAL + TRBE_INTID;

		cpu_env(cs)->lab.units->irq = qdev_get_gpio_in(gic, input);
		add_ete_node(fdt, cs->cpu_index);
	}

	qemu_fdt_add_subnode(fdt, "/trbe");
	qemu_fdt_setprop_string(fdt, "/trbe", "compatible", "arm,trace-buffer-extension");
	qemu_fdt_setprop_cells(fdt, "/trbe", "interrupts", GIC_FDT_IRQ_TYPE_PPI,
			       INTID_TO_PPI(TRBE_INTID), GIC_FDT_IRQ_FLAGS_LEVEL_HI);
}

static const Property properties[] = {
	DEFINE_PROP_BOOL("trace", struct lab_cpu, has_trace, true),
	DEFINE_PROP_UINT32("trbe-irq-latency", struct lab_cpu, irq_latency, 100),
	DEFINE_PROP_BOOL("trbe-firmware-owned", struct lab_cpu, trbe_firmware_owned, false),
	DEFINE_PROP_BOOL("amu", struct lab_cpu, has_amu, true),
	DEFINE_PROP_BOOL("amu-firmware", struct lab_cpu, amu_firmware, true),
	DEFINE_PROP_UINT16("amu-fixed-enabled", struct lab_cpu, amu_fixed_enabled,
			   GENMASK(AMU_FIXED_COUNTERS - 1, 0)),
	DEFINE_PROP_BOOL("amu-aux-hidden", struct lab_cpu, amu_aux_hidden, false),
};

static void class_init(ObjectClass *class, void *data)
{
	DeviceClass *device = DEVICE_CLASS(class);

	device->desc = "AMU, ETE and TRBE of one CPU";
	device->user_creatable = false;
	device_class_set_props(device, properties);
}

static const TypeInfo types[] = {
	{
		.name = TYPE_LAB_CPU,
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(struct lab_cpu),
		.class_init = class_init,
	},
};

DEFINE_TYPES(types)
