// SPDX-License-Identifier: GPL-2.0
/*
 * The life of a function.
 *
 * Every fault that leaves the function's state in doubt is handled alike: its
 * users are cut off with an error, it is reset, which ends its DMA, and only
 * then is their memory freed and the function started afresh.
 */

#include <kunit/visibility.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "broker.h"
#include "collector.h"
#include "command.h"
#include "debugfs.h"
#include "file.h"
#include "function.h"
#include "irq.h"
#include "pmu.h"
#include "service.h"
#include "session.h"
#include "sysfs.h"
#include "trace.h"
#include "tracepoints.h"

VISIBLE_IF_KUNIT bool revere_allow_unknown;
EXPORT_SYMBOL_IF_KUNIT(revere_allow_unknown);
module_param_named(allow_unknown, revere_allow_unknown, bool, 0644);
MODULE_PARM_DESC(allow_unknown,
		 "Assume that a device with an unknown IIDR follows this driver's own definitions");

static DEFINE_IDA(function_numbers);

static const struct {
	const char *name;
	u8 product;
	bool privileged;
} known_accelerators[] = {
	{ "inverter", REVERE_PRODUCT_INVERTER },
	{ "echo", REVERE_PRODUCT_ECHO },
	{ "delay", REVERE_PRODUCT_DELAY },
	{ "dma", REVERE_PRODUCT_DMA, true },
};

int revere_dma_alloc(struct revere_function *fn, struct revere_dma *dma, size_t size)
{
	dma->size = PAGE_ALIGN(size);
	return fn->backend->ops->alloc(fn->backend, dma);
}

void revere_dma_free(struct revere_function *fn, struct revere_dma *dma)
{
	if (dma->cpu)
		fn->backend->ops->free(fn->backend, dma);
	dma->cpu = NULL;
}

/* Sets or clears bits of AMU_CR, in a way that outlasts a restart. */
void revere_set_control(struct revere_function *fn, u64 bits, bool on)
{
	guard(spinlock)(&fn->control_lock);
	fn->control = on ? fn->control | bits : fn->control & ~bits;
	if (fn->held)
		return;
	revere_write(fn, REVERE_CR, fn->control);
	revere_flush_writes(fn);
}

static void reset(struct revere_function *fn)
{
	revere_write(fn, REVERE_RESET, REVERE_RESET_FUNCTION);
	revere_flush_writes(fn);
}

/* Cuts off all users and resets. Frees nothing, so it is safe in the middle of any operation. */
void revere_stop(struct revere_function *fn, int error)
{
	lockdep_assert_held(&fn->lock);

	fn->error = error;
	if (fn->held)
		return;

	revere_sessions_revoke(fn, error);
	revere_trace_abort(fn, error);
	revere_set_control(fn, REVERE_CR_AMU_EN, false);
	reset(fn);
	if (fn->backend->ops->cut_off)
		fn->backend->ops->cut_off(fn->backend);
}

static void release_users(struct revere_function *fn)
{
	revere_sessions_release(fn);
	revere_trace_release(fn);
	revere_broker_forget(fn);
}

/**
 * revere_fail() - stop a function that can no longer be trusted
 * @fn: the function, locked
 * @error: what its users are told
 * @format: what happened, for the log
 *
 * On return, the function does no more DMA.
 *
 * Return: the error that stopped the function.
 */
int revere_fail(struct revere_function *fn, int error, const char *format, ...)
{
	va_list args;
	struct va_format message = { format, &args };

	if (fn->error)
		return fn->error;

	va_start(args, format);
	dev_err_ratelimited(fn->backend->dev, "%pV; resetting the function\n", &message);
	va_end(args);
	fn->stats[error == -ETIMEDOUT ? REVERE_STAT_TIMEOUTS :
		  error == -EPROTO ? REVERE_STAT_PROTOCOL_ERRORS : REVERE_STAT_DEVICE_ERRORS]++;
	revere_stop(fn, error);
	revere_service_kick(fn);
	return error;
}

/* Returns 0 if the function still runs as it was set up; otherwise stops it. */
int revere_check_health(struct revere_function *fn)
{
	u64 state;

	if (fn->error)
		return fn->error;

	/* A VF is not told when its PF is reset. */
	if (revere_read(fn, REVERE_MSK_BASE_PTR(REVERE_MGT_COMMAND)) !=
	    fn->rings[REVERE_MGT_COMMAND].dma.address)
		return revere_fail(fn, -EIO, "the device has lost its state");

	state = FIELD_GET(REVERE_SR_ERROR_STATE, revere_read(fn, REVERE_SR));
	return state ? revere_fail(fn, -EIO, "error state %#llx", state) : 0;
}

