// SPDX-License-Identifier: GPL-2.0
/* The Revere model's calls from its host and to it: time, BAR0, DMA, resets. */

#include "revere_state.h"

#define VIOLATION_BYTES		128

void rvm_violation(struct revere_model *model, const struct rvm_function *fn, const char *what,
		   u64 which)
{
	char message[VIOLATION_BYTES];

	__builtin_snprintf(message, sizeof(message), "function %u: %s 0x%llx", fn->number, what,
			   which);
	model->host->violation(model->host, message);
}

void rvm_interrupt(struct revere_model *model, const struct rvm_function *fn, u32 vector)
{
	if (vector < rvm_vectors(fn))
		model->host->interrupt(model->host, fn->number, vector);
	else
		rvm_violation(model, fn, "there is no vector", vector);
}

/* The first error is the one that stays. */
void rvm_set_error(struct revere_model *model, struct rvm_function *fn, u16 error)
{
	if (fn->regs.error)
		return;

	fn->regs.error = error;
	model->reconfigured = true;
	if (fn->regs.error_irq & REVERE_ERR_IRQ_ENABLE)
		rvm_interrupt(model, fn, FIELD_GET(REVERE_ERR_IRQ_VECTOR, fn->regs.error_irq));
}

static struct revere_requester requester_of(const struct rvm_ami *ami)
{
	return (struct revere_requester){
		.function = ami->owner->number,
		.partid = FIELD_GET(REVERE_POLICY_PARTID, ami->owner->policy),
		.pmg = FIELD_GET(REVERE_POLICY_PMG, ami->owner->policy),
		.pasid = ami->pasid,
	};
}

/* Hosts need not think about a range that wraps. */
static bool wraps(u64 address, u32 bytes)
{
	return address + bytes < address;
}

bool rvm_dma_read(struct revere_model *model, const struct rvm_ami *ami, u64 address, void *data,
		  u32 bytes)
{
	struct revere_requester requester = requester_of(ami);

	return !wraps(address, bytes) &&
	       model->host->dma_read(model->host, &requester, address, data, bytes);
}

bool rvm_dma_write(struct revere_model *model, const struct rvm_ami *ami, u64 address,
		   const void *data, u32 bytes)
{
	struct revere_requester requester = requester_of(ami);

	return !wraps(address, bytes) &&
	       model->host->dma_write(model->host, &requester, address, data, bytes);
}

static void power_on(struct revere_model *model)
{
	size_t kept = offsetof(struct revere_model, management_at);

	memset((char *)model + kept, 0, sizeof(*model) - kept);
	model->management_at = REVERE_NEVER;

	for (u32 i = 0; i < REVERE_MODEL_FUNCTIONS; i++) {
		struct rvm_function *fn = &model->functions[i];

		fn->number = i;
		fn->regs.trace_log2_length = REVERE_TRACE_SLOT_MIN;
		fn->mgt.ami.owner = fn;
		fn->mgt.ami.enabled = true;
		rvm_sw_init(&fn->mgt);
	}
	for (u32 i = 0; i < REVERE_MODEL_SW_AMIS; i++) {
		model->sws[i].ami.phy.ami = i;
		rvm_sw_init(&model->sws[i]);
	}
	rvm_agents_init(model);
	rvm_link_init(model);
}

/* Also clears the AMI pages that the host keeps in memory. */
static void reset_registers(struct revere_model *model, struct rvm_function *fn)
{
	struct rvm_asn *asn = NULL;

	while ((asn = rvm_next_asn(model, asn)))
		if (asn->monitor == fn)
			rvm_asn_forget_monitoring(asn);

	for (u32 type = REVERE_AMI_SW; type <= REVERE_AMI_HW; type++)
		for (u32 id = 0; id < rvm_local_ids(fn); id++)
			if (fn->amis[type][id])
				rvm_ami_reset(model, fn->amis[type][id]);

	fn->regs = (struct rvm_registers){ .trace_log2_length = REVERE_TRACE_SLOT_MIN };
	rvm_sw_reset(model, &fn->mgt);
}

void rvm_function_reset(struct revere_model *model, struct rvm_function *fn)
{
	if (fn->number == REVERE_PF) {
		/* With the device off, nothing that follows makes a DMA. */
		fn->regs.control = 0;
		for (u32 i = 0; i < REVERE_MODEL_FUNCTIONS; i++)
			reset_registers(model, &model->functions[i]);
		power_on(model);
		return;
	}

	reset_registers(model, fn);
	fn->trap.awaited = false;
	fn->trap.held = false;
	fn->trap.reset_unreported |= fn->enabled;
	model->management_at = model->now;
	model->reconfigured = true;
}

/* What was due before an access must happen before it, under the old state. */
static void catch_up(struct revere_model *model)
{
	rvm_link_run(model, rvm_max(model->now, model->host->now(model->host)));
}

static void settle(struct revere_model *model)
{
	u64 next;

	if (model->management_at <= model->now)
		rvm_management_run(model);
	rvm_link_run(model, model->now);

	next = rvm_min(model->management_at, rvm_link_next_event(model));
	if (next != model->timer) {
		model->timer = next;
		model->host->set_timer(model->host, next);
	}
}

