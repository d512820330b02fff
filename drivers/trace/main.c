// SPDX-License-Identifier: GPL-2.0
/* Arm ETE and TRBE trace for perf: firmware, the interrupt, hotplug and idle. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cleanup.h>
#include <linux/coresight.h>
#include <linux/cpu_pm.h>
#include <linux/cpuhotplug.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>

#include "pmu.h"
#include "session.h"
#include "sysfs.h"

static bool allow_nvhe;
module_param(allow_nvhe, bool, 0444);
MODULE_PARM_DESC(allow_nvhe, "Trace on a host without VHE, where no KVM guest may run meanwhile");

/**
 * struct trbe_device - the one trace buffer device, which stands for all CPUs
 * @irq: its per-CPU interrupt
 * @described: CPUs for which firmware describes both units
 * @refused: CPUs that have come online and cannot be traced
 * @refusal: the reason of the first of them
 * @hotplug: our hotplug state
 * @bound: the driver has the device
 * @error: why it has not, if there is one
 */
static struct trbe_device {
	int irq;
	struct cpumask described;
	struct cpumask refused;
	const char *refusal;
	enum cpuhp_state hotplug;
	bool bound;
	int error;
} trbe_device;

static DEFINE_PER_CPU(struct kobject *, trbe_folders);

static int trbe_offline(unsigned int cpu)
{
	struct trbe_cpu *state = per_cpu_ptr(&trbe_cpus, cpu);

	if (!state->usable)
		return 0;

	kobject_put(per_cpu(trbe_folders, cpu));
	per_cpu(trbe_folders, cpu) = NULL;

	guard(irqsave)();
	trbe_cpu_offline(state);
	disable_percpu_irq(trbe_device.irq);
	return 0;
}

static void trbe_note_refusal(unsigned int cpu, const char *reason)
{
	if (cpumask_test_and_set_cpu(cpu, &trbe_device.refused))
		return;

	/* While loading, one line speaks for all CPUs. */
	if (trbe_device.bound)
		pr_notice("cannot trace CPU %u: %s\n", cpu, reason);
	else if (!trbe_device.refusal)
		trbe_device.refusal = reason;
}

static int trbe_online(unsigned int cpu)
{
	struct trbe_cpu *state = per_cpu_ptr(&trbe_cpus, cpu);
	struct trbe_cpu_policy policy = {
		.described = cpumask_test_cpu(cpu, &trbe_device.described),
		.allow_nvhe = allow_nvhe || !IS_ENABLED(CONFIG_KVM),
	};
	struct kobject *folder;
	const char *reason;

	scoped_guard(irqsave) {
		reason = trbe_cpu_online(state, &policy);
		if (!reason)
			enable_percpu_irq(trbe_device.irq, IRQ_TYPE_NONE);
	}
	if (reason) {
		trbe_note_refusal(cpu, reason);
		return 0;
	}

	folder = trbe_sysfs_add_cpu(&trbe_pmu.dev->kobj, cpu, &state->ete.ids);
	if (IS_ERR(folder)) {
		trbe_offline(cpu);
		return PTR_ERR(folder);
	}
	per_cpu(trbe_folders, cpu) = folder;
	return 0;
}

static int trbe_power_notify(struct notifier_block *block, unsigned long action, void *unused)
{
	struct trbe_cpu *state = this_cpu_ptr(&trbe_cpus);

	if (action == CPU_PM_ENTER)
		trbe_cpu_suspend(state);
	else if (action == CPU_PM_EXIT || action == CPU_PM_ENTER_FAILED)
		trbe_cpu_resume(state);
	return NOTIFY_OK;
}

static struct notifier_block trbe_power_notifier = {
	.notifier_call = trbe_power_notify,
};

/* Firmware may trap a unit that it does not describe, and no register tells. */
static bool trbe_firmware_describes_ete(unsigned int cpu)
{
	struct device_node *node;

	for_each_compatible_node(node, NULL, "arm,embedded-trace-extension") {
		struct device_node *owner __free(device_node) = of_parse_phandle(node, "cpu", 0);

		if (owner && of_cpu_node_to_id(owner) == cpu && of_device_is_available(node)) {
			of_node_put(node);
			return true;
		}
	}
	return false;
}

static int trbe_request_irq(struct platform_device *pdev)
{
	int irq = platform_get_irq_optional(pdev, 0);
	int cpu;

	if (irq < 0 || irq_get_percpu_devid_partition(irq, &trbe_device.described)) {
		pr_err("firmware gives the trace buffer no per-CPU interrupt\n");
		return -ENXIO;
	}
	trbe_device.irq = irq;

	for_each_possible_cpu(cpu) {
		trbe_session_init(per_cpu_ptr(&trbe_cpus, cpu));
		if (!trbe_firmware_describes_ete(cpu))
			cpumask_clear_cpu(cpu, &trbe_device.described);
	}
	return request_percpu_irq(irq, trbe_session_interrupt, KBUILD_MODNAME, &trbe_cpus);
}

