// SPDX-License-Identifier: GPL-2.0
/* The management page of a Revere function. */

#include "revere_state.h"

#define FUNCTION_CONTROLS	(REVERE_CR_ASN_PROF_EN | REVERE_CR_TRACE_EN)
#define DEVICE_CONTROLS		(REVERE_CR_VF_TRACE_EN | REVERE_CR_AMU_EN)
#define POLICY_FIELDS		(REVERE_POLICY_MAY_TRACE | REVERE_POLICY_CREDITS | \
				 REVERE_POLICY_PRIO | REVERE_POLICY_PMG | REVERE_POLICY_PARTID)
#define MSK_FIELDS		(REVERE_MSK_THRESHOLD | REVERE_MSK_LOG2_MSG_LENGTH | \
				 REVERE_MSK_LOG2_SIZE)

/* In the arrays of ring and policy registers, an entry is two registers. */
#define ENTRY_BYTES		0x10

struct access {
	struct revere_model *model;
	struct rvm_function *fn;
	u32 offset;
	u64 value;
};

static bool is_mgt_ami(u32 offset)
{
	return offset - REVERE_MGT_AMI < REVERE_AMI_REGS_SIZE;
}

/* Returns the ring whose base or control register this is, or NULL. */
static struct rvm_ring *ring_at(struct rvm_function *fn, u32 offset)
{
	u32 which = (offset - REVERE_MSK_BASE_PTR(0)) / ENTRY_BYTES;

	return which < REVERE_MGT_RINGS ? rvm_mgt_ring(fn, which) : NULL;
}

/* Returns the function whose policy or rate limit this is, or NULL. */
static struct rvm_function *subject_at(struct revere_model *model, struct rvm_function *fn,
				       u32 offset)
{
	u32 number = (offset - REVERE_POLICY(0)) / ENTRY_BYTES;

	if (fn->number != REVERE_PF || number >= REVERE_MODEL_FUNCTIONS)
		return NULL;
	return &model->functions[number];
}

static bool is_first_of_entry(u32 offset)
{
	return offset % ENTRY_BYTES == 0;
}

static u64 capabilities(void)
{
	return FIELD_PREP(REVERE_IDR_MIN_LOG2_MSG_LENGTH, REVERE_MODEL_MIN_LOG2_LENGTH) |
	       FIELD_PREP(REVERE_IDR_MAX_LOG2_MSG_LENGTH, REVERE_MODEL_MAX_LOG2_LENGTH) |
	       FIELD_PREP(REVERE_IDR_MAX_LOG2_SIZE, REVERE_MODEL_MAX_LOG2_SIZE) |
	       REVERE_IDR_ASN_PROF | REVERE_IDR_TRACING |
	       FIELD_PREP(REVERE_IDR_AMI_TYPE, REVERE_IDR_AMI_TYPE_B) |
	       FIELD_PREP(REVERE_IDR_NUM_RX_AMS_M1, REVERE_MODEL_AMS - 1) |
	       FIELD_PREP(REVERE_IDR_NUM_TX_AMS_M1, REVERE_MODEL_AMS - 1);
}

static u64 features(struct revere_model *model, struct rvm_function *fn)
{
	return FIELD_PREP(REVERE_FEATURES_FUNCTION, fn->number) |
	       FIELD_PREP(REVERE_FEATURES_VECTORS, rvm_vectors(fn)) |
	       (rvm_may_trace(model, fn) ? REVERE_FEATURES_MAY_TRACE : 0) |
	       (model->host->trace_sink ? REVERE_FEATURES_EXT_TRACING : 0);
}

static u64 ring_control(const struct rvm_ring *ring)
{
	return FIELD_PREP(REVERE_MSK_THRESHOLD, ring->threshold) |
	       FIELD_PREP(REVERE_MSK_LOG2_MSG_LENGTH, REVERE_MGT_LOG2_MSG_LENGTH) |
	       FIELD_PREP(REVERE_MSK_LOG2_SIZE, ring->log2_size);
}

static u64 read_elsewhere(struct revere_model *model, struct rvm_function *fn, u32 offset)
{
	struct rvm_function *subject = subject_at(model, fn, offset);
	struct rvm_ring *ring = ring_at(fn, offset);

	if (is_mgt_ami(offset))
		return rvm_sw_read(model, &fn->mgt, offset - REVERE_MGT_AMI);
	if (ring)
		return is_first_of_entry(offset) ? ring->base : ring_control(ring);
	if (subject)
		return is_first_of_entry(offset) ? subject->policy : subject->rate_limit;
	if (fn->number == REVERE_PF && offset == REVERE_LINK_BUSY)
		return model->link_busy;
	if (fn->number != REVERE_PF || offset != REVERE_INJECT)
		rvm_violation(model, fn, "no register to read at", offset);
	return 0;
}

