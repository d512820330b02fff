// SPDX-License-Identifier: GPL-2.0
/* The PF's duties to its VFs: enabling them, and answering their trapped commands. */

#include <linux/overflow.h>
#include <linux/slab.h>

#include "broker.h"
#include "command.h"
#include "grants.h"
#include "policy.h"
#include "service.h"

#define VF_AMI_COUNT	((REVERE_VF_BAR_SIZE - REVERE_AMI_SW_PAGE0) / REVERE_AMI_SW_STRIDE)

static u32 pool_size(const struct revere_function *fn, const struct revere_pf_probe_resp *probe,
		     enum revere_quota pool)
{
	if (pool == REVERE_QUOTA_SW_AMIS)
		return probe->max_ami_sw;
	if (pool == REVERE_QUOTA_ASNS)
		return FIELD_GET(REVERE_PROBE_MAX_ASN, probe->max_asn);
	return FIELD_GET(REVERE_AHA_IIDR_AMIS, fn->accelerators[pool - REVERE_QUOTA_HW_AMIS].iidr);
}

/* By default, the VFs cannot together take the PF's share, nor one another's. */
int revere_broker_create(struct revere_function *fn, const struct revere_pf_probe_resp *probe)
{
	unsigned int functions = 1 + fn->backend->max_vfs;
	struct revere_broker *broker = kzalloc(struct_size(broker, tenants, functions), GFP_KERNEL);

	if (!broker)
		return -ENOMEM;

	broker->max_asn = pool_size(fn, probe, REVERE_QUOTA_ASNS);
	ida_init(&broker->asn_ids);
	for (unsigned int function = 0; function < functions; function++) {
		struct revere_tenant *tenant = &broker->tenants[function];

		tenant->function = function;
		tenant->ami_count = function ? VF_AMI_COUNT : fn->ami_count;
		for (int i = 0; i < REVERE_QUOTA_HW_AMIS + fn->info.accelerators; i++)
			tenant->quota[i] = function ? max(pool_size(fn, probe, i) / functions, 1) :
						      U32_MAX;
		tenant->settings[REVERE_SET_MAX_SESSION_PRIORITY] = REVERE_MAX_PRIORITY;
		tenant->settings[REVERE_SET_MAX_SESSION_CREDITS] = REVERE_MAX_CREDITS;
		INIT_LIST_HEAD(&tenant->amis);
		INIT_LIST_HEAD(&tenant->asns);
	}
	fn->broker = broker;
	/* Each VF still needs its own permission. */
	revere_set_control(fn, REVERE_CR_VF_TRACE_EN, true);
	return 0;
}

void revere_broker_free(struct revere_broker *broker)
{
	if (broker)
		ida_destroy(&broker->asn_ids);
	kfree(broker);
}

static int enable_vf(struct revere_function *fn, u16 function)
{
	union revere_msg msg = revere_id_command(REVERE_PF_F_TRAP_CONFIGURE, function);

	revere_policy_apply(fn, &fn->broker->tenants[function]);
	msg.trap_configure.flags = REVERE_TRAP_ENABLE;
	if (revere_call(fn, &msg) || revere_call_id(fn, REVERE_PF_F_ENABLE, function))
		return revere_fail(fn, -EIO, "VF %u could not be enabled", function);
	return 0;
}

/* Restores the policies and enables the VFs again, after a reset of the PF. */
int revere_broker_start(struct revere_function *fn)
{
	int ret = 0;

	if (!fn->broker)
		return 0;

	revere_policy_apply(fn, &fn->broker->tenants[REVERE_PF]);
	for (u16 function = 1; !ret && function <= fn->broker->vfs; function++)
		ret = enable_vf(fn, function);
	return ret;
}

/* Drops the record of who holds what, after a reset of the PF. */
void revere_broker_forget(struct revere_function *fn)
{
	for (u16 function = 0; fn->broker && function <= fn->broker->vfs; function++)
		revere_grants_take_back(fn, &fn->broker->tenants[function]);
}

