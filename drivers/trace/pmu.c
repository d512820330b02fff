// SPDX-License-Identifier: GPL-2.0
/* The perf PMU "cs_etm". */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>
#include <linux/topology.h>

#include "options.h"
#include "pmu.h"
#include "session.h"

/* The unit's limit may have to be a page boundary, and short of the tail. */
#define TRBE_MIN_PAGES		2

DEFINE_PER_CPU(struct trbe_cpu, trbe_cpus);

/* An error number cannot name the cause; after EINVAL, perf sends the user to the log. */
static void trbe_explain(const char *reason)
{
	pr_info_ratelimited("perf event refused: %s\n", reason);
}

static const char *trbe_check_context_ids(struct perf_event *event, const struct ete_config *config)
{
	if (!(config->features & (ETE_TRCCONFIGR_CID | ETE_TRCCONFIGR_VMID)))
		return NULL;
	if (!IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR))
		return "contextid needs CONFIG_PID_IN_CONTEXTIDR; try --per-thread";
	if (event->ns != &init_pid_ns)
		return "contextid would show PIDs from outside this namespace; try --per-thread";
	return NULL;
}

static const char *trbe_check_cpus(struct perf_event *event, const struct ete_config *config)
{
	int cpu;

	for_each_cpu(cpu, event->cpu < 0 ? cpu_online_mask : cpumask_of(event->cpu)) {
		const struct trbe_cpu *state = per_cpu_ptr(&trbe_cpus, cpu);

		if (!READ_ONCE(state->usable))
			return "it covers a CPU that cannot be traced; choose others with -C";
		if (!ete_supports(&state->ete, config))
			return "a CPU's trace unit lacks one of its options";
	}
	return NULL;
}

static void trbe_event_destroy(struct perf_event *event)
{
	kfree(event->pmu_private);
}

/* The perf core has checked the privilege to trace the kernel, or a whole CPU. */
static int trbe_event_init(struct perf_event *event)
{
	struct ete_config config;
	const char *reason;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;

	/* An error here would make fork() fail. The parent outlives its children. */
	if (event->parent) {
		event->pmu_private = event->parent->pmu_private;
		return 0;
	}

	if (has_branch_stack(event))
		return -EOPNOTSUPP;

	reason = trbe_options_parse(&event->attr, &config) ?:
		 trbe_check_context_ids(event, &config) ?:
		 trbe_check_cpus(event, &config);
	if (reason) {
		trbe_explain(reason);
		return -EINVAL;
	}

	event->pmu_private = kmemdup(&config, sizeof(config), GFP_KERNEL);
	if (!event->pmu_private)
		return -ENOMEM;
	event->destroy = trbe_event_destroy;
	return 0;
}

static void *trbe_setup_aux(struct perf_event *event, void **pages, int nr_pages, bool overwrite)
{
	int node = event->cpu < 0 ? NUMA_NO_NODE : cpu_to_node(event->cpu);

	if (overwrite) {
		trbe_explain("snapshot mode is not supported");
		return NULL;
	}
	if (nr_pages < TRBE_MIN_PAGES) {
		trbe_explain("its AUX buffer needs at least two pages");
		return NULL;
	}
	return trbe_ring_create(pages, nr_pages, node);
}

static void trbe_free_aux(void *ring)
{
	trbe_ring_destroy(ring);
}

static int trbe_event_add(struct perf_event *event, int flags)
{
	int err = 0;

	event->hw.state = PERF_HES_STOPPED;
	if (flags & PERF_EF_START) {
		err = trbe_session_start(this_cpu_ptr(&trbe_cpus), event);
		if (!err)
			event->hw.state = 0;
	}
	return err;
}

static void trbe_event_start(struct perf_event *event, int flags)
{
	if (event->hw.state & PERF_HES_STOPPED)
		trbe_event_add(event, PERF_EF_START);
}

static void trbe_event_stop(struct perf_event *event, int flags)
{
	if (event->hw.state & PERF_HES_STOPPED)
		return;

	trbe_session_stop(this_cpu_ptr(&trbe_cpus));
	event->hw.state = PERF_HES_STOPPED;
}

/* Trace has no count. */
static void trbe_event_read(struct perf_event *event)
{
}

static const struct attribute_group *trbe_pmu_groups[] = {
	&trbe_format_group,
	NULL
};

struct pmu trbe_pmu = {
	.module		= THIS_MODULE,
	.attr_groups	= trbe_pmu_groups,
	.task_ctx_nr	= perf_sw_context,
	.capabilities	= PERF_PMU_CAP_EXCLUSIVE | PERF_PMU_CAP_ITRACE,
	.event_init	= trbe_event_init,
	.setup_aux	= trbe_setup_aux,
	.free_aux	= trbe_free_aux,
	.add		= trbe_event_add,
	.del		= trbe_event_stop,
	.start		= trbe_event_start,
	.stop		= trbe_event_stop,
	.read		= trbe_event_read,
};