u64 rvm_register_read(struct revere_model *model, struct rvm_function *fn, u32 offset)
{
	switch (offset) {
	case REVERE_IDR:
		return capabilities();
	case REVERE_AIDR:
		return FIELD_PREP(REVERE_AIDR_MAJOR, REVERE_ARCH_MAJOR) |
		       FIELD_PREP(REVERE_AIDR_MINOR, REVERE_ARCH_MINOR);
	case REVERE_IIDR:
		return FIELD_PREP(REVERE_IIDR_IMPLEMENTER, REVERE_IMPLEMENTER_ARMSCOPE) |
		       FIELD_PREP(REVERE_IIDR_PRODUCT, model->host->product);
	case REVERE_CR:
		return fn->regs.control;
	case REVERE_SR:
		return fn->regs.error;
	case REVERE_MGT_RX_VECTOR:
		return fn->mgt.irq[REVERE_RX] & ~REVERE_IRQ_ENABLE;
	case REVERE_MGT_TX_VECTOR:
		return fn->mgt.irq[REVERE_TX] & ~REVERE_IRQ_ENABLE;
	case REVERE_MGT_TYPEB_BASE:
		return fn->mgt.table;
	case REVERE_MGT_RX_IRQ_CTRL:
		return FIELD_GET(REVERE_IRQ_ENABLE, fn->mgt.irq[REVERE_RX]);
	case REVERE_MGT_TX_IRQ_CTRL:
		return FIELD_GET(REVERE_IRQ_ENABLE, fn->mgt.irq[REVERE_TX]);
	case REVERE_MGT_TRACE_RX_CTRL:
		return rvm_mgt_ring(fn, REVERE_MGT_TRACE)->overwrite;
	case REVERE_ERR_IRQ_CTRL:
		return fn->regs.error_irq;
	case REVERE_FEATURES:
		return features(model, fn);
	case REVERE_CLOCK:
		return model->now;
	case REVERE_PROF_EVENTS:
		return RVM_PROF_EVENTS;
	case REVERE_OWN_POLICY:
		return fn->policy;
	case REVERE_OWN_RATE_LIMIT:
		return fn->rate_limit;
	case REVERE_TRACE_SLOT:
		return fn->regs.trace_log2_length;
	case REVERE_TRACE_DROPPED:
		return fn->regs.trace_dropped;
	case REVERE_TRACE_EXTERNAL:
		return fn->regs.trace_external;
	case REVERE_MMIO_COUNT:
		return fn->mmio_count;
	case REVERE_RESET:
		return 0;
	default:
		return read_elsewhere(model, fn, offset);
	}
}

static void complain(const struct access *access, const char *what)
{
	rvm_violation(access->model, access->fn, what, access->offset);
}

/* The value written, which should have no bits but these. */
static u64 fields(const struct access *access, u64 defined)
{
	if (access->value & ~defined)
		complain(access, "reserved bits set in register");
	return access->value & defined;
}

static void write_control(const struct access *access)
{
	u64 control = fields(access, FUNCTION_CONTROLS | DEVICE_CONTROLS);
	struct rvm_asn *asn = NULL;

	/* Waits so far count, or not, under the old setting. */
	while ((asn = rvm_next_asn(access->model, asn)))
		rvm_link_account(access->model, asn);

	/* Software written for the PF sets AMU_EN in a VF too. */
	if (access->fn->number != REVERE_PF)
		control &= FUNCTION_CONTROLS;
	access->fn->regs.control = control;
}

static void write_vector(const struct access *access, enum revere_direction direction, u64 field)
{
	u32 *irq = &access->fn->mgt.irq[direction];

	*irq = (*irq & REVERE_IRQ_ENABLE) | fields(access, field);
}

static void write_irq_control(const struct access *access, enum revere_direction direction)
{
	struct rvm_sw *mgt = &access->fn->mgt;

	mgt->irq[direction] &= ~REVERE_IRQ_ENABLE;
	if (fields(access, REVERE_MGT_IRQ_ENABLE))
		mgt->irq[direction] |= REVERE_IRQ_ENABLE;
	rvm_sw_signal(access->model, mgt, direction);
}

