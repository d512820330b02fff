// SPDX-License-Identifier: GPL-2.0
/*
 * Hosts the Revere model without PCI.
 *
 * A thread stands in for the device's own time: it runs the model's timer,
 * delivers interrupts, and polls the doorbell pages, which are plain memory.
 * Each function has a page table of its own in place of an IOMMU, so the model
 * can reach only what the driver has allocated for that function.
 */

#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include <linux/xarray.h>

#include <armscope/revere_backend.h>

#include "model/revere.h"
#include "revere_sim.h"

/* Doorbells are polled less and less often while none rings. */
#define MIN_POLL_NS	(20 * NSEC_PER_USEC)
#define MAX_POLL_NS	(2 * NSEC_PER_MSEC)

/* Functions start at different addresses, so that one's are never valid in another by luck. */
#define ADDRESS_SPACE_SIZE	BIT_ULL(40)

/**
 * struct sim_function - a PF or VF
 * @backend: for the driver
 * @sim: its device
 * @number: 0 for the PF
 * @driver: the driver's side of it; set while it can take interrupts
 * @doorbells: a page for each AMI-SW
 * @pages: the CPU's address of each page in its address space
 * @next_address: the next that is free; none is used twice, so stale ones fault
 * @interrupts: a bit for each vector that awaits delivery
 */
struct sim_function {
	struct revere_backend backend;
	struct revere_sim *sim;
	u16 number;
	struct revere_function *driver;
	void *doorbells;
	struct xarray pages;
	atomic64_t next_address;
	atomic64_t interrupts;
};

/**
 * struct revere_sim - a device
 * @host: for the model
 * @config: what was asked for
 * @pdev: the parent of its functions in sysfs
 * @thread: see above
 * @delivering: keeps each function's driver while it is given interrupts
 * @suspended: it has no power
 * @lock: serialises the model, and protects the next four
 * @model: the model
 * @timer: when the model wants to run
 * @has_doorbells: the last poll found an AMI-SW to look at
 * @audit: the driver's faults
 * @functions: the PF, then the VFs
 */
struct revere_sim {
	struct revere_host host;
	struct revere_sim_config config;
	struct platform_device *pdev;
	struct task_struct *thread;
	struct mutex delivering;	/* see above */
	bool suspended;
	spinlock_t lock;	/* see above */
	struct revere_model *model;
	u64 timer;
	bool has_doorbells;
	struct revere_sim_audit audit;
	struct sim_function functions[REVERE_MODEL_FUNCTIONS];
};

static struct revere_sim *sim_of(struct revere_host *host)
{
	return container_of(host, struct revere_sim, host);
}

static struct sim_function *function_of(struct revere_backend *backend)
{
	return container_of(backend, struct sim_function, backend);
}

/* Returns the CPU's address, and cuts @bytes to the end of the page. */
static void *translate(struct revere_sim *sim, u16 function, u64 address, u32 *bytes)
{
	void *page = xa_load(&sim->functions[function].pages, address >> PAGE_SHIFT);

	if (!page) {
		sim->audit.dma_faults++;
		return NULL;
	}
	*bytes = umin(*bytes, PAGE_SIZE - offset_in_page(address));
	return page + offset_in_page(address);
}

static bool host_dma_read(struct revere_host *host, const struct revere_requester *requester,
			  u64 address, void *data, u32 bytes)
{
	for (u32 part; bytes; bytes -= part, address += part, data += part) {
		void *from;

		part = bytes;
		from = translate(sim_of(host), requester->function, address, &part);
		if (!from)
			return false;
		memcpy(data, from, part);
	}
	return true;
}

static bool host_dma_write(struct revere_host *host, const struct revere_requester *requester,
			   u64 address, const void *data, u32 bytes)
{
	/* Software may be polling for this write: all earlier accesses come first. */
	virt_mb();

	for (u32 part; bytes; bytes -= part, address += part, data += part) {
		void *to;
		u64 word;

		part = bytes;
		to = translate(sim_of(host), requester->function, address, &part);
		if (!to)
			return false;
		if (part == sizeof(word) && IS_ALIGNED(address, sizeof(word))) {
			memcpy(&word, data, sizeof(word));
			WRITE_ONCE(*(u64 *)to, word);
		} else {
			memcpy(to, data, part);
		}
	}
	return true;
}

