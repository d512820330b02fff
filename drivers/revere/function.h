/* SPDX-License-Identifier: GPL-2.0 */
/* One PF or VF, and the access layer for its registers. */
#ifndef _REVERE_FUNCTION_H
#define _REVERE_FUNCTION_H

#include <linux/cdev.h>
#include <linux/device.h>
#include <linux/idr.h>
#include <linux/io.h>
#include <linux/mutex.h>
#include <linux/nospec.h>
#include <linux/revere.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#include <armscope/revere_backend.h>
#include <armscope/revere_impl.h>

#define REVERE_MAX_FUNCTIONS	1024
#define REVERE_MAX_ACCELERATORS	64

/**
 * struct revere_ring - a management ring
 * @dma: its slots
 * @slots: how many there are
 * @slot_size: the bytes in each
 * @index: the index that software advances
 */
struct revere_ring {
	struct revere_dma dma;
	u32 slots;
	u32 slot_size;
	u64 index;
};

/**
 * struct revere_collector - the driver's end of the device's trace ring
 * @mirror: a stable copy of a ring that the device overwrites, or NULL
 * @written: the device's index, when last seen
 * @clock_offset: from the device's clock to CLOCK_MONOTONIC_RAW
 * @enabled: the device adds records
 * @tracepoints: somebody listens to those
 */
struct revere_collector {
	void *mirror;
	u64 written;
	u64 clock_offset;
	bool enabled;
	bool tracepoints;
};

enum revere_statistic {
	REVERE_STAT_TIMEOUTS,
	REVERE_STAT_PROTOCOL_ERRORS,
	REVERE_STAT_DEVICE_ERRORS,
	REVERE_STAT_RING_FAULTS,
	REVERE_STAT_INVALID_VECTORS,
	REVERE_STAT_COUNTER_OVERFLOWS,
	REVERE_STAT_UNEXPECTED_EXCEPTIONS,
	REVERE_STAT_RESTARTS,
	REVERE_STAT_VF_RESETS,
	REVERE_STAT_REFUSED_REQUESTS,
	REVERE_STAT_LOST_RECORDS,
	REVERE_STATS
};

/**
 * struct revere_function - a PF or VF
 * @dev: /dev/revereN; open files keep it, and so this structure, alive
 * @cdev: its character device
 * @backend: its bus; gone once @error is -ENODEV
 * @regs: a copy of &revere_backend.regs
 * @info: what users are told of it
 * @accelerators: &revere_info.accelerators of them
 * @idr: AMU_IDR
 * @ami_count: local AMI ids are below this
 * @prof_events: a bit for each counter that exists
 * @lock: serialises commands, and protects all from here to @trace
 * @error: 0 while it runs, -ENODEV without a bus, or why it awaits a restart
 * @held: it is stopped, and out of reach for now; changes under @control_lock too
 * @rings: its management rings
 * @sessions: by local AMI-SW id
 * @exclusive: the session that must stay its only user, or NULL
 * @hops: the ASNs that it monitors, by id
 * @report_overflow: a counter that wraps raises an exception
 * @stats: how often each thing has gone wrong
 * @collector: takes its trace records
 * @hw_amis: the local AMI-HW ids in use
 * @session_serial: the number of the last session
 * @broker: hands out the device's resources; NULL in a VF
 * @trace: its trace reader, or NULL
 * @pmu: its perf PMU, or NULL
 * @listers: how many files keep its counters running; protected by the PMUs' lock
 * @tracepoint_entry: in the list of functions that feed the tracepoints
 * @sysfs: its attributes
 * @debugfs: its folder there
 * @service: handles exceptions, trace records and restarts
 * @vectors: &revere_backend.vectors of them
 * @control_lock: protects @control
 * @control: what AMU_CR should hold
 */
struct revere_function {
	struct device dev;
	struct cdev cdev;
	struct revere_backend *backend;
	void __iomem *regs;

	struct revere_info info;
	struct revere_accelerator *accelerators;
	u64 idr;
	u32 ami_count;
	u64 prof_events;

	struct mutex lock;	/* see above */
	int error;
	bool held;
	struct revere_ring rings[REVERE_MGT_RINGS];
	struct xarray sessions;
	struct revere_session *exclusive;
	struct xarray hops;
	bool report_overflow;
	u64 stats[REVERE_STATS];
	struct revere_collector collector;
	struct ida hw_amis;
	u32 session_serial;
	struct revere_broker *broker;
	struct revere_trace *trace;

	struct revere_pmu *pmu;
	unsigned int listers;
	struct list_head tracepoint_entry;
	struct revere_sysfs *sysfs;
	struct dentry *debugfs;
	struct delayed_work service;
	struct revere_vector *vectors;
	spinlock_t control_lock;	/* see above */
	u64 control;
};

extern const struct class revere_class;
extern dev_t revere_first_devt;
#if IS_ENABLED(CONFIG_KUNIT)
extern bool revere_allow_unknown;
#endif

static inline u64 revere_read(struct revere_function *fn, u32 offset)
{
	if (likely(fn->regs))
		return readq(fn->regs + offset);
	return fn->backend->ops->read(fn->backend, offset);
}

static inline void revere_write(struct revere_function *fn, u32 offset, u64 value)
{
	if (likely(fn->regs))
		writeq(value, fn->regs + offset);
	else
		fn->backend->ops->write(fn->backend, offset, value);
}

/* Writes are posted: this returns once the function has acted on them. */
static inline void revere_flush_writes(struct revere_function *fn)
{
	revere_read(fn, REVERE_SR);
}

static inline bool revere_is_pf(const struct revere_function *fn)
{
	return fn->info.function == REVERE_PF;
}

/* 0 is left out, as it stands for all sessions. */
static inline u32 revere_next_serial(struct revere_function *fn)
{
	return ++fn->session_serial ?: ++fn->session_serial;
}

static inline const struct revere_accelerator *
revere_find_accelerator(const struct revere_function *fn, u32 index)
{
	if (index >= fn->info.accelerators)
		return NULL;
	return &fn->accelerators[array_index_nospec(index, fn->info.accelerators)];
}

int revere_dma_alloc(struct revere_function *fn, struct revere_dma *dma, size_t size);
void revere_dma_free(struct revere_function *fn, struct revere_dma *dma);
void revere_set_control(struct revere_function *fn, u64 bits, bool on);

void revere_stop(struct revere_function *fn, int error);
__printf(3, 4) int revere_fail(struct revere_function *fn, int error, const char *format, ...);
int revere_check_health(struct revere_function *fn);
int revere_ensure_running(struct revere_function *fn);

#endif /* _REVERE_FUNCTION_H */
