// SPDX-License-Identifier: GPL-2.0
/*
 * Sessions. A session has one AMI-SW, and an AMI-HW in each accelerator of its
 * chain. An ASN leads from each of these stops to the next, and from the last
 * back to the first.
 */

#include <kunit/visibility.h>
#include <linux/capability.h>
#include <linux/log2.h>
#include <linux/slab.h>

#include "broker.h"
#include "command.h"
#include "irq.h"
#include "records.h"
#include "service.h"
#include "session.h"

#define TABLE_SIZE	(REVERE_PROF_COUNTERS * sizeof(u64))

static unsigned int stop_count(const struct revere_session *session)
{
	return session->args.chain_length + 1;
}

static int check_args(struct revere_function *fn, const struct revere_session_args *args)
{
	const struct revere_info *info = &fn->info;

	if (args->flags || memchr_inv(args->reserved, 0, sizeof(args->reserved)))
		return -EINVAL;
	if (!is_power_of_2(args->message_size) || args->message_size < info->min_message_size ||
	    args->message_size > info->max_message_size)
		return -EMSGSIZE;
	if (!is_power_of_2(args->slots) || args->slots > info->max_slots ||
	    args->slots > info->max_ring_size / args->message_size)
		return -ERANGE;
	if (args->chain_length > REVERE_MAX_CHAIN)
		return -E2BIG;

	for (u32 i = 0; i < args->chain_length; i++) {
		const struct revere_accelerator *accelerator =
			revere_find_accelerator(fn, args->chain[i]);

		if (!accelerator)
			return -ENXIO;
		/* All rings of the function share one address space. */
		if (accelerator->flags & REVERE_ACCELERATOR_PRIVILEGED && !capable(CAP_SYS_RAWIO))
			return -EPERM;
	}
	return 0;
}

static int map_sw_ami(struct revere_session *session)
{
	union revere_msg msg = revere_command(REVERE_PF_AMI_SW_MAP);
	struct revere_stop *stop = &session->stops[0];
	int ret;

	msg.sw_map.flags = REVERE_MAP_ANY_PHY;
	msg.sw_map.ami = session->ami;
	ret = revere_request(session->fn, &msg);
	if (ret)
		return ret;

	stop->ami = session->ami;
	stop->phy.ami = msg.id.id;
	session->mapped_stops++;
	return 0;
}

static int map_hw_ami(struct revere_session *session, u16 aha)
{
	union revere_msg msg = revere_command(REVERE_PF_AMI_HW_MAP);
	struct revere_stop *stop = &session->stops[session->mapped_stops];
	struct revere_function *fn = session->fn;
	int ret, ami = ida_alloc_max(&fn->hw_amis, fn->ami_count - 1, GFP_KERNEL);

	if (ami < 0)
		return ami;

	msg.hw_map.aha = aha;
	msg.hw_map.flags = REVERE_MAP_ANY_PHY;
	msg.hw_map.ami = ami;
	ret = revere_request(fn, &msg);
	if (ret) {
		ida_free(&fn->hw_amis, ami);
		return ret;
	}

	stop->ami = ami;
	stop->phy = (struct revere_phy_ami){ .ami = msg.id.id, .aha = aha };
	session->mapped_stops++;
	return 0;
}

/* Tracing and profiling are on in every ASN, and switched for the whole function. */
static int create_hop(struct revere_session *session)
{
	unsigned int from = session->hops, to = (from + 1) % stop_count(session);
	union revere_msg msg = revere_command(REVERE_PF_ASN_CREATE);
	struct revere_counters *counters = &session->stops[from].counters;
	struct revere_asn_create *create = &msg.asn_create;
	struct revere_function *fn = session->fn;
	int ret;

	create->asn = REVERE_ASN_ID_ANY;
	create->route.control = (from ? REVERE_ASN_SRC_HW : 0) | (to ? REVERE_ASN_DST_HW : 0);
	create->route.src = session->stops[from].phy;
	create->route.dst = session->stops[to].phy;
	create->format = FIELD_PREP(REVERE_ASN_LOG2_MSG_LENGTH,
				    ilog2(session->args.message_size / sizeof(u64)));
	if (fn->info.flags & REVERE_INFO_TRACING)
		create->trace_ctl = REVERE_TRACE_CTL_EN;
	if (fn->info.flags & REVERE_INFO_PROFILING) {
		/* perf reads counters where it cannot wait for a flush. */
		create->prof_ctl = REVERE_PROF_CTL_EN | REVERE_PROF_CTL_WRITE_THROUGH;
		create->prof_mask = fn->prof_events;
		create->prof_table = session->tables.address + from * TABLE_SIZE;
	}
	ret = revere_request(fn, &msg);
	if (ret)
		return ret;

	counters->asn = msg.asn_id.asn & REVERE_ASN_ID;
	counters->table = session->tables.cpu + from * TABLE_SIZE;
	revere_pmu_add_counters(fn, counters);
	session->args.asn[session->hops++] = counters->asn;
	return 0;
}