static void wake_thread(struct revere_sim *sim)
{
	if (sim->thread && sim->thread != current)
		wake_up_process(sim->thread);
}

/* The driver's handler uses registers, so it cannot be called from inside the model. */
static void host_interrupt(struct revere_host *host, u16 function, u32 vector)
{
	atomic64_or(BIT_ULL(vector), &sim_of(host)->functions[function].interrupts);
	wake_thread(sim_of(host));
}

static u64 host_now(struct revere_host *host)
{
	return ktime_get_ns();
}

static void host_set_timer(struct revere_host *host, u64 when)
{
	struct revere_sim *sim = sim_of(host);

	if (when < sim->timer)
		wake_thread(sim);
	sim->timer = when;
}

static void host_violation(struct revere_host *host, const char *message)
{
	sim_of(host)->audit.violations++;
	dev_err_ratelimited(&sim_of(host)->pdev->dev, "violation: %s\n", message);
}

static void *backend_ami_page(struct revere_backend *backend, u16 ami)
{
	return function_of(backend)->doorbells + ami * PAGE_SIZE;
}

static u64 *host_ami_page(struct revere_host *host, u16 function, u16 ami)
{
	struct revere_sim *sim = sim_of(host);

	if (!sim->functions[function].doorbells)
		return NULL;
	if (!sim->has_doorbells)
		wake_thread(sim);
	sim->has_doorbells = true;
	return backend_ami_page(&sim->functions[function].backend, ami);
}

static void backend_unmap(struct revere_backend *backend, struct revere_dma *dma)
{
	struct sim_function *function = function_of(backend);

	for (size_t offset = 0; offset < dma->size; offset += PAGE_SIZE) {
		guard(spinlock_irqsave)(&function->sim->lock);
		xa_erase(&function->pages, (dma->address + offset) >> PAGE_SHIFT);
	}
}

/* Maps @pages, or if that is NULL, the memory at &revere_dma.cpu. */
static int backend_map(struct revere_backend *backend, struct revere_dma *dma, struct page **pages)
{
	struct sim_function *function = function_of(backend);

	/* With a hole after each, an overrun faults too. */
	dma->address = atomic64_fetch_add(dma->size + PAGE_SIZE, &function->next_address);
	for (size_t i = 0; i < PFN_UP(dma->size); i++) {
		void *page = pages ? page_address(pages[i]) : dma->cpu + i * PAGE_SIZE;

		if (xa_insert_irq(&function->pages, PFN_DOWN(dma->address) + i, page, GFP_KERNEL)) {
			backend_unmap(backend, dma);
			return -ENOMEM;
		}
	}
	return 0;
}

static void backend_free(struct revere_backend *backend, struct revere_dma *dma)
{
	backend_unmap(backend, dma);
	vfree(dma->cpu);
	dma->cpu = NULL;
}

static int backend_alloc(struct revere_backend *backend, struct revere_dma *dma)
{
	int ret;

	dma->cpu = __vmalloc(dma->size, GFP_KERNEL_ACCOUNT | __GFP_ZERO);
	if (!dma->cpu)
		return -ENOMEM;
	ret = backend_map(backend, dma, NULL);
	if (ret)
		backend_free(backend, dma);
	return ret;
}

static bool backend_is_isolated(struct revere_backend *backend)
{
	return true;
}

/* An access to an AMI's registers comes after the stores to its page, as on a bus. */
static void catch_up(struct revere_sim *sim, u32 offset)
{
	if (offset >= REVERE_AMI_SW_PAGE0)
		revere_model_poll(sim->model);
}