static int trbe_take_cpus(void)
{
	int ret, cpu;

	ret = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perf/arm/trbe:online",
				trbe_online, trbe_offline);
	if (ret < 0)
		return ret;
	trbe_device.hotplug = ret;

	if (trbe_device.refusal)
		pr_notice("cannot trace CPU %*pbl: %s\n", cpumask_pr_args(&trbe_device.refused),
			  trbe_device.refusal);

	for_each_possible_cpu(cpu)
		if (per_cpu(trbe_cpus, cpu).usable)
			return 0;

	cpuhp_remove_state(trbe_device.hotplug);
	return -ENODEV;
}

static bool trbe_kernel_is_unmapped_in_user_space(void)
{
#ifdef CONFIG_ARM64
	return arm64_kernel_unmapped_at_el0();
#else
	return false;
#endif
}

static bool trbe_coresight_is_loaded(void)
{
	if (!IS_MODULE(CONFIG_CORESIGHT))
		return IS_BUILTIN(CONFIG_CORESIGHT);
	if (!symbol_get(coresight_register))
		return false;

	symbol_put(coresight_register);
	return true;
}

static int trbe_bind(struct platform_device *pdev)
{
	int err;

	if (trbe_kernel_is_unmapped_in_user_space()) {
		pr_err("KPTI unmaps the trace buffer while user space runs; see kpti= in the kernel's parameters\n");
		return -EOPNOTSUPP;
	}

	err = trbe_request_irq(pdev);
	if (err)
		return err;

	err = cpu_pm_register_notifier(&trbe_power_notifier);
	if (err)
		goto free_irq;

	trbe_pmu.parent = &pdev->dev;
	err = perf_pmu_register(&trbe_pmu, "cs_etm", -1);
	if (err)
		goto remove_notifier;

	err = trbe_take_cpus();
	if (!err)
		return 0;

	perf_pmu_unregister(&trbe_pmu);
remove_notifier:
	cpu_pm_unregister_notifier(&trbe_power_notifier);
free_irq:
	free_percpu_irq(trbe_device.irq, &trbe_cpus);
	return err;
}

static int trbe_device_probe(struct platform_device *pdev)
{
	if (trbe_device.bound)
		return -EBUSY;

	/* The cause has had its line; the driver core adds none for ENODEV. */
	trbe_device.error = trbe_bind(pdev);
	trbe_device.bound = !trbe_device.error;
	return trbe_device.bound ? 0 : -ENODEV;
}

static void trbe_device_remove(struct platform_device *pdev)
{
	cpuhp_remove_state(trbe_device.hotplug);
	perf_pmu_unregister(&trbe_pmu);
	cpu_pm_unregister_notifier(&trbe_power_notifier);
	free_percpu_irq(trbe_device.irq, &trbe_cpus);
}

/* No MODULE_DEVICE_TABLE(): loaded unasked, this would race CoreSight for the hardware. */
static const struct of_device_id trbe_of_match[] = {
	{ .compatible = "arm,trace-buffer-extension" },
	{ }
};

static struct platform_driver trbe_driver = {
	.driver = {
		.name = KBUILD_MODNAME,
		.of_match_table = trbe_of_match,
	},
	.remove = trbe_device_remove,
};

static int __init trbe_init(void)
{
	int err;

	/* Not left to probing, since CoreSight may have the device too. */
	if (trbe_cpu_has_units() && trbe_coresight_is_loaded()) {
		pr_err("CoreSight is loaded and has the PMU name cs_etm; unload it first\n");
		return -EBUSY;
	}

	/* This also forbids unbinding, which open events would not survive. */
	err = platform_driver_probe(&trbe_driver, trbe_device_probe);
	if (err != -ENODEV)
		return err;
	if (trbe_device.error)
		return trbe_device.error;

	/* Like any driver without a device, the module loads and does nothing. */
	if (trbe_cpu_has_units())
		pr_info("the CPU has a trace buffer (TRBE), but no device tree describes it\n");
	else
		pr_info("these CPUs have no Arm trace unit and trace buffer (FEAT_ETE, FEAT_TRBE)\n");
	return 0;
}
module_init(trbe_init);

static void __exit trbe_exit(void)
{
	if (trbe_device.bound)
		platform_driver_unregister(&trbe_driver);
}
module_exit(trbe_exit);

MODULE_DESCRIPTION("Arm ETE and TRBE instruction trace as the perf PMU cs_etm");
MODULE_LICENSE("GPL");
