// SPDX-License-Identifier: GPL-2.0
/* The life of a session: who may have it, its peer, and its end. */

#include <kunit/visibility.h>
#include <linux/capability.h>
#include <linux/log2.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "buffer.h"
#include "collector.h"
#include "hop.h"
#include "irq.h"
#include "route.h"
#include "service.h"
#include "session.h"

/* A session has at most one of these. */
#define ROLES	(REVERE_SESSION_LISTEN | REVERE_SESSION_CONNECT | REVERE_SESSION_EXCLUSIVE)

static_assert(REVERE_MAX_PRIORITY == REVERE_PRIO_HIGHEST);

static int check_qos(struct revere_qos wanted, struct revere_qos held)
{
	if (wanted.priority > REVERE_MAX_PRIORITY || wanted.credits > REVERE_MAX_CREDITS)
		return -EDOM;
	if (wanted.priority <= held.priority && wanted.credits <= held.credits)
		return 0;
	return capable(CAP_SYS_NICE) ? 0 : -EPERM;
}

static bool valid_threshold(u32 threshold, u32 slots)
{
	return !threshold ||
	       (is_power_of_2(threshold) && threshold <= min(slots, REVERE_MAX_THRESHOLD));
}

static int check_rings(const struct revere_info *info, const struct revere_session_args *args)
{
	if (!is_power_of_2(args->message_size) || args->message_size < info->min_message_size ||
	    args->message_size > info->max_message_size)
		return -EMSGSIZE;
	if (!is_power_of_2(args->slots) || args->slots > info->max_slots ||
	    args->slots > info->max_ring_size / args->message_size)
		return -ERANGE;
	/* One slot of an overwriting ring is always the device's. */
	if (args->flags & REVERE_SESSION_OVERWRITE && args->slots < 2)
		return -ERANGE;
	if (!valid_threshold(args->tx_threshold, args->slots) ||
	    !valid_threshold(args->rx_threshold, args->slots))
		return -EDOM;
	return 0;
}

/* The chain must be valid. */
bool revere_reaches_memory(const struct revere_function *fn, const struct revere_session_args *args)
{
	for (u32 i = 0; i < args->chain_length; i++) {
		if (revere_find_accelerator(fn, args->chain[i])->flags &
		    REVERE_ACCELERATOR_PRIVILEGED)
			return true;
	}
	return false;
}

static int check_args(struct revere_function *fn, const struct revere_session_args *args)
{
	if (args->flags & ~(REVERE_SESSION_OVERWRITE | ROLES) ||
	    hweight32(args->flags & ROLES) > 1 ||
	    (args->key && !(args->flags & REVERE_SESSION_CONNECT)) ||
	    memchr_inv(args->reserved, 0, sizeof(args->reserved)))
		return -EINVAL;
	if (args->chain_length > REVERE_MAX_CHAIN)
		return -E2BIG;
	for (u32 i = 0; i < args->chain_length; i++) {
		if (!revere_find_accelerator(fn, args->chain[i]))
			return -ENXIO;
	}

	/* All rings of the function share one address space. */
	if (!(args->flags & REVERE_SESSION_EXCLUSIVE) && revere_reaches_memory(fn, args) &&
	    !capable(CAP_SYS_RAWIO))
		return -EPERM;
	return check_rings(&fn->info, args) ?: check_qos(args->qos, (struct revere_qos){});
}

static int check_sharing(struct revere_function *fn, u32 flags)
{
	const struct revere_backend_ops *ops = fn->backend->ops;

	if (!(flags & REVERE_SESSION_EXCLUSIVE))
		return fn->exclusive ? -EUSERS : 0;
	if (revere_is_pf(fn) || !ops->is_isolated || !ops->is_isolated(fn->backend))
		return -EXDEV;
	return fn->trace || !xa_empty(&fn->sessions) ? -EUSERS : 0;
}

/* Destroys the ASNs of the session's peer, and returns that, or NULL. */
static struct revere_session *leave_peer(struct revere_session *session)
{
	struct revere_session *peer = session->peer;

	if (peer) {
		revere_route_unlink(session);
		revere_route_unlink(peer);
		session->peer = NULL;
		peer->peer = NULL;
	}
	return peer;
}

