// SPDX-License-Identifier: GPL-2.0
/*
 * A perf PMU for each function. An event is the sum of one counter over the
 * profiling tables of all the function's ASNs, or of one.
 *
 * perf cannot take a PMU away from its open events. Nor does it say when it
 * is done with a closed one. So a PMU that has ever had an event stays behind
 * when its function goes, for the next function of the same name.
 */

#include <kunit/visibility.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/slab.h>

#include "broker.h"
#include "hop.h"
#include "pmu.h"
#include "service.h"

/**
 * struct revere_pmu - the PMU of one function number
 * @pmu: for perf
 * @name: that of the function
 * @fn: the function, or NULL
 * @registered: perf knows it
 * @used: it has had an event
 * @event_count: how many events exist
 * @lock: protects the two lists, and the events' previous counts
 * @hops: the ASNs that it counts
 * @running: the events that are counting
 */
struct revere_pmu {
	struct pmu pmu;
	char name[REVERE_NAME_SIZE];
	struct revere_function *fn;
	bool registered;
	bool used;
	unsigned int event_count;
	raw_spinlock_t lock;
	struct list_head hops;
	struct list_head running;
};

/* Kept until the module goes: perf still reads a PMU after its last event's destroy(). */
static DEFINE_XARRAY(pmus);
/* Protects each PMU's function and event count. */
static DEFINE_MUTEX(pmus_lock);

static struct revere_pmu *pmu_of(struct perf_event *event)
{
	return container_of(event->pmu, struct revere_pmu, pmu);
}

/* ASN 0 is never given out, and stands for all. */
static u64 value_for(struct perf_event *event, const struct revere_hop *hop)
{
	if (event->attr.config1 && event->attr.config1 != hop->path.header.asn)
		return 0;
	return revere_hop_counter(hop, event->attr.config);
}

static u64 total_for(struct perf_event *event)
{
	struct revere_hop *hop;
	u64 total = 0;

	list_for_each_entry(hop, &pmu_of(event)->hops, pmu_entry)
		total += value_for(event, hop);
	return total;
}

/* All sums are modulo 2^64, so a counter that wraps still gives the exact difference. */
static void update(struct perf_event *event)
{
	u64 total = total_for(event);

	local64_add(total - local64_xchg(&event->hw.prev_count, total), &event->count);
}

void revere_pmu_add_hop(struct revere_function *fn, struct revere_hop *hop)
{
	if (!fn->pmu)
		return;

	guard(raw_spinlock_irqsave)(&fn->pmu->lock);
	list_add(&hop->pmu_entry, &fn->pmu->hops);
}

/* The table must be final. What it has gained stays in each running event's next update. */
void revere_pmu_remove_hop(struct revere_function *fn, struct revere_hop *hop)
{
	struct perf_event *event;

	if (!fn->pmu)
		return;

	guard(raw_spinlock_irqsave)(&fn->pmu->lock);
	list_for_each_entry(event, &fn->pmu->running, active_entry)
		local64_sub(value_for(event, hop), &event->hw.prev_count);
	list_del(&hop->pmu_entry);
}

static void event_read(struct perf_event *event)
{
	guard(raw_spinlock_irqsave)(&pmu_of(event)->lock);
	if (!(event->hw.state & PERF_HES_STOPPED))
		update(event);
}

static void event_start(struct perf_event *event, int flags)
{
	struct revere_pmu *pmu = pmu_of(event);

	guard(raw_spinlock_irqsave)(&pmu->lock);
	if (!(event->hw.state & PERF_HES_STOPPED))
		return;
	local64_set(&event->hw.prev_count, total_for(event));
	list_add(&event->active_entry, &pmu->running);
	event->hw.state = 0;
}

static void event_stop(struct perf_event *event, int flags)
{
	guard(raw_spinlock_irqsave)(&pmu_of(event)->lock);
	if (event->hw.state & PERF_HES_STOPPED)
		return;
	update(event);
	list_del(&event->active_entry);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int event_add(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		event_start(event, flags);
	return 0;
}

/* The device writes the tables only while there is somebody to read them. */
static void switch_profiling(struct revere_pmu *pmu)
{
	lockdep_assert_held(&pmus_lock);

	if (!pmu->fn)
		return;
	revere_set_control(pmu->fn, REVERE_CR_ASN_PROF_EN, pmu->event_count || pmu->fn->listers);
	revere_service_kick(pmu->fn);
}

/* Brackets a use of the counters without an event. The function may be gone. */
void revere_pmu_keep_counting(struct revere_function *fn, bool keep)
{
	guard(mutex)(&pmus_lock);
	fn->listers += keep ? 1 : -1;
	if (fn->pmu)
		switch_profiling(fn->pmu);
}
EXPORT_SYMBOL_IF_KUNIT(revere_pmu_keep_counting);

static void event_destroy(struct perf_event *event)
{
	struct revere_pmu *pmu = pmu_of(event);

	guard(mutex)(&pmus_lock);
	pmu->event_count--;
	switch_profiling(pmu);
}

/* A function that cannot count must not pass for an idle one. */
static int check_counts(struct revere_pmu *pmu)
{
	struct revere_function *fn;
	int ret;

	scoped_guard(mutex, &pmus_lock) {
		fn = pmu->fn;
		if (!fn)
			return -ENODEV;
		get_device(&fn->dev);
	}
	/* Unlocked, so that no other function's events wait for this one's command. */
	ret = revere_check_monitor(fn);
	put_device(&fn->dev);
	return ret;
}

static int event_init(struct perf_event *event)
{
	struct revere_pmu *pmu = pmu_of(event);
	struct perf_event_attr *attr = &event->attr;
	int ret;

	if (attr->type != event->pmu->type)
		return -ENOENT;
	if (is_sampling_event(event) || event->cpu < 0 || event->attach_state & PERF_ATTACH_TASK)
		return -EINVAL;
	if (attr->config >= REVERE_PROF_COUNTERS || attr->config1 > REVERE_ASN_ID)
		return -EINVAL;
	ret = check_counts(pmu);
	if (ret)
		return ret;

	guard(mutex)(&pmus_lock);
	if (!pmu->fn)
		return -ENODEV;
	if (!(pmu->fn->prof_events & BIT_ULL(attr->config)))
		return -EINVAL;

	event->destroy = event_destroy;
	pmu->used = true;
	pmu->event_count++;
	switch_profiling(pmu);
	return 0;
}

static ssize_t event_id_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "event=0x%02llx\n",
			  container_of(attr, struct perf_pmu_events_attr, attr)->id);
}