static int start(struct revere_function *fn)
{
	fn->error = 0;
	revere_set_control(fn, REVERE_CR_AMU_EN, revere_is_pf(fn));
	revere_ring_start(fn, REVERE_MGT_COMMAND, 0);
	revere_ring_start(fn, REVERE_MGT_RESPONSE, 0);
	revere_ring_start(fn, REVERE_MGT_EXCEPTION, 0);
	revere_irq_start(fn);
	/* The first command shows that the function answers at all. */
	if (revere_call_id(fn, REVERE_F_PROBE, 0))
		return revere_fail(fn, -EIO, "the first command failed");
	return revere_broker_start(fn);
}

/* Returns 0 if the function runs, restarting it first if need be. */
int revere_ensure_running(struct revere_function *fn)
{
	lockdep_assert_held(&fn->lock);

	if (!revere_check_health(fn))
		return 0;
	if (fn->error == -ENODEV || fn->held)
		return fn->error;
	release_users(fn);
	fn->stats[REVERE_STAT_RESTARTS]++;
	if (fn->backend->ops->restore)
		fn->backend->ops->restore(fn->backend);
	return start(fn);
}

/**
 * revere_function_hold() - bracket a reset, a bus error or a suspend
 * @fn: the function
 * @held: true ends its sessions with -EIO and leaves its registers alone; false restarts it
 */
void revere_function_hold(struct revere_function *fn, bool held)
{
	guard(mutex)(&fn->lock);
	if (held && !fn->error)
		revere_stop(fn, -EIO);
	scoped_guard(spinlock, &fn->control_lock)
		fn->held = held;
	if (!held && !revere_ensure_running(fn))
		revere_collector_idle(fn);
}
EXPORT_SYMBOL_GPL(revere_function_hold);

/* Names are unique: a second inverter, at index 5, is "inverter5". */
static void name_accelerator(struct revere_function *fn, struct revere_accelerator *accelerator)
{
	u8 product = FIELD_GET(REVERE_IIDR_PRODUCT, accelerator->iidr);
	bool numbered = true, privileged = true;
	const char *kind = "aha";

	/* For all we know, an unknown one can write the rings of other sessions. */
	for (int i = 0; i < ARRAY_SIZE(known_accelerators); i++) {
		if (revere_iidr_is_known(accelerator->iidr) &&
		    known_accelerators[i].product == product) {
			kind = known_accelerators[i].name;
			privileged = known_accelerators[i].privileged;
			numbered = false;
		}
	}
	for (u32 i = 0; i < accelerator->index; i++)
		numbered |= !strcmp(fn->accelerators[i].name, kind);

	if (numbered)
		snprintf(accelerator->name, REVERE_NAME_SIZE, "%s%u", kind, accelerator->index);
	else
		strscpy(accelerator->name, kind);
	accelerator->flags = privileged ? REVERE_ACCELERATOR_PRIVILEGED : 0;
}

static int probe_accelerators(struct revere_function *fn, unsigned int count)
{
	fn->accelerators = kcalloc(count, sizeof(*fn->accelerators), GFP_KERNEL);
	if (!fn->accelerators)
		return -ENOMEM;

	for (unsigned int aha = 0; aha < count; aha++) {
		union revere_msg msg = revere_id_command(REVERE_PF_PROBE_AHA, aha);
		int ret = revere_call(fn, &msg);

		if (ret)
			return ret;
		fn->accelerators[aha].index = aha;
		fn->accelerators[aha].iidr = msg.probe_aha_resp.iidr;
		name_accelerator(fn, &fn->accelerators[aha]);
	}
	fn->info.accelerators = count;
	return 0;
}

static int probe(struct revere_function *fn)
{
	union revere_msg local = revere_command(REVERE_F_PROBE);
	union revere_msg device = revere_command(REVERE_PF_PROBE);
	int ret;

	ret = revere_call(fn, &local) ?: revere_call(fn, &device) ?:
	      probe_accelerators(fn, min(device.pf_probe_resp.num_aha, REVERE_MAX_ACCELERATORS));
	if (ret)
		return ret;

	fn->ami_count = umin(fn->ami_count, local.f_probe_resp.ami_per_f_m1 + 1);
	return revere_is_pf(fn) ? revere_broker_create(fn, &device.pf_probe_resp) : 0;
}

