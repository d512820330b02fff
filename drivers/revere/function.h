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
 * @dma: its slots, of REVERE_MGT_MSG_BYTES each
 * @slots: how many there are
 * @index: the index that software advances
 */
struct revere_ring {
	struct revere_dma dma;
	u32 slots;
	u64 index;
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
 * @held: the bus is resetting it, so it cannot be restarted yet
 * @rings: its management rings
 * @sessions: by local AMI-SW id
 * @hw_amis: the local AMI-HW ids in use
 * @session_serial: the number of the last session
 * @broker: hands out the device's resources; NULL in a VF
 * @trace: its trace reader, or NULL
 * @pmu: its perf PMU, or NULL
 * @sysfs: its attributes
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
	struct ida hw_amis;
	u32 session_serial;
	struct revere_broker *broker;
	struct revere_trace *trace;

	struct revere_pmu *pmu;
	struct revere_sysfs *sysfs;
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

__printf(3, 4) int revere_fail(struct revere_function *fn, int error, const char *format, ...);
int revere_check_health(struct revere_function *fn);
int revere_ensure_running(struct revere_function *fn);
void revere_hold(struct revere_function *fn, bool held);

#endif /* _REVERE_FUNCTION_H */
