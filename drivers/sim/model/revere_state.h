/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of the Revere model ("rvm"), shared by its files and no others. */
#ifndef _MODEL_REVERE_STATE_H
#define _MODEL_REVERE_STATE_H

#include "revere.h"
#include "revere_arbiter.h"

#define RVM_MAX_MSG_BYTES	REVERE_MSG_BYTES(REVERE_MODEL_MAX_LOG2_LENGTH)
#define RVM_MAX_HW_MESSAGES \
	(REVERE_HW_BUFFER_BYTES / REVERE_MSG_BYTES(REVERE_MIN_LOG2_CRED_SIZE))
#define RVM_INVERTER_AMIS	384
#define RVM_OTHER_AGENT_AMIS	64
#define RVM_HW_AMIS		(RVM_INVERTER_AMIS + (REVERE_MODEL_AHAS - 1) * RVM_OTHER_AGENT_AMIS)

/* The architectural events, then ours. */
#define RVM_PROF_EVENTS		(GENMASK_ULL(REVERE_PROF_RX_DIGEST_CHANGES, 0) | \
				 GENMASK_ULL(REVERE_PROF_TRACE_RECORDS, REVERE_PROF_LINK_CYCLES))
#define RVM_PROF_COUNTERS	9

/* What an AMI-SW and an AMI-HW have in common. */
struct rvm_ami {
	struct rvm_function *owner;	/* NULL while unmapped */
	enum revere_ami_type type;
	struct revere_phy_ami phy;
	u16 id;
	bool enabled;
	u32 pasid;
};

struct rvm_socket {
	struct rvm_ami *ami;
	struct rvm_asn *asn;
	u8 ams;
	u8 direction;
};

struct rvm_ring {
	struct rvm_socket socket;
	u64 base;
	u64 read;
	u64 write;
	u8 log2_size;
	u8 threshold;
	bool overwrite;
	bool faulted;
	bool wild;			/* injected: software sees a wrong device index */
};

/* An AMI-SW, or a function's management rings. Arrays go by direction. */
struct rvm_sw {
	struct rvm_ami ami;
	u32 irq[2];			/* a vector, and REVERE_IRQ_ENABLE */
	u64 table;
	u64 digest[2];
	u64 mask[2];
	struct rvm_ring rings[2][REVERE_MODEL_AMS];
};

/* What travels with a message. */
struct rvm_envelope {
	u64 entered_at;			/* into the agent that holds it */
	u64 ready_at;
	u32 origin_sequence;
	u16 origin_asn;
};

struct rvm_hw_buffer {
	struct rvm_envelope envelopes[RVM_MAX_HW_MESSAGES];
	u64 data[REVERE_HW_BUFFER_BYTES / 8];
};

struct rvm_hw {
	struct rvm_ami ami;
	struct rvm_socket sockets[2];
	struct rvm_hw *output;		/* where its replies go */
	struct rvm_hw *input;		/* whose replies it sends */
	struct rvm_hw_buffer *buffer;
	u64 busy_until;
	u32 first;
	u32 held;
	u8 log2_credit;
};

struct rvm_sleeper {
	struct rvm_node node;
	u64 until;
};

enum rvm_asn_state {
	RVM_IDLE,
	RVM_WAITING_FOR_AGENT,
	RVM_WAITING_FOR_CREDIT,
	RVM_WAITING_FOR_LINK,
	RVM_WAITING_FOR_TRACE,
};

struct rvm_asn {
	struct rvm_node in_use;
	struct rvm_socket *src;
	struct rvm_socket *dst;
	struct rvm_function *monitor;
	struct revere_asn_create settings;	/* kept current */
	u32 bytes;

	enum rvm_asn_state state;
	u64 accounted_at;
	struct rvm_contender contender;
	struct rvm_sleeper sleeper;	/* on the agent or trace waiters */
	u64 sequence;
	u64 stall_ns;

	u64 counting;			/* a bit for each event */
	u64 counters[RVM_PROF_COUNTERS];
};

/* What a function's FLR clears, besides its rings. */
struct rvm_registers {
	u64 control;
	u64 error_irq;
	u16 error;
	u8 trace_log2_length;
	u64 trace_dropped;
	u64 trace_external;

	u16 command_fault;		/* injected, for the next command */
	u32 command_fault_argument;
	u64 commands_at;
};

struct rvm_trap {
	bool enabled;
	bool reset_unreported;
	bool awaited;			/* the VF has a command to be answered */
	bool held;			/* which has not reached the PF yet */
	bool owed;			/* the PF has one to answer, maybe from before a reset */
	union revere_msg command;
};

struct rvm_function {
	u16 number;
	bool enabled;			/* VFs only */
	u64 policy;
	u32 rate_limit;
	u32 rate_remainder;		/* a fraction of a nanosecond, over rate_limit */
	u64 mmio_count;
	struct rvm_registers regs;
	struct rvm_sw mgt;
	struct rvm_trap trap;
	struct rvm_ami *amis[2][REVERE_MODEL_PF_AMIS];	/* by type and local id */

