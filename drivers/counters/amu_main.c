// SPDX-License-Identifier: GPL-2.0
/* Arm activity monitors for perf: loading, hotplug and power management. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cleanup.h>
#include <linux/cpu_pm.h>
#include <linux/cpuhotplug.h>
#include <linux/irqflags.h>
#include <linux/module.h>

#include "amu_pmu.h"

static DEFINE_PER_CPU(struct amu_cpu, amu_cpus);
static struct amu_pmu amu_pmu = { .cpus = &amu_cpus };
static enum cpuhp_state amu_hotplug_state;
static bool amu_registered;

/* Going offline needs nothing: the perf core stops a CPU's events itself. */
static int amu_cpu_online(unsigned int cpu)
{
	guard(irqsave)();
	amu_cpu_probe(this_cpu_ptr(&amu_cpus));
	return 0;
}

static int amu_power_notify(struct notifier_block *block, unsigned long action, void *unused)
{
	switch (action) {
	case CPU_PM_ENTER:
		amu_cpu_suspend(this_cpu_ptr(&amu_cpus));
		return NOTIFY_OK;
	case CPU_PM_ENTER_FAILED:
	case CPU_PM_EXIT:
		amu_cpu_resume(this_cpu_ptr(&amu_cpus));
		return NOTIFY_OK;
	default:
		return NOTIFY_DONE;
	}
}

static struct notifier_block amu_power_notifier = {
	.notifier_call = amu_power_notify,
	/* Resume before the CPU's PMU does, since its samples may read us. */
	.priority = 1,
};

static const char *amu_why_useless(void)
{
	const char *reason = "these CPUs have no Arm activity monitors (FEAT_AMUv1)";
	int cpu;

	for_each_possible_cpu(cpu) {
		if (per_cpu(amu_cpus, cpu).usable)
			return NULL;
		if (per_cpu(amu_cpus, cpu).present)
			reason = "firmware keeps all activity monitors off or hidden";
	}
	return reason;
}

static int __init amu_init(void)
{
	const char *reason;
	int ret;

	ret = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perf/arm/amu:online", amu_cpu_online, NULL);
	if (ret < 0)
		return ret;
	amu_hotplug_state = ret;

	reason = amu_why_useless();
	if (reason) {
		/* Like any driver without a device, the module loads and does nothing. */
		pr_info("%s\n", reason);
		ret = 0;
		goto remove_hotplug;
	}

	ret = cpu_pm_register_notifier(&amu_power_notifier);
	if (ret)
		goto remove_hotplug;

	ret = amu_pmu_register(&amu_pmu, "amu");
	if (ret)
		goto remove_notifier;

	amu_registered = true;
	return 0;

remove_notifier:
	cpu_pm_unregister_notifier(&amu_power_notifier);
remove_hotplug:
	cpuhp_remove_state_nocalls(amu_hotplug_state);
	return ret;
}
module_init(amu_init);

static void __exit amu_exit(void)
{
	if (!amu_registered)
		return;

	perf_pmu_unregister(&amu_pmu.pmu);
	cpu_pm_unregister_notifier(&amu_power_notifier);
	cpuhp_remove_state_nocalls(amu_hotplug_state);
}
module_exit(amu_exit);

MODULE_DESCRIPTION("Arm activity monitors (AMU) as a perf PMU");
MODULE_LICENSE("GPL");