static int alloc_rings(struct revere_function *fn)
{
	/* Each AMI can fault in both directions, and each VF can ask and be reset. */
	u32 exceptions = roundup_pow_of_two(2 * (fn->ami_count + fn->backend->max_vfs));

	return revere_ring_alloc(fn, REVERE_MGT_COMMAND, 1, REVERE_MGT_MSG_BYTES) ?:
	       revere_ring_alloc(fn, REVERE_MGT_RESPONSE, 1, REVERE_MGT_MSG_BYTES) ?:
	       revere_ring_alloc(fn, REVERE_MGT_EXCEPTION, exceptions, REVERE_MGT_MSG_BYTES);
}

static int bring_up(struct revere_function *fn)
{
	guard(mutex)(&fn->lock);
	reset(fn);
	return alloc_rings(fn) ?: start(fn) ?: probe(fn);
}

static void shut_down(struct revere_function *fn)
{
	disable_delayed_work_sync(&fn->service);

	guard(mutex)(&fn->lock);
	revere_stop(fn, -ENODEV);
	release_users(fn);
	for (int ring = 0; ring < REVERE_MGT_RINGS; ring++)
		revere_dma_free(fn, &fn->rings[ring].dma);
}

static int publish(struct revere_function *fn, int number)
{
	fn->dev.devt = revere_first_devt + number;
	return dev_set_name(&fn->dev, "revere%d", number) ?: revere_sysfs_prepare(fn) ?:
	       revere_pmu_attach(fn) ?: cdev_device_add(&fn->cdev, &fn->dev);
}

/**
 * revere_function_register() - start a function and offer it to users
 * @fn: the function, whose interrupts and DMA now work
 *
 * Return: 0 or a negative errno value.
 */
int revere_function_register(struct revere_function *fn)
{
	int ret, number = ida_alloc_max(&function_numbers, REVERE_MAX_FUNCTIONS - 1, GFP_KERNEL);

	if (number < 0)
		return number;

	ret = bring_up(fn) ?: publish(fn, number);
	if (ret) {
		shut_down(fn);
		revere_pmu_detach(fn);
		ida_free(&function_numbers, number);
		return dev_err_probe(fn->backend->dev, ret, "cannot start the function\n");
	}

	revere_debugfs_add(fn);
	revere_tracepoints_add(fn);
	dev_info(fn->backend->dev, "%s: %s%s, %u accelerators\n", dev_name(&fn->dev),
		 fn->info.flags & REVERE_INFO_SIMULATED ? "simulated " : "",
		 revere_is_pf(fn) ? "PF" : "VF", fn->info.accelerators);
	return 0;
}
EXPORT_SYMBOL_GPL(revere_function_register);

/**
 * revere_function_unregister() - take a function from its users, without waiting for them
 * @fn: the function, whose VFs are gone
 *
 * On return, the driver has freed all DMA memory and uses the backend no more.
 */
void revere_function_unregister(struct revere_function *fn)
{
	cdev_device_del(&fn->cdev, &fn->dev);
	revere_debugfs_remove(fn);
	shut_down(fn);
	revere_tracepoints_remove(fn);
	revere_pmu_detach(fn);
	ida_free(&function_numbers, MINOR(fn->dev.devt));
}
EXPORT_SYMBOL_GPL(revere_function_unregister);

static int check_identity(struct revere_function *fn)
{
	u64 major = FIELD_GET(REVERE_AIDR_MAJOR, revere_read(fn, REVERE_AIDR));

	if (major != REVERE_ARCH_MAJOR) {
		dev_notice(fn->backend->dev, "not used: architecture v%llu, and the driver is for v%u\n",
			   major, REVERE_ARCH_MAJOR);
		return -ENODEV;
	}

	fn->info.iidr = revere_read(fn, REVERE_IIDR);
	if (!revere_iidr_is_known(fn->info.iidr) && !revere_allow_unknown) {
		dev_notice(fn->backend->dev,
			   "not used: IIDR %#llx is unknown, and the driver relies on definitions that Arm has not published; revere.allow_unknown=1 tries them anyway\n",
			   fn->info.iidr);
		return -ENODEV;
	}
	return 0;
}