static void write_trace_slot(const struct access *access)
{
	if (rvm_mgt_ring(access->fn, REVERE_MGT_TRACE)->base)
		complain(access, "the trace ring is in use: cannot write");
	else if (access->value < REVERE_TRACE_SLOT_MIN || access->value > REVERE_TRACE_SLOT_MAX)
		complain(access, "bad slot size in register");
	else
		access->fn->regs.trace_log2_length = access->value;
}

static void write_ring_base(const struct access *access, struct rvm_ring *ring)
{
	ring->base = fields(access, REVERE_ADDRESS_8);
	rvm_ring_restart(access->model, ring);
	rvm_ring_write_back(access->model, ring);
}

static void write_ring_control(const struct access *access, struct rvm_ring *ring)
{
	u64 control = fields(access, MSK_FIELDS);
	u8 log2_size = FIELD_GET(REVERE_MSK_LOG2_SIZE, control);

	if (log2_size > REVERE_MODEL_MAX_LOG2_SIZE) {
		complain(access, "bad ring size in register");
	} else if (log2_size != ring->log2_size && rvm_ring_used(ring)) {
		complain(access, "a ring that holds messages is resized by register");
	} else {
		ring->log2_size = log2_size;
		ring->threshold = FIELD_GET(REVERE_MSK_THRESHOLD, control);
		rvm_ring_update_digest(access->model, ring);
	}
}

static void write_policy(const struct access *access, struct rvm_function *subject)
{
	if (is_first_of_entry(access->offset)) {
		subject->policy = fields(access, POLICY_FIELDS);
	} else {
		subject->rate_limit = fields(access, REVERE_RATE_LIMIT_MBPS);
		subject->rate_remainder = 0;
		subject->throttle.until = 0;
	}
	rvm_link_apply_policy(access->model, subject);
}

static void write_elsewhere(const struct access *access)
{
	struct rvm_function *subject = subject_at(access->model, access->fn, access->offset);
	struct rvm_ring *ring = ring_at(access->fn, access->offset);

	if (ring && is_first_of_entry(access->offset))
		write_ring_base(access, ring);
	else if (ring)
		write_ring_control(access, ring);
	else if (subject)
		write_policy(access, subject);
	else if (access->fn->number == REVERE_PF && access->offset == REVERE_INJECT)
		rvm_inject(access->model, access->value);
	else
		complain(access, "no register to write at");
}

void rvm_register_write(struct revere_model *model, struct rvm_function *fn, u32 offset,
			u64 value)
{
	const struct access access = { model, fn, offset, value };

	if (is_mgt_ami(offset)) {
		rvm_sw_write(model, &fn->mgt, offset - REVERE_MGT_AMI, value);
		return;
	}

	switch (offset) {
	case REVERE_CR:
		write_control(&access);
		break;
	case REVERE_SR:
		if (value)
			complain(&access, "only 0 may be written to register");
		else
			fn->regs.error = REVERE_ERROR_NONE;
		break;
	case REVERE_MGT_RX_VECTOR:
		write_vector(&access, REVERE_RX, REVERE_MGT_RX_VECTOR_NUMBER);
		break;
	case REVERE_MGT_TX_VECTOR:
		write_vector(&access, REVERE_TX, REVERE_MGT_TX_VECTOR_NUMBER);
		break;
	case REVERE_MGT_TYPEB_BASE:
		fn->mgt.table = fields(&access, REVERE_ADDRESS_4K);
		rvm_sw_start(model, &fn->mgt);
		break;
	case REVERE_MGT_RX_IRQ_CTRL:
		write_irq_control(&access, REVERE_RX);
		break;
	case REVERE_MGT_TX_IRQ_CTRL:
		write_irq_control(&access, REVERE_TX);
		break;
	case REVERE_MGT_TRACE_RX_CTRL:
		rvm_mgt_ring(fn, REVERE_MGT_TRACE)->overwrite =
			fields(&access, REVERE_MGT_TRACE_OVERWRITE);
		break;
	case REVERE_ERR_IRQ_CTRL:
		fn->regs.error_irq = fields(&access, REVERE_ERR_IRQ_ENABLE | REVERE_ERR_IRQ_VECTOR);
		break;
	case REVERE_TRACE_SLOT:
		write_trace_slot(&access);
		break;
	case REVERE_RESET:
		if (fields(&access, REVERE_RESET_FUNCTION))
			rvm_function_reset(model, fn);
		break;
	default:
		write_elsewhere(&access);
	}
	model->reconfigured = true;
}