/* Gives up all that the session has of the function. Only its user's view remains. */
static void release(struct revere_session *session)
{
	struct revere_function *fn = session->fn;
	struct revere_session *peer = leave_peer(session);

	if (peer)
		revere_irq_hang_up(peer);

	/* Its DMA agent may have forged any command or response: only a reset is certain. */
	if (fn->exclusive == session) {
		if (!fn->error) {
			revere_stop(fn, -EIO);
			revere_service_kick(fn);
		}
		fn->exclusive = NULL;
	}

	revere_route_dismantle(session);
	revere_buffers_release(session);
	revere_mapping_release(session);
	xa_erase(&fn->sessions, session->ami);
}

static struct revere_session *find_listener(struct revere_session *caller)
{
	struct revere_session *session;
	unsigned long ami;

	xa_for_each(&caller->fn->sessions, ami, session) {
		if (session->listening && session->args.key == caller->args.key &&
		    session->args.message_size == caller->args.message_size)
			return session;
	}
	return NULL;
}

/* A listener whose caller fails goes on listening. */
static int connect(struct revere_session *session, u32 vector)
{
	struct revere_session *listener = find_listener(session);
	int ret;

	if (!listener)
		return -ECONNREFUSED;

	session->peer = listener;
	listener->peer = session;
	ret = revere_route_link(session) ?: revere_route_link(listener) ?:
	      revere_route_enable(session, vector) ?: revere_route_enable_accelerators(listener);
	if (ret) {
		leave_peer(session);
		return ret;
	}

	listener->listening = false;
	/* With only a listener there was nothing to monitor, so the next round is far off. */
	revere_service_kick(session->fn);
	return 0;
}

static int start(struct revere_session *session, u32 vector)
{
	if (session->args.flags & REVERE_SESSION_CONNECT)
		return connect(session, vector);
	if (!(session->args.flags & REVERE_SESSION_LISTEN))
		return revere_route_link(session) ?: revere_route_enable(session, vector);

	session->args.key = get_random_u64();
	session->listening = true;
	return revere_route_tune(session, session->args.qos) ?:
	       revere_route_enable(session, vector);
}

static int establish(struct revere_session *session)
{
	struct revere_function *fn = session->fn;
	u32 vector;
	int ret;

	guard(mutex)(&fn->lock);

	/* A fault of the AMI's last user must not be blamed on the next. */
	ret = revere_ensure_running(fn) ?: revere_handle_exceptions(fn) ?:
	      check_sharing(fn, session->args.flags) ?:
	      xa_alloc(&fn->sessions, &session->ami, session, XA_LIMIT(0, fn->ami_count - 1),
		       GFP_KERNEL);
	if (ret)
		return ret == -EBUSY ? -ENOSPC : ret;

	session->serial = revere_next_serial(fn);
	vector = revere_irq_assign(session);
	if (session->args.flags & REVERE_SESSION_EXCLUSIVE)
		fn->exclusive = session;
	revere_collector_idle(fn);

	ret = revere_mapping_alloc(session) ?: revere_route_map(session) ?: start(session, vector);
	if (ret) {
		release(session);
		return ret;
	}
	revere_service_schedule(fn);
	return 0;
}

static void free_session(struct revere_session *session)
{
	revere_mapping_free(session);
	put_pid(session->pid);
	kfree(session);
}

/**
 * revere_session_open() - set up a session for the current process
 * @fn: the function
 * @args: what the process asks for, not yet checked
 *
 * Return: a session for revere_session_close(), or an error pointer.
 */
struct revere_session *revere_session_open(struct revere_function *fn,
					   const struct revere_session_args *args)
{
	struct revere_session *session;
	int ret = check_args(fn, args);

	if (ret)
		return ERR_PTR(ret);
	session = kzalloc(sizeof(*session), GFP_KERNEL_ACCOUNT);
	if (!session)
		return ERR_PTR(-ENOMEM);

	session->fn = fn;
	session->args = *args;
	memset(session->args.asn, 0, sizeof(session->args.asn));
	session->pid = get_pid(task_tgid(current));
	get_task_comm(session->comm, current->group_leader);
	mutex_init(&session->mapping.lock);
	INIT_LIST_HEAD(&session->buffers);
	INIT_LIST_HEAD(&session->armed_entry);
	init_waitqueue_head(&session->wait);

	ret = establish(session);
	if (ret) {
		free_session(session);
		return ERR_PTR(ret);
	}
	return session;
}
EXPORT_SYMBOL_IF_KUNIT(revere_session_open);

/**
 * revere_session_close() - free a session, failed or not
 * @session: the session, which nobody maps or waits on
 */