static void read_capabilities(struct revere_function *fn)
{
	struct revere_info *info = &fn->info;
	u64 idr = revere_read(fn, REVERE_IDR);

	fn->idr = idr;
	fn->ami_count = (fn->backend->regs_size - REVERE_AMI_SW_PAGE0) / REVERE_AMI_SW_STRIDE;

	info->api_version = REVERE_API_VERSION;
	info->function = FIELD_GET(REVERE_FEATURES_FUNCTION, revere_read(fn, REVERE_FEATURES));
	info->min_message_size = REVERE_MSG_BYTES(FIELD_GET(REVERE_IDR_MIN_LOG2_MSG_LENGTH, idr));
	info->max_message_size = REVERE_MSG_BYTES(FIELD_GET(REVERE_IDR_MAX_LOG2_MSG_LENGTH, idr));
	info->max_ring_size = REVERE_MAX_RING_SIZE;
	info->max_slots = umin(BIT(FIELD_GET(REVERE_IDR_MAX_LOG2_SIZE, idr)),
			       REVERE_MAX_RING_SIZE / info->min_message_size);

	if (!fn->regs)
		info->flags |= REVERE_INFO_SIMULATED;
	if (idr & REVERE_IDR_TRACING)
		info->flags |= REVERE_INFO_TRACING;
	if (revere_read(fn, REVERE_FEATURES) & REVERE_FEATURES_EXT_TRACING)
		info->flags |= REVERE_INFO_EXTERNAL_SINK;
	if (idr & REVERE_IDR_ASN_PROF) {
		info->flags |= REVERE_INFO_PROFILING;
		fn->prof_events = revere_read(fn, REVERE_PROF_EVENTS);
	}
}

static void free_function(struct device *dev)
{
	struct revere_function *fn = container_of(dev, struct revere_function, dev);

	kvfree(fn->sysfs);
	revere_broker_free(fn->broker);
	ida_destroy(&fn->hw_amis);
	xa_destroy(&fn->sessions);
	xa_destroy(&fn->hops);
	mutex_destroy(&fn->lock);
	kfree(fn->accelerators);
	kfree(fn->vectors);
	kfree(fn);
}

/**
 * revere_function_create() - identify a function, without changing its state
 * @backend: its bus, valid until revere_function_unregister()
 *
 * Return: a function for revere_function_put(), or an error pointer.
 */
struct revere_function *revere_function_create(struct revere_backend *backend)
{
	struct revere_function *fn;
	int ret;

	if (backend->regs_size < REVERE_AMI_SW_PAGE(1))
		return dev_err_ptr_probe(backend->dev, -ENODEV, "BAR0 has no room for an AMI\n");

	fn = kzalloc(sizeof(*fn), GFP_KERNEL);
	if (!fn)
		return ERR_PTR(-ENOMEM);

	fn->backend = backend;
	fn->regs = backend->regs;
	fn->error = -ENODEV;
	mutex_init(&fn->lock);
	spin_lock_init(&fn->control_lock);
	xa_init_flags(&fn->sessions, XA_FLAGS_ALLOC);
	xa_init(&fn->hops);
	ida_init(&fn->hw_amis);
	INIT_DELAYED_WORK(&fn->service, revere_service);

	device_initialize(&fn->dev);
	device_set_pm_not_required(&fn->dev);
	fn->dev.class = &revere_class;
	fn->dev.parent = backend->dev;
	fn->dev.release = free_function;
	cdev_init(&fn->cdev, &revere_file_operations);
	fn->cdev.owner = THIS_MODULE;

	ret = check_identity(fn) ?: revere_irq_init(fn);
	if (ret) {
		put_device(&fn->dev);
		return ERR_PTR(ret);
	}
	read_capabilities(fn);
	return fn;
}
EXPORT_SYMBOL_GPL(revere_function_create);

/**
 * revere_function_put() - drop the reference of revere_function_create()
 * @fn: the function, not registered, whose interrupts have ended
 */
void revere_function_put(struct revere_function *fn)
{
	/* A stray interrupt may have come for a function that was never registered. */
	disable_delayed_work_sync(&fn->service);
	put_device(&fn->dev);
}
EXPORT_SYMBOL_GPL(revere_function_put);
