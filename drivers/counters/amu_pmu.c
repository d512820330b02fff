// SPDX-License-Identifier: GPL-2.0
/*
 * The activity monitors as a perf PMU. They run freely, so an event only adds
 * up differences, and any number of events can share a counter.
 */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <kunit/visibility.h>
#include <linux/device.h>
#include <linux/module.h>
#include <linux/sysfs.h>

#include <armscope/compat.h>

#include "amu_pmu.h"

static struct amu_pmu *to_amu_pmu(struct pmu *pmu)
{
	return container_of(pmu, struct amu_pmu, pmu);
}

static struct amu_cpu *amu_this_cpu(struct perf_event *event)
{
	return this_cpu_ptr(to_amu_pmu(event->pmu)->cpus);
}

/* The counter must work, and count the same thing, wherever the event can run. */
static int amu_event_choose_counter(struct perf_event *event)
{
	const struct cpumask *cpus = event->cpu < 0 ? cpu_online_mask : cpumask_of(event->cpu);
	struct hw_perf_event *hw = &event->hw;
	bool first = true;
	int cpu;

	hw->idx = event->attr.config;
	for_each_cpu(cpu, cpus) {
		const struct amu_cpu *amu = per_cpu_ptr(to_amu_pmu(event->pmu)->cpus, cpu);
		const char *reason = amu_cpu_why_unusable(amu, hw->idx);

		if (!reason && !first && amu->event[hw->idx] != hw->config)
			reason = "it counts another event there";
		if (reason) {
			pr_info_ratelimited("perf cannot use counter %d on CPU %d: %s\n",
					    hw->idx, cpu, reason);
			return -EOPNOTSUPP;
		}
		hw->config = amu->event[hw->idx];
		first = false;
	}
	return 0;
}

static int amu_event_init(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	int err;

	if (attr->type != event->pmu->type)
		return -ENOENT;

	/* An error here would make fork() fail, and the parent has been checked. */
	if (event->parent) {
		event->hw.idx = event->parent->hw.idx;
		event->hw.config = event->parent->hw.config;
		return 0;
	}

	/*
	 * The core asks this only without exclude_kernel. An unprivileged perf
	 * retries with that flag, and should still be told what it lacks.
	 */
	if (attr->exclude_kernel) {
		err = compat_perf_allow_kernel(&event->attr);
		if (err)
			return err;
	}

	/* The counters have no filter. perf sets exclude_guest unasked, so it passes. */
	if (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv ||
	    attr->exclude_idle || attr->exclude_host)
		return -EINVAL;

	if (attr->config >= AMU_COUNTERS || attr->config1 || attr->config2 || attr->config3)
		return -EINVAL;

	if (is_sampling_event(event) || has_branch_stack(event))
		return -EOPNOTSUPP;

	return amu_event_choose_counter(event);
}

static __always_inline void amu_event_update(struct perf_event *event, struct amu_cpu *amu)
{
	struct hw_perf_event *hw = &event->hw;
	s64 before = local64_read(&hw->prev_count);
	s64 now;

	/* A sampling leader's NMI may read this event too. */
	do {
		now = amu_cpu_count(amu, hw->idx);
	} while (!local64_try_cmpxchg(&hw->prev_count, &before, now));

	/* A counter that firmware set back says nothing about this interval. */
	if (now - before > 0)
		local64_add(now - before, &event->count);
}

static void amu_event_read(struct perf_event *event)
{
	if (!(event->hw.state & PERF_HES_STOPPED))
		amu_event_update(event, amu_this_cpu(event));
}

static __always_inline void amu_event_run(struct perf_event *event, struct amu_cpu *amu)
{
	struct hw_perf_event *hw = &event->hw;

	amu_cpu_get(amu, hw->idx);
	local64_set(&hw->prev_count, amu_cpu_count(amu, hw->idx));
	hw->state = 0;
}

static void amu_event_start(struct perf_event *event, int flags)
{
	if (event->hw.state & PERF_HES_STOPPED)
		amu_event_run(event, amu_this_cpu(event));
}

static void amu_event_stop(struct perf_event *event, int flags)
{
	struct amu_cpu *amu = amu_this_cpu(event);

	if (event->hw.state & PERF_HES_STOPPED)
		return;

	amu_event_update(event, amu);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	amu_cpu_put(amu);
}

static int amu_event_add(struct perf_event *event, int flags)
{
	struct amu_cpu *amu = amu_this_cpu(event);
	struct hw_perf_event *hw = &event->hw;

	/* The CPU came or changed after the event was opened; time_running shows it. */
	if (unlikely(!(amu->usable & BIT(hw->idx)) || amu->event[hw->idx] != hw->config))
		return -ENODEV;

	if (flags & PERF_EF_START)
		amu_event_run(event, amu);
	else
		hw->state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	return 0;
}

