// SPDX-License-Identifier: GPL-2.0
/* What a function does in the background: exceptions, trace records and restarts. */

#include "broker.h"
#include "collector.h"
#include "command.h"
#include "events.h"
#include "hop.h"
#include "service.h"
#include "session.h"
#include "trace.h"

#define HEALTH_PERIOD	HZ
/* A stall that is still going on reaches its counter only by a flush. */
#define FLUSH_PERIOD	msecs_to_jiffies(50)
/* The trace ring interrupts only when it fills up; a trickle waits this long. */
#define TRACE_PERIOD	msecs_to_jiffies(10)

static void handle_exception(struct revere_function *fn, const union revere_msg *msg)
{
	switch (msg->header.opcode) {
	case REVERE_E_F_COUNTER_OVERFLOW:
		fn->stats[REVERE_STAT_COUNTER_OVERFLOWS]++;
		trace_revere_counter_overflow(fn, &msg->counter_overflow);
		return;
	case REVERE_E_F_AMI_RING_FAULT:
		fn->stats[REVERE_STAT_RING_FAULTS]++;
		revere_session_fault(fn, msg->ami_exception.ami);
		return;
	case REVERE_E_F_AMI_RING_INVALID_VECTOR:
		fn->stats[REVERE_STAT_INVALID_VECTORS]++;
		revere_session_fault(fn, msg->ami_exception.ami);
		return;
	case REVERE_E_PF_TRAPPED_CMD:
		if (!fn->broker)
			break;
		revere_broker_trapped(fn, msg);
		return;
	case REVERE_E_PF_VF_RESET:
		if (!fn->broker)
			break;
		fn->stats[REVERE_STAT_VF_RESETS]++;
		revere_broker_vf_reset(fn, msg->id.id);
		return;
	}
	fn->stats[REVERE_STAT_UNEXPECTED_EXCEPTIONS]++;
	dev_warn_ratelimited(&fn->dev, "unexpected exception %u\n", msg->header.opcode);
}

/* Handles those that have arrived. Returns 0, or the error that stopped the function. */
int revere_handle_exceptions(struct revere_function *fn)
{
	struct revere_ring *ring = &fn->rings[REVERE_MGT_EXCEPTION];
	int pending = revere_ring_pending(fn, REVERE_MGT_EXCEPTION);

	if (pending < 0)
		return revere_fail(fn, pending, "the exception ring has a wild index");

	while (pending-- && !fn->error) {
		union revere_msg msg;

		memcpy(&msg, revere_ring_slot(ring), sizeof(msg));
		ring->index++;
		revere_ring_release(fn, REVERE_MGT_EXCEPTION);
		handle_exception(fn, &msg);
	}
	return fn->error;
}

void revere_service_kick(struct revere_function *fn)
{
	mod_delayed_work(system_unbound_wq, &fn->service, 0);
}

/* Returns once a whole round has run. The function must not be locked. */
void revere_service_run(struct revere_function *fn)
{
	revere_service_kick(fn);
	flush_delayed_work(&fn->service);
}

static bool needs_flushing(struct revere_function *fn)
{
	guard(spinlock)(&fn->control_lock);
	return fn->control & REVERE_CR_ASN_PROF_EN && !xa_empty(&fn->hops);
}

/* Keeps watch for as long as the function has users. */
void revere_service_schedule(struct revere_function *fn)
{
	if (fn->trace || (revere_collector_exists(fn) && !xa_empty(&fn->hops)))
		queue_delayed_work(system_unbound_wq, &fn->service, TRACE_PERIOD);
	else if (!xa_empty(&fn->sessions) || !xa_empty(&fn->hops))
		queue_delayed_work(system_unbound_wq, &fn->service,
				   needs_flushing(fn) ? FLUSH_PERIOD : HEALTH_PERIOD);
}

void revere_service(struct work_struct *work)
{
	struct revere_function *fn = container_of(work, struct revere_function, service.work);

	guard(mutex)(&fn->lock);
	if (revere_ensure_running(fn)) {
		/* The next user tries again, but the users of a VF cannot do that for its PF. */
		if (fn->broker && fn->broker->vfs && !fn->held && fn->error != -ENODEV)
			mod_delayed_work(system_unbound_wq, &fn->service, HEALTH_PERIOD);
		else
			cancel_delayed_work(&fn->service);
		return;
	}
	if (revere_handle_exceptions(fn))
		return;
	revere_trace_service(fn);
	if (needs_flushing(fn))
		revere_hops_flush(fn);
	revere_service_schedule(fn);
}