void revere_session_close(struct revere_session *session)
{
	struct revere_function *fn = session->fn;

	/* Its last records reach the tracepoint by name, and before its process exits. */
	if (READ_ONCE(fn->collector.tracepoints))
		revere_service_run(fn);

	scoped_guard(mutex, &fn->lock) {
		revere_irq_cut_off(session, -EBADF);
		if (xa_load(&fn->sessions, session->ami) == session)
			release(session);
	}
	free_session(session);
}
EXPORT_SYMBOL_IF_KUNIT(revere_session_close);

/**
 * revere_session_set_qos() - change the priority and credits of all a session's hops
 * @session: the session
 * @qos: what the current process asks for, not yet checked
 *
 * Return: 0 or a negative errno value.
 */
int revere_session_set_qos(struct revere_session *session, struct revere_qos qos)
{
	guard(mutex)(&session->fn->lock);
	return session->error ?: check_qos(qos, session->args.qos) ?:
	       revere_route_tune(session, qos);
}
EXPORT_SYMBOL_IF_KUNIT(revere_session_set_qos);

static void describe_hop(struct revere_function *fn, u32 asn, struct revere_hop_info *info)
{
	const struct revere_hop *hop = xa_load(&fn->hops, asn);

	info->asn = asn;
	if (!hop)
		return;
	info->messages = revere_hop_counter(hop, REVERE_PROF_MESSAGES);
	info->bytes = revere_hop_counter(hop, REVERE_PROF_BYTES);
	info->stalled_cycles = revere_hop_counter(hop, REVERE_PROF_STALLED_CYCLES);
	info->link_cycles = revere_hop_counter(hop, REVERE_PROF_LINK_CYCLES);
	info->wait_cycles = revere_hop_counter(hop, REVERE_PROF_WAIT_CYCLES);
	info->trace_stall_cycles = revere_hop_counter(hop, REVERE_PROF_TRACE_STALL_CYCLES);
}

static void describe(const struct revere_session *session, struct revere_session_info *info)
{
	const struct revere_session_args *args = &session->args;

	*info = (struct revere_session_info){
		.session = session->serial,
		.peer = session->peer ? session->peer->serial : 0,
		.pid = pid_vnr(session->pid),
		.flags = args->flags,
		.message_size = args->message_size,
		.slots = args->slots,
		.qos = args->qos,
		.chain_length = args->chain_length,
	};
	strscpy(info->comm, session->comm);
	memcpy(info->chain, args->chain, args->chain_length * sizeof(*args->chain));
	for (unsigned int i = 0; i < session->hops; i++)
		describe_hop(session->fn, args->asn[i], &info->hops[i]);
}

/**
 * revere_session_next() - describe the working session with the next higher number
 * @fn: the function
 * @info: the last result, or with session 0, a new walk, which flushes the counters
 *
 * Return: 0, -ESRCH after the last session, or -ENODEV.
 */
int revere_session_next(struct revere_function *fn, struct revere_session_info *info)
{
	struct revere_session *session, *next = NULL;
	unsigned long ami;

	guard(mutex)(&fn->lock);
	if (!info->session)
		revere_hops_flush(fn);
	if (fn->error)
		return fn->error == -ENODEV ? -ENODEV : -ESRCH;

	xa_for_each(&fn->sessions, ami, session) {
		if (session->serial > info->session && (!next || session->serial < next->serial))
			next = session;
	}
	if (!next)
		return -ESRCH;
	describe(next, info);
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(revere_session_next);

static void revoke(struct revere_session *session, int error)
{
	if (session->error)
		return;
	/* In this order, a user that sees a failed index finds the cause. */
	revere_irq_cut_off(session, error);
	revere_mapping_revoke(session);
}

/* Ends the one session whose ring has faulted. */
void revere_session_fault(struct revere_function *fn, u16 ami)
{
	struct revere_session *session = xa_load(&fn->sessions, ami);

	if (session) {
		revoke(session, -EIO);
		release(session);
	}
}

/* Cuts off the users of all sessions, ahead of a reset. */
void revere_sessions_revoke(struct revere_function *fn, int error)
{
	struct revere_session *session;
	unsigned long ami;

	xa_for_each(&fn->sessions, ami, session)
		revoke(session, error);
}

/* Frees what the sessions had of the function, after a reset. */
void revere_sessions_release(struct revere_function *fn)
{
	struct revere_session *session;
	unsigned long ami;

	xa_for_each(&fn->sessions, ami, session)
		release(session);
}