static ssize_t amu_event_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "counter=%llu\n",
			  container_of(attr, struct perf_pmu_events_attr, attr)->id);
}

static struct attribute *amu_event_attrs[] = {
	PMU_EVENT_ATTR_ID(cpu_cycles, amu_event_show, AMU_COUNTER_CPU_CYCLES),
	PMU_EVENT_ATTR_ID(const_cycles, amu_event_show, AMU_COUNTER_CONST_CYCLES),
	PMU_EVENT_ATTR_ID(inst_retired, amu_event_show, AMU_COUNTER_INST_RETIRED),
	PMU_EVENT_ATTR_ID(mem_stall, amu_event_show, AMU_COUNTER_MEM_STALL),
	PMU_EVENT_ATTR_ID(aux0, amu_event_show, AMU_FIRST_AUX + 0),
	PMU_EVENT_ATTR_ID(aux1, amu_event_show, AMU_FIRST_AUX + 1),
	PMU_EVENT_ATTR_ID(aux2, amu_event_show, AMU_FIRST_AUX + 2),
	PMU_EVENT_ATTR_ID(aux3, amu_event_show, AMU_FIRST_AUX + 3),
	PMU_EVENT_ATTR_ID(aux4, amu_event_show, AMU_FIRST_AUX + 4),
	PMU_EVENT_ATTR_ID(aux5, amu_event_show, AMU_FIRST_AUX + 5),
	PMU_EVENT_ATTR_ID(aux6, amu_event_show, AMU_FIRST_AUX + 6),
	PMU_EVENT_ATTR_ID(aux7, amu_event_show, AMU_FIRST_AUX + 7),
	PMU_EVENT_ATTR_ID(aux8, amu_event_show, AMU_FIRST_AUX + 8),
	PMU_EVENT_ATTR_ID(aux9, amu_event_show, AMU_FIRST_AUX + 9),
	PMU_EVENT_ATTR_ID(aux10, amu_event_show, AMU_FIRST_AUX + 10),
	PMU_EVENT_ATTR_ID(aux11, amu_event_show, AMU_FIRST_AUX + 11),
	PMU_EVENT_ATTR_ID(aux12, amu_event_show, AMU_FIRST_AUX + 12),
	PMU_EVENT_ATTR_ID(aux13, amu_event_show, AMU_FIRST_AUX + 13),
	PMU_EVENT_ATTR_ID(aux14, amu_event_show, AMU_FIRST_AUX + 14),
	PMU_EVENT_ATTR_ID(aux15, amu_event_show, AMU_FIRST_AUX + 15),
	NULL
};

/* The fixed names always parse, so that one bad counter does not fail a whole command. */
static umode_t amu_event_is_visible(struct kobject *kobj, struct attribute *attr, int n)
{
	unsigned int counter = container_of(attr, struct perf_pmu_events_attr, attr.attr)->id;
	struct amu_pmu *amu_pmu = to_amu_pmu(dev_get_drvdata(kobj_to_dev(kobj)));
	int cpu;

	if (counter < AMU_FIRST_AUX)
		return attr->mode;

	for_each_possible_cpu(cpu)
		if (per_cpu_ptr(amu_pmu->cpus, cpu)->usable & BIT(counter))
			return attr->mode;
	return 0;
}

static const struct attribute_group amu_event_group = {
	.name = "events",
	.attrs = amu_event_attrs,
	.is_visible = amu_event_is_visible,
};

PMU_FORMAT_ATTR(counter, "config:0-4");

static struct attribute *amu_format_attrs[] = {
	&format_attr_counter.attr,
	NULL
};

static const struct attribute_group amu_format_group = {
	.name = "format",
	.attrs = amu_format_attrs,
};

static const struct attribute_group *amu_groups[] = {
	&amu_event_group,
	&amu_format_group,
	NULL
};

/**
 * amu_pmu_register() - offer the counters to perf
 * @amu_pmu: with its online CPUs probed
 * @name: the PMU's name
 *
 * Return: 0, or a negative error code. perf_pmu_unregister() undoes it.
 */
int amu_pmu_register(struct amu_pmu *amu_pmu, const char *name)
{
	amu_pmu->pmu = (struct pmu) {
		.module		= THIS_MODULE,
		.attr_groups	= amu_groups,
		/* Never multiplexed, and free to join any other PMU's group */
		.task_ctx_nr	= perf_sw_context,
		.capabilities	= PERF_PMU_CAP_NO_INTERRUPT,
		.event_init	= amu_event_init,
		.add		= amu_event_add,
		.del		= amu_event_stop,
		.start		= amu_event_start,
		.stop		= amu_event_stop,
		.read		= amu_event_read,
	};
	return perf_pmu_register(&amu_pmu->pmu, name, -1);
}
EXPORT_SYMBOL_IF_KUNIT(amu_pmu_register);