static u64 backend_read(struct revere_backend *backend, u32 offset)
{
	struct sim_function *function = function_of(backend);
	struct revere_sim *sim = function->sim;

	if (offset == REVERE_IIDR && sim->config.iidr)
		return sim->config.iidr;

	guard(spinlock_irqsave)(&sim->lock);
	catch_up(sim, offset);
	return revere_model_read(sim->model, function->number, offset, sizeof(u64));
}

static void backend_write(struct revere_backend *backend, u32 offset, u64 value)
{
	struct sim_function *function = function_of(backend);
	struct revere_sim *sim = function->sim;

	guard(spinlock_irqsave)(&sim->lock);
	catch_up(sim, offset);
	revere_model_write(sim->model, function->number, offset, value, sizeof(u64));
}

static const struct revere_backend_ops backend_ops = {
	.alloc = backend_alloc,
	.free = backend_free,
	.map = backend_map,
	.unmap = backend_unmap,
	.is_isolated = backend_is_isolated,
	.read = backend_read,
	.write = backend_write,
	.ami_page = backend_ami_page,
};

static void deliver_interrupts(struct sim_function *function)
{
	u64 pending = atomic64_xchg(&function->interrupts, 0);

	if (!pending)
		return;

	guard(mutex)(&function->sim->delivering);
	for (; pending && function->driver; pending &= pending - 1)
		revere_function_interrupt(function->driver, __ffs64(pending));
}

static void sleep_until_due(struct revere_sim *sim, u64 poll_ns)
{
	bool interrupts = false;
	ktime_t until;

	/* Whatever changes the rest from here on also wakes the thread. */
	set_current_state(TASK_IDLE);
	for (unsigned int i = 0; i <= sim->config.vfs; i++)
		interrupts |= !!atomic64_read(&sim->functions[i].interrupts);
	scoped_guard(spinlock_irqsave, &sim->lock)
		until = umin(sim->timer, sim->has_doorbells ? ktime_get_ns() + poll_ns : KTIME_MAX);

	if (!interrupts && !kthread_should_stop() && until > ktime_get())
		schedule_hrtimeout(until == KTIME_MAX ? NULL : &until, HRTIMER_MODE_ABS);
	__set_current_state(TASK_RUNNING);
	cond_resched();
}

static int run(void *data)
{
	struct revere_sim *sim = data;
	u64 poll_ns = MIN_POLL_NS;

	while (!kthread_should_stop()) {
		scoped_guard(spinlock_irqsave, &sim->lock) {
			sim->has_doorbells = false;
			sim->timer = REVERE_NEVER;
			poll_ns = revere_model_poll(sim->model) ? MIN_POLL_NS :
								  umin(2 * poll_ns, MAX_POLL_NS);
		}
		for (unsigned int i = 0; i <= sim->config.vfs; i++)
			deliver_interrupts(&sim->functions[i]);
		sleep_until_due(sim, poll_ns);
	}
	return 0;
}

static void set_driver(struct sim_function *function, struct revere_function *driver)
{
	struct revere_function *old = function->driver;

	scoped_guard(mutex, &function->sim->delivering)
		function->driver = driver;
	if (old)
		revere_function_put(old);
}

/**
 * revere_sim_bind() - hand a function to revere.ko
 * @sim: the device
 * @number: 0 for the PF, or a VF from 1
 *
 * Return: 0, -EBUSY if it has it already or the device is suspended, or the driver's error.
 */
int revere_sim_bind(struct revere_sim *sim, unsigned int number)
{
	struct sim_function *function = &sim->functions[number];
	struct revere_function *driver;
	int ret;

	if (function->driver || sim->suspended)
		return -EBUSY;
	driver = revere_function_create(&function->backend);
	if (IS_ERR(driver))
		return PTR_ERR(driver);
	set_driver(function, driver);
	ret = revere_function_register(driver);
	if (ret)
		set_driver(function, NULL);
	return ret;
}
EXPORT_SYMBOL_GPL(revere_sim_bind);