static int build_route(struct revere_session *session)
{
	int ret = map_sw_ami(session);

	for (u32 i = 0; !ret && i < session->args.chain_length; i++)
		ret = map_hw_ami(session, session->args.chain[i]);
	while (!ret && session->hops < stop_count(session))
		ret = create_hop(session);
	return ret;
}

static int configure_ring(struct revere_session *session, enum revere_region region)
{
	union revere_msg msg = revere_command(REVERE_F_AMS_RING_CONFIGURE);
	struct revere_ring_configure *ring = &msg.ring_configure;

	ring->ami = session->ami;
	ring->socket = REVERE_SESSION_AMS | (region == REVERE_REGION_TX ? REVERE_SOCKET_TX : 0);
	ring->control = FIELD_PREP(REVERE_RING_LOG2_SIZE, ilog2(session->args.slots));
	ring->base = session->mapping.dma[region].address;
	return revere_call(session->fn, &msg);
}

static int enable_route(struct revere_session *session, u32 vector)
{
	union revere_msg msg = revere_command(REVERE_F_AMI_SW_CONFIGURE);
	struct revere_function *fn = session->fn;
	int ret;

	msg.sw_configure.ami = session->ami;
	msg.sw_configure.settings.tx_irq = REVERE_IRQ_ENABLE | vector;
	msg.sw_configure.settings.rx_irq = REVERE_IRQ_ENABLE | vector;
	msg.sw_configure.table = session->mapping.dma[REVERE_REGION_SHADOW].address;
	ret = revere_call(fn, &msg) ?: configure_ring(session, REVERE_REGION_TX) ?:
	      configure_ring(session, REVERE_REGION_RX);

	for (unsigned int i = 1; !ret && i < stop_count(session); i++)
		ret = revere_call_id(fn, REVERE_F_AMI_HW_ENABLE, session->stops[i].ami);
	return ret ?: revere_call_id(fn, REVERE_F_AMI_SW_ENABLE, session->ami);
}

static int dismantle_route(struct revere_session *session)
{
	struct revere_function *fn = session->fn;
	union revere_msg msg;
	unsigned int i;
	int ret = 0;

	for (i = 0; !ret && i < session->mapped_stops; i++)
		ret = revere_call_id(fn, i ? REVERE_F_AMI_HW_DISABLE : REVERE_F_AMI_SW_DISABLE,
				     session->stops[i].ami);

	for (i = 0; !ret && i < session->hops; i++) {
		msg = revere_command(REVERE_PF_ASN_DESTROY);
		msg.asn_id.asn = session->args.asn[i];
		ret = revere_request(fn, &msg);
	}

	for (i = 0; !ret && i < session->mapped_stops; i++) {
		msg = revere_command(i ? REVERE_PF_AMI_HW_UNMAP : REVERE_PF_AMI_SW_UNMAP);
		msg.phy_hw.phy = session->stops[i].phy;
		ret = revere_request(fn, &msg);
	}
	return ret;
}

/* Gives up all that the session has of the function. Only its user's view remains. */
static void release(struct revere_session *session)
{
	struct revere_function *fn = session->fn;

	/* Either way, the function no longer uses the memory. */
	if (dismantle_route(session))
		revere_fail(fn, -EIO, "a session could not be dismantled");

	for (unsigned int i = 0; i < session->hops; i++)
		revere_pmu_remove_counters(fn, &session->stops[i].counters);
	for (unsigned int i = 1; i < session->mapped_stops; i++)
		ida_free(&fn->hw_amis, session->stops[i].ami);
	revere_dma_free(fn, &session->tables);
	revere_mapping_release(session);
	xa_erase(&fn->sessions, session->ami);
}

static int establish(struct revere_session *session)
{
	struct revere_function *fn = session->fn;
	u32 vector;
	int ret;

	guard(mutex)(&fn->lock);

	/* A fault of the AMI's last user must not be blamed on the next. */
	ret = revere_ensure_running(fn) ?: revere_handle_exceptions(fn) ?:
	      xa_alloc(&fn->sessions, &session->ami, session, XA_LIMIT(0, fn->ami_count - 1),
		       GFP_KERNEL);
	if (ret)
		return ret == -EBUSY ? -ENOSPC : ret;

	session->serial = ++fn->session_serial;
	vector = revere_irq_assign(session);
	ret = revere_dma_alloc(fn, &session->tables, stop_count(session) * TABLE_SIZE) ?:
	      revere_mapping_alloc(session) ?: build_route(session) ?:
	      enable_route(session, vector);
	if (ret) {
		release(session);
		return ret;
	}

	revere_records_announce(session);
	revere_service_schedule(fn);
	return 0;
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
	session->pid = task_tgid_nr(current);
	get_task_comm(session->comm, current->group_leader);
	mutex_init(&session->mapping.lock);
	INIT_LIST_HEAD(&session->armed_entry);
	init_waitqueue_head(&session->wait);

	ret = establish(session);
	if (ret) {
		kfree(session);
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

	scoped_guard(mutex, &fn->lock) {
		revere_irq_cut_off(session, -EBADF);
		if (xa_load(&fn->sessions, session->ami) == session)
			release(session);
	}
	revere_mapping_free(session);
	kfree(session);
}
EXPORT_SYMBOL_IF_KUNIT(revere_session_close);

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