/**
 * revere_model_size() - the memory that a model needs
 *
 * Return: its size in bytes.
 */
size_t revere_model_size(void)
{
	return sizeof(struct revere_model);
}

/**
 * revere_model_init() - power a model on
 * @model: revere_model_size() bytes, with any content
 * @host: its callbacks, which must outlive it. None is called yet.
 */
void revere_model_init(struct revere_model *model, struct revere_host *host)
{
	model->host = host;
	model->timer = REVERE_NEVER;
	model->now = 0;
	power_on(model);
}

/**
 * revere_model_reset() - reset a function, as an FLR does
 * @model: the device
 * @function: REVERE_PF for the whole device, or up to REVERE_MAX_VFS
 */
void revere_model_reset(struct revere_model *model, u16 function)
{
	/* No catching up: the host may have withdrawn the function's memory. */
	model->now = rvm_max(model->now, model->host->now(model->host));
	rvm_function_reset(model, &model->functions[function]);
	settle(model);
}

static bool admit_access(struct revere_model *model, struct rvm_function *fn, u64 offset,
			 u32 bytes)
{
	if ((bytes != 4 && bytes != 8) || (offset & (bytes - 1))) {
		rvm_violation(model, fn, "narrow or unaligned access at", offset);
		return false;
	}
	if (offset >= REVERE_AMI_SW_PAGE(rvm_local_ids(fn))) {
		rvm_violation(model, fn, "access beyond BAR0 at", offset);
		return false;
	}
	if ((offset & ~7ULL) != REVERE_MMIO_COUNT)
		fn->mmio_count++;
	return true;
}

/* Returns NULL for an unmapped page: a process may still use one after a reset. */
static struct rvm_sw *sw_at(struct rvm_function *fn, u32 offset)
{
	u32 id = (offset - REVERE_AMI_SW_PAGE0) / REVERE_AMI_SW_STRIDE;
	struct rvm_ami *ami = rvm_local_ami(fn, REVERE_AMI_SW, id);

	return ami ? rvm_to_sw(ami) : NULL;
}

static u64 read64(struct revere_model *model, struct rvm_function *fn, u32 offset)
{
	struct rvm_sw *sw;

	if (offset < REVERE_AMI_SW_PAGE0)
		return rvm_register_read(model, fn, offset);
	sw = sw_at(fn, offset);
	return sw ? rvm_sw_read(model, sw, offset % REVERE_AMI_SW_STRIDE) : 0;
}

static void write64(struct revere_model *model, struct rvm_function *fn, u32 offset, u64 value)
{
	struct rvm_sw *sw;

	if (offset < REVERE_AMI_SW_PAGE0) {
		rvm_register_write(model, fn, offset, value);
		model->management_at = model->now;
		return;
	}
	sw = sw_at(fn, offset);
	if (sw)
		rvm_sw_write(model, sw, offset % REVERE_AMI_SW_STRIDE, value);
}

/**
 * revere_model_read() - read a register
 * @model: the device
 * @function: whose BAR0, up to REVERE_MAX_VFS
 * @offset: any
 * @bytes: the access's size; only aligned ones of 4 and 8 are allowed
 *
 * Return: the register's value, or 0 after a violation.
 */
u64 revere_model_read(struct revere_model *model, u16 function, u64 offset, u32 bytes)
{
	struct rvm_function *fn = &model->functions[function];
	u64 value;

	if (!admit_access(model, fn, offset, bytes))
		return 0;

	catch_up(model);
	settle(model);
	value = read64(model, fn, offset & ~7ULL);
	return bytes == 8 ? value : (u32)(value >> (offset & 4) * 8);
}

/**
 * revere_model_write() - write a register, and start the work that it asks for
 * @model: the device
 * @function: whose BAR0, up to REVERE_MAX_VFS
 * @offset: any
 * @value: what to write
 * @bytes: as for revere_model_read(); 4 leaves the register's other half alone
 */
void revere_model_write(struct revere_model *model, u16 function, u64 offset, u64 value,
			u32 bytes)
{
	struct rvm_function *fn = &model->functions[function];

	if (!admit_access(model, fn, offset, bytes))
		return;

	catch_up(model);
	if (bytes == 4) {
		u32 shift = (offset & 4) * 8;
		u64 half = 0xffffffffULL << shift;

		offset &= ~7ULL;
		value = (read64(model, fn, offset) & ~half) | ((value << shift) & half);
	}
	write64(model, fn, offset, value);
	settle(model);
}

/**
 * revere_model_run() - do the work that is due
 * @model: the device
 *
 * It may be called at any time, and always sets the timer if work remains.
 */
void revere_model_run(struct revere_model *model)
{
	/* The last request may be used up, so the same time must be asked for again. */
	model->timer = REVERE_NEVER;
	catch_up(model);
	settle(model);
}

/**
 * revere_model_poll() - take up software's stores to the host's AMI pages
 * @model: the device
 *
 * Return: whether there were any.
 */
bool revere_model_poll(struct revere_model *model)
{
	bool changed = false;

	catch_up(model);
	for (u32 i = 0; i < REVERE_MODEL_SW_AMIS; i++)
		if (model->sws[i].ami.owner)
			changed |= rvm_sw_poll(model, &model->sws[i]);
	revere_model_run(model);
	return changed;
}