/**
 * revere_sim_unbind() - take a function from revere.ko, if it has it
 * @sim: the device
 * @number: a VF from 1, or 0 for the PF once its VFs are unbound
 */
void revere_sim_unbind(struct revere_sim *sim, unsigned int number)
{
	struct sim_function *function = &sim->functions[number];

	if (!function->driver)
		return;
	revere_function_unregister(function->driver);
	set_driver(function, NULL);
}
EXPORT_SYMBOL_GPL(revere_sim_unbind);

static int add_function(struct revere_sim *sim, u16 number)
{
	struct sim_function *function = &sim->functions[number];
	void *doorbells;

	doorbells = vzalloc((number ? REVERE_MODEL_VF_AMIS : REVERE_MODEL_PF_AMIS) * PAGE_SIZE);
	if (!doorbells)
		return -ENOMEM;

	function->sim = sim;
	function->number = number;
	function->doorbells = doorbells;
	atomic64_set(&function->next_address, number * ADDRESS_SPACE_SIZE + PAGE_SIZE);
	function->backend = (struct revere_backend){
		.dev = &sim->pdev->dev,
		.ops = &backend_ops,
		.regs_size = number ? REVERE_VF_BAR_SIZE : REVERE_PF_BAR_SIZE,
		.vectors = number ? REVERE_VF_VECTORS : REVERE_PF_VECTORS,
		.max_vfs = number ? 0 : sim->config.vfs,
	};
	return revere_sim_bind(sim, number);
}

static int power_up(struct revere_sim *sim)
{
	struct task_struct *thread;
	int ret;

	sim->model = vmalloc(revere_model_size());
	if (!sim->model)
		return -ENOMEM;
	revere_model_init(sim->model, &sim->host);

	thread = kthread_run(run, sim, "revere_sim/%d", sim->pdev->id);
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	scoped_guard(spinlock_irqsave, &sim->lock)
		sim->thread = thread;

	ret = add_function(sim, REVERE_PF) ?:
	      revere_function_set_vfs(sim->functions[REVERE_PF].driver, sim->config.vfs);
	for (u16 number = 1; !ret && number <= sim->config.vfs; number++)
		ret = add_function(sim, number);
	return ret;
}

/**
 * revere_sim_create() - create a device, and hand its functions to revere.ko
 * @config: what to simulate
 *
 * Return: a device for revere_sim_destroy(), or an error pointer.
 */
struct revere_sim *revere_sim_create(const struct revere_sim_config *config)
{
	struct platform_device *pdev;
	struct revere_sim *sim;
	int ret;

	if (config->vfs > REVERE_MAX_VFS) {
		pr_err(KBUILD_MODNAME ": a Revere device has at most %u VFs\n", REVERE_MAX_VFS);
		return ERR_PTR(-EINVAL);
	}

	sim = kzalloc(sizeof(*sim), GFP_KERNEL);
	if (!sim)
		return ERR_PTR(-ENOMEM);
	pdev = platform_device_register_simple("revere-sim", PLATFORM_DEVID_AUTO, NULL, 0);
	if (IS_ERR(pdev)) {
		kfree(sim);
		return ERR_CAST(pdev);
	}

	sim->pdev = pdev;
	sim->config = *config;
	sim->timer = REVERE_NEVER;
	mutex_init(&sim->delivering);
	spin_lock_init(&sim->lock);
	for (int i = 0; i < ARRAY_SIZE(sim->functions); i++)
		xa_init_flags(&sim->functions[i].pages, XA_FLAGS_LOCK_IRQ);
	sim->host = (struct revere_host){
		.product = REVERE_PRODUCT_SIM,
		.dma_read = host_dma_read,
		.dma_write = host_dma_write,
		.interrupt = host_interrupt,
		.now = host_now,
		.set_timer = host_set_timer,
		.violation = host_violation,
		.ami_page = host_ami_page,
	};

	ret = power_up(sim);
	if (ret) {
		revere_sim_destroy(sim);
		return ERR_PTR(ret);
	}
	return sim;
}
EXPORT_SYMBOL_GPL(revere_sim_create);