static void disable_vf(struct revere_function *fn, u16 function)
{
	if (revere_call_id(fn, REVERE_PF_F_DISABLE, function))
		revere_fail(fn, -EIO, "VF %u could not be disabled", function);
	revere_grants_take_back(fn, &fn->broker->tenants[function]);
}

/**
 * revere_function_set_vfs() - serve this many VFs
 * @fn: the PF
 * @count: raise it before the VFs appear on the bus, and lower it after they have gone
 *
 * Return: 0 or a negative errno value. Lowering it cannot fail.
 */
int revere_function_set_vfs(struct revere_function *fn, unsigned int count)
{
	struct revere_broker *broker = fn->broker;
	int ret = 0;

	if (!broker || count > fn->backend->max_vfs)
		return -ERANGE;

	guard(mutex)(&fn->lock);
	/* What the departed VFs left in the ring must not reach their successors. */
	if (!revere_ensure_running(fn))
		revere_handle_exceptions(fn);
	while (broker->vfs > count)
		disable_vf(fn, broker->vfs--);
	while (!ret && broker->vfs < count)
		ret = enable_vf(fn, ++broker->vfs);
	return ret;
}
EXPORT_SYMBOL_GPL(revere_function_set_vfs);

static struct revere_tenant *find_vf(struct revere_function *fn, u16 function)
{
	return function && function <= fn->broker->vfs ? &fn->broker->tenants[function] : NULL;
}

void revere_broker_vf_reset(struct revere_function *fn, u16 function)
{
	struct revere_tenant *tenant = find_vf(fn, function);

	if (tenant)
		revere_grants_take_back(fn, tenant);
}

void revere_broker_trapped(struct revere_function *fn, const union revere_msg *exception)
{
	union revere_msg msg = revere_command(exception->trapped_cmd.trapped_opcode);
	union revere_msg answer = revere_command(REVERE_PF_F_TRAP_RESP);
	struct revere_tenant *tenant = find_vf(fn, exception->trapped_cmd.function);

	memcpy(msg.bytes + sizeof(msg.header), exception->bytes + REVERE_TRAP_PAYLOAD,
	       REVERE_TRAP_PAYLOAD_BYTES);
	if (!tenant || revere_grants_execute(fn, tenant, &msg))
		revere_refuse(&msg, REVERE_TRAP_DENIED);
	if (msg.header.status)
		fn->stats[REVERE_STAT_REFUSED_REQUESTS]++;

	answer.trap_resp.function = exception->trapped_cmd.function;
	answer.trap_resp.response = msg.header;
	memcpy(answer.bytes + REVERE_TRAP_PAYLOAD, msg.bytes + sizeof(msg.header),
	       REVERE_TRAP_PAYLOAD_BYTES);
	/* Whether the VF is still there to get it is the VF's concern. */
	revere_execute(fn, &answer);
}

/**
 * revere_request() - ask the PF for a resource, or give one back
 * @fn: the function that asks, locked; it may be the PF
 * @msg: a PF_ command that names @fn as function 0, replaced by the response
 *
 * Return: 0 or a negative errno value.
 */
int revere_request(struct revere_function *fn, union revere_msg *msg)
{
	if (!fn->broker)
		return revere_call(fn, msg);
	return revere_grants_execute(fn, &fn->broker->tenants[REVERE_PF], msg) ?:
	       revere_status_to_errno(fn, msg);
}

/* Returns -EKEYREJECTED if the PF would deny this to an ASN. The function must be locked. */
int revere_check_ceilings(struct revere_function *fn, struct revere_qos qos)
{
	union revere_msg msg = revere_tune_command(REVERE_ASN_ID_ANY, qos.priority, qos.credits, 0);

	return revere_request(fn, &msg);
}

/* Returns -ENXIO if the PF counts and traces the function's ASNs in its place. */
int revere_check_monitor(struct revere_function *fn)
{
	union revere_msg msg = revere_tune_command(REVERE_ASN_ID_ANY, 0, 0, 0);

	if (revere_is_pf(fn))
		return 0;

	guard(mutex)(&fn->lock);
	return revere_ensure_running(fn) ?: revere_request(fn, &msg) ?: msg.id.id ? -ENXIO : 0;
}