static struct attribute *event_attrs[] = {
	PMU_EVENT_ATTR_ID(messages, event_id_show, REVERE_PROF_MESSAGES),
	PMU_EVENT_ATTR_ID(bytes, event_id_show, REVERE_PROF_BYTES),
	PMU_EVENT_ATTR_ID(stalled_cycles, event_id_show, REVERE_PROF_STALLED_CYCLES),
	PMU_EVENT_ATTR_ID(tx_digest_changes, event_id_show, REVERE_PROF_TX_DIGEST_CHANGES),
	PMU_EVENT_ATTR_ID(rx_digest_changes, event_id_show, REVERE_PROF_RX_DIGEST_CHANGES),
	PMU_EVENT_ATTR_ID(link_cycles, event_id_show, REVERE_PROF_LINK_CYCLES),
	PMU_EVENT_ATTR_ID(wait_cycles, event_id_show, REVERE_PROF_WAIT_CYCLES),
	PMU_EVENT_ATTR_ID(trace_stall_cycles, event_id_show, REVERE_PROF_TRACE_STALL_CYCLES),
	PMU_EVENT_ATTR_ID(trace_records, event_id_show, REVERE_PROF_TRACE_RECORDS),
	NULL
};

static const struct attribute_group event_group = {
	.name = "events",
	.attrs = event_attrs,
};

PMU_FORMAT_ATTR(event, "config:0-5");
PMU_FORMAT_ATTR(asn, "config1:0-27");

static struct attribute *format_attrs[] = {
	&format_attr_event.attr,
	&format_attr_asn.attr,
	NULL
};

static const struct attribute_group format_group = {
	.name = "format",
	.attrs = format_attrs,
};

static const struct attribute_group *pmu_groups[] = {
	&event_group,
	&format_group,
	NULL
};

static struct revere_pmu *find_or_create(struct revere_function *fn)
{
	struct revere_pmu *pmu = xa_load(&pmus, MINOR(fn->dev.devt));

	if (pmu)
		return pmu;
	pmu = kzalloc(sizeof(*pmu), GFP_KERNEL);
	if (!pmu || xa_insert(&pmus, MINOR(fn->dev.devt), pmu, GFP_KERNEL)) {
		kfree(pmu);
		return NULL;
	}

	strscpy(pmu->name, dev_name(&fn->dev));
	raw_spin_lock_init(&pmu->lock);
	INIT_LIST_HEAD(&pmu->hops);
	INIT_LIST_HEAD(&pmu->running);
	return pmu;
}

static int register_pmu(struct revere_pmu *pmu)
{
	int ret;

	pmu->pmu = (struct pmu){
		.module = THIS_MODULE,
		.task_ctx_nr = perf_invalid_context,
		/* This gives it a cpumask, from which perf knows to count system-wide. */
		.scope = PERF_PMU_SCOPE_SYS_WIDE,
		.capabilities = PERF_PMU_CAP_NO_INTERRUPT | PERF_PMU_CAP_NO_EXCLUDE,
		.attr_groups = pmu_groups,
		.event_init = event_init,
		.add = event_add,
		.del = event_stop,
		.start = event_start,
		.stop = event_stop,
		.read = event_read,
	};
	ret = perf_pmu_register(&pmu->pmu, pmu->name, -1);
	pmu->registered = !ret;
	return ret;
}

/* The function's number makes its caller the only one to register this PMU. */
int revere_pmu_attach(struct revere_function *fn)
{
	struct revere_pmu *pmu;
	int ret;

	if (!(fn->info.flags & REVERE_INFO_PROFILING))
		return 0;
	pmu = find_or_create(fn);
	if (!pmu)
		return -ENOMEM;
	ret = pmu->registered ? 0 : register_pmu(pmu);
	if (ret)
		return ret;

	guard(mutex)(&pmus_lock);
	fn->pmu = pmu;
	pmu->fn = fn;
	switch_profiling(pmu);
	return 0;
}

void revere_pmu_detach(struct revere_function *fn)
{
	struct revere_pmu *pmu = fn->pmu;

	if (!pmu)
		return;

	scoped_guard(mutex, &pmus_lock) {
		pmu->fn = NULL;
		if (pmu->used)
			return;
	}
	/* Unlocked, as it waits for event_init(), which now fails. */
	perf_pmu_unregister(&pmu->pmu);
	pmu->registered = false;
}

#if IS_ENABLED(CONFIG_KUNIT)
int revere_pmu_type(struct revere_function *fn)
{
	return fn->pmu->pmu.type;
}
EXPORT_SYMBOL_IF_KUNIT(revere_pmu_type);
#endif

void revere_pmu_exit(void)
{
	struct revere_pmu *pmu;
	unsigned long number;

	xa_for_each(&pmus, number, pmu) {
		if (pmu->registered)
			perf_pmu_unregister(&pmu->pmu);
		kfree(pmu);
	}
	xa_destroy(&pmus);
}