static void free_function(struct sim_function *function, struct revere_sim_audit *audit)
{
	unsigned long index;
	void *page;

	xa_for_each(&function->pages, index, page)
		audit->leaked_pages++;
	xa_destroy(&function->pages);
	vfree(function->doorbells);
}

/**
 * revere_sim_destroy() - take a device from its driver and its users, and free it
 * @sim: the device
 *
 * Return: the driver's faults, over the device's life.
 */
struct revere_sim_audit revere_sim_destroy(struct revere_sim *sim)
{
	struct revere_sim_audit audit;
	struct task_struct *thread;

	for (int i = sim->config.vfs; i >= 0; i--)
		revere_sim_unbind(sim, i);
	scoped_guard(spinlock_irqsave, &sim->lock) {
		thread = sim->thread;
		sim->thread = NULL;
	}
	if (thread)
		kthread_stop(thread);

	audit = sim->audit;
	for (unsigned int i = 0; i <= sim->config.vfs; i++)
		free_function(&sim->functions[i], &audit);
	platform_device_unregister(sim->pdev);
	vfree(sim->model);
	kfree(sim);
	return audit;
}
EXPORT_SYMBOL_GPL(revere_sim_destroy);

/**
 * revere_sim_function() - get the driver's side of a function
 * @sim: the device
 * @number: 0 for the PF, or a VF from 1
 *
 * Return: the function, until it is unbound.
 */
struct revere_function *revere_sim_function(struct revere_sim *sim, unsigned int number)
{
	return sim->functions[number].driver;
}
EXPORT_SYMBOL_GPL(revere_sim_function);

/**
 * revere_sim_take_audit() - collect the faults that a test has caused on purpose
 * @sim: the device
 *
 * Return: those so far, which revere_sim_destroy() will then not report.
 */
struct revere_sim_audit revere_sim_take_audit(struct revere_sim *sim)
{
	struct revere_sim_audit audit;

	guard(spinlock_irqsave)(&sim->lock);
	audit = sim->audit;
	sim->audit = (struct revere_sim_audit){};
	return audit;
}
EXPORT_SYMBOL_GPL(revere_sim_take_audit);

/* @request is a value of REVERE_INJECT. */
void revere_sim_inject(struct revere_sim *sim, u64 request)
{
	backend_write(&sim->functions[REVERE_PF].backend, REVERE_INJECT, request);
}

static void hold(struct revere_sim *sim, unsigned int number, bool held)
{
	if (sim->functions[number].driver)
		revere_function_hold(sim->functions[number].driver, held);
}

static void reset_model(struct revere_sim *sim, unsigned int number)
{
	guard(spinlock_irqsave)(&sim->lock);
	revere_model_reset(sim->model, number);
}

/**
 * revere_sim_reset() - reset a function as an FLR does, which its VFs are not told of
 * @sim: the device
 * @number: 0 for the PF, or a VF from 1
 *
 * Return: 0, or -EBUSY if the device is suspended.
 */
int revere_sim_reset(struct revere_sim *sim, unsigned int number)
{
	if (sim->suspended)
		return -EBUSY;
	hold(sim, number, true);
	reset_model(sim, number);
	hold(sim, number, false);
	return 0;
}
EXPORT_SYMBOL_GPL(revere_sim_reset);

/**
 * revere_sim_suspend() - cut a device's power, or bring it back
 * @sim: the device
 * @suspended: which of the two
 */
void revere_sim_suspend(struct revere_sim *sim, bool suspended)
{
	if (suspended == sim->suspended)
		return;
	sim->suspended = suspended;

	/* The PF is the last to stop and the first to start. */
	if (!suspended)
		reset_model(sim, REVERE_PF);
	for (unsigned int i = 0; i <= sim->config.vfs; i++)
		hold(sim, suspended ? sim->config.vfs - i : i, suspended);
}
EXPORT_SYMBOL_GPL(revere_sim_suspend);