	struct rvm_contender contender;
	struct rvm_arbiter asns;
	struct rvm_sleeper throttle;
	struct rvm_node trace_waiters;
};

struct revere_model {
	struct revere_host *host;
	u64 timer;
	/* Up to the host's clock, but behind it while the link catches up. */
	u64 now;

	/* The record is first so that one DMA writes a trace slot. */
	struct {
		struct revere_trace_record record;
		u64 body[RVM_MAX_MSG_BYTES / 8];
	} message;
	u64 bounce[RVM_MAX_MSG_BYTES / 8];
	struct rvm_hw_buffer buffers[RVM_HW_AMIS];

	/* A reset clears from here on. */
	u64 management_at;
	u16 last_reporter;
	bool reconfigured;		/* any ASN's state may be out of date */

	u64 link_free_at;
	u64 link_busy;
	struct rvm_arbiter link;
	struct rvm_node agent_waiters;
	struct rvm_node throttled;
	struct rvm_node asns_in_use;

	struct rvm_function functions[REVERE_MODEL_FUNCTIONS];
	struct rvm_sw sws[REVERE_MODEL_SW_AMIS];
	struct rvm_hw hws[RVM_HW_AMIS];
	struct rvm_asn asns[REVERE_MODEL_ASNS];
};

static inline u64 rvm_min(u64 a, u64 b)
{
	return a < b ? a : b;
}

static inline u64 rvm_max(u64 a, u64 b)
{
	return a > b ? a : b;
}

static inline struct rvm_sw *rvm_to_sw(struct rvm_ami *ami)
{
	return container_of(ami, struct rvm_sw, ami);
}

static inline struct rvm_hw *rvm_to_hw(struct rvm_ami *ami)
{
	return container_of(ami, struct rvm_hw, ami);
}

static inline struct rvm_ring *rvm_to_ring(struct rvm_socket *socket)
{
	return container_of(socket, struct rvm_ring, socket);
}

/* Returns the ASN after @asn, the first for NULL, and NULL after the last. */
static inline struct rvm_asn *rvm_next_asn(struct revere_model *model, struct rvm_asn *asn)
{
	struct rvm_node *next = asn ? asn->in_use.next : model->asns_in_use.next;

	return next == &model->asns_in_use ? NULL : container_of(next, struct rvm_asn, in_use);
}

static inline bool rvm_is_enabled(const struct revere_model *model, const struct rvm_function *fn)
{
	return (model->functions[REVERE_PF].regs.control & REVERE_CR_AMU_EN) &&
	       (fn->number == REVERE_PF || fn->enabled);
}

static inline bool rvm_is_running(const struct revere_model *model, const struct rvm_function *fn)
{
	return rvm_is_enabled(model, fn) && !fn->regs.error;
}

static inline u32 rvm_vectors(const struct rvm_function *fn)
{
	return fn->number == REVERE_PF ? REVERE_PF_VECTORS : REVERE_VF_VECTORS;
}

static inline u32 rvm_local_ids(const struct rvm_function *fn)
{
	return fn->number == REVERE_PF ? REVERE_MODEL_PF_AMIS : REVERE_MODEL_VF_AMIS;
}

/* Returns NULL unless an AMI is mapped there. */
static inline struct rvm_ami *rvm_local_ami(struct rvm_function *fn, enum revere_ami_type type,
					    u64 id)
{
	return id < rvm_local_ids(fn) ? fn->amis[type][id] : NULL;
}

static inline struct rvm_ring *rvm_mgt_ring(struct rvm_function *fn, enum revere_mgt_ring which)
{
	if (which == REVERE_MGT_COMMAND)
		return &fn->mgt.rings[REVERE_TX][REVERE_AMS_COMMAND];
	return &fn->mgt.rings[REVERE_RX][which - REVERE_MGT_RESPONSE];
}

static inline u64 rvm_ring_slots(const struct rvm_ring *ring)
{
	return 1ULL << ring->log2_size;
}

static inline u64 rvm_ring_used(const struct rvm_ring *ring)
{
	return ring->write - ring->read;
}

static inline bool rvm_ring_has_room(const struct rvm_ring *ring)
{
	return ring->base && (ring->overwrite || rvm_ring_used(ring) < rvm_ring_slots(ring));
}

/* revere_device.c */
void rvm_violation(struct revere_model *model, const struct rvm_function *fn, const char *what,
		   u64 which);
void rvm_set_error(struct revere_model *model, struct rvm_function *fn, u16 error);
void rvm_interrupt(struct revere_model *model, const struct rvm_function *fn, u32 vector);
bool rvm_dma_read(struct revere_model *model, const struct rvm_ami *ami, u64 address, void *data,
		  u32 bytes);
bool rvm_dma_write(struct revere_model *model, const struct rvm_ami *ami, u64 address,
		   const void *data, u32 bytes);
void rvm_function_reset(struct revere_model *model, struct rvm_function *fn);

/* revere_registers.c */
u64 rvm_register_read(struct revere_model *model, struct rvm_function *fn, u32 offset);
void rvm_register_write(struct revere_model *model, struct rvm_function *fn, u32 offset,
			u64 value);

/* revere_inject.c */
void rvm_inject(struct revere_model *model, u64 request);

/* revere_ring.c */
void rvm_sw_init(struct rvm_sw *sw);
void rvm_sw_reset(struct revere_model *model, struct rvm_sw *sw);
void rvm_sw_start(struct revere_model *model, struct rvm_sw *sw);
void rvm_sw_publish(struct revere_model *model, struct rvm_sw *sw);
void rvm_sw_signal(struct revere_model *model, struct rvm_sw *sw, enum revere_direction direction);
u64 rvm_sw_read(struct revere_model *model, struct rvm_sw *sw, u32 offset);
void rvm_sw_write(struct revere_model *model, struct rvm_sw *sw, u32 offset, u64 value);
bool rvm_sw_poll(struct revere_model *model, struct rvm_sw *sw);
void rvm_ring_restart(struct revere_model *model, struct rvm_ring *ring);
void rvm_ring_update_digest(struct revere_model *model, struct rvm_ring *ring);
void rvm_ring_write_back(struct revere_model *model, struct rvm_ring *ring);
bool rvm_ring_fetch(struct revere_model *model, struct rvm_ring *ring, void *data, u32 bytes);
bool rvm_ring_fill(struct revere_model *model, struct rvm_ring *ring, u32 slot_bytes,
		   const void *data, u32 bytes);
void rvm_ring_advance(struct revere_model *model, struct rvm_ring *ring);
void rvm_ring_fault(struct revere_model *model, struct rvm_ring *ring, u32 cause);

/* revere_management.c */
void rvm_management_run(struct revere_model *model);
bool rvm_respond(struct revere_model *model, struct rvm_function *fn, union revere_msg *response);
void rvm_raise(struct revere_model *model, struct rvm_function *fn,
	       const union revere_msg *exception);
void rvm_raise_invalid_vector(struct revere_model *model, const struct rvm_ami *ami,
			      enum revere_direction direction);

/* revere_commands.c */
bool rvm_command_traps(u16 opcode);
void rvm_command_execute(struct revere_model *model, struct rvm_function *fn,
			 const union revere_msg *request);

/* revere_ami.c */
void rvm_ami_reset(struct revere_model *model, struct rvm_ami *ami);

/* revere_link.c */
void rvm_link_init(struct revere_model *model);
void rvm_link_run(struct revere_model *model, u64 until);
u64 rvm_link_next_event(const struct revere_model *model);
void rvm_link_account(struct revere_model *model, struct rvm_asn *asn);
void rvm_link_update(struct revere_model *model, struct rvm_asn *asn);
void rvm_link_withdraw(struct revere_model *model, struct rvm_asn *asn);
void rvm_link_wake_trace_waiters(struct revere_model *model, struct rvm_function *monitor);
void rvm_link_apply_policy(struct revere_model *model, struct rvm_function *fn);

/* revere_agent.c */
void rvm_agents_init(struct revere_model *model);
void rvm_agents_pair(struct revere_model *model);
u64 rvm_agent_iidr(u32 aha);
struct rvm_hw *rvm_agent_amis(struct revere_model *model, u32 aha, u32 *count);
void rvm_hw_discard(struct rvm_hw *hw);
bool rvm_hw_has_credit(const struct rvm_hw *hw);
const struct rvm_envelope *rvm_hw_first(const struct rvm_hw *hw);
void rvm_hw_fetch(const struct rvm_hw *hw, void *data);
void rvm_hw_advance(struct rvm_hw *hw);
u32 rvm_hw_deliver(struct revere_model *model, struct rvm_hw *hw,
		   const struct rvm_envelope *envelope, u32 bytes);

/* revere_trace.c */
bool rvm_may_trace(const struct revere_model *model, const struct rvm_function *fn);
bool rvm_trace_has_credit(struct revere_model *model, struct rvm_asn *asn);
void rvm_trace_message(struct revere_model *model, struct rvm_asn *asn,
		       const struct rvm_envelope *envelope);

/* revere_profile.c */
void rvm_profile_count(struct revere_model *model, struct rvm_asn *asn,
		       enum revere_prof_event event, u64 amount);
bool rvm_profile_flush(struct revere_model *model, struct rvm_asn *asn);
void rvm_profile_start(struct revere_model *model, struct rvm_asn *asn);
void rvm_profile_stop(struct revere_model *model, struct rvm_asn *asn);

/* revere_asn.c */
void rvm_asn_forget_monitoring(struct rvm_asn *asn);

#endif /* _MODEL_REVERE_STATE_H */
