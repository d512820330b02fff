// SPDX-License-Identifier: GPL-2.0
/*
 * Grants AMIs and ASNs to the functions of a device, the PF included.
 *
 * Nothing that a tenant sends is passed on as it is: a bad argument would put
 * the PF in an error state, so each command is built anew from checked fields.
 * A tenant names what it holds by aliases of its own, and so has no way to
 * name another's.
 */

#include <linux/slab.h>

#include "command.h"
#include "grants.h"
#include "hop.h"
#include "service.h"

#define PROF_CTL_BITS	(REVERE_PROF_CTL_EN | REVERE_PROF_CTL_REPORT_OVERFLOW | \
			 REVERE_PROF_CTL_WRITE_THROUGH)
#define TRACE_CTL_BITS	(REVERE_TRACE_CTL_EN | REVERE_TRACE_CTL_INC_MSG | REVERE_TRACE_CTL_EXT)
#define CONTROL_BITS	(REVERE_ASN_PRIO | REVERE_ASN_SRC_HW | REVERE_ASN_DST_HW)
#define SOCKET_BITS	(REVERE_ASN_SRC_AMS | REVERE_ASN_DST_AMS)

/* The AHA of an AMI-SW is 0. */
struct ami_grant {
	struct list_head entry;
	bool hardware;
	struct revere_phy_ami alias;
	struct revere_phy_ami phy;
	unsigned int asn_ends;
};

struct asn_grant {
	struct list_head entry;
	u32 alias;
	u32 id;
	struct ami_grant *src;
	struct ami_grant *dst;
};

/* Turns a command into a response that has only this status. Returns 0. */
int revere_refuse(union revere_msg *msg, u16 status)
{
	*msg = revere_command(msg->header.opcode);
	msg->header.status = status;
	return 0;
}

static struct ami_grant *find_ami(struct revere_tenant *tenant, bool hardware,
				  struct revere_phy_ami alias)
{
	struct ami_grant *ami;

	list_for_each_entry(ami, &tenant->amis, entry) {
		if (ami->hardware == hardware && ami->alias.ami == alias.ami &&
		    ami->alias.aha == alias.aha)
			return ami;
	}
	return NULL;
}

static struct asn_grant *find_asn(struct revere_tenant *tenant, u32 alias)
{
	struct asn_grant *asn;

	list_for_each_entry(asn, &tenant->asns, entry) {
		if (asn->alias == alias)
			return asn;
	}
	return NULL;
}

static bool ami_quota_is_spent(struct revere_tenant *tenant, bool hardware, u16 aha)
{
	struct ami_grant *ami;
	u32 count = 0;

	list_for_each_entry(ami, &tenant->amis, entry)
		count += ami->hardware == hardware && ami->phy.aha == aha;
	return count >= tenant->quota[hardware ? REVERE_QUOTA_HW_AMIS + aha : REVERE_QUOTA_SW_AMIS];
}

static union revere_msg map_command(bool hardware, u16 aha, u16 local, u16 function)
{
	union revere_msg msg = revere_command(hardware ? REVERE_PF_AMI_HW_MAP :
							 REVERE_PF_AMI_SW_MAP);

	if (hardware) {
		msg.hw_map.aha = aha;
		msg.hw_map.flags = REVERE_MAP_ANY_PHY;
		msg.hw_map.ami = local;
		msg.hw_map.function = function;
	} else {
		msg.sw_map.flags = REVERE_MAP_ANY_PHY;
		msg.sw_map.ami = local;
		msg.sw_map.function = function;
	}
	return msg;
}

static int map_ami(struct revere_function *fn, struct revere_tenant *tenant, union revere_msg *msg)
{
	bool hardware = msg->header.opcode == REVERE_PF_AMI_HW_MAP;
	bool any = (hardware ? msg->hw_map.flags : msg->sw_map.flags) & REVERE_MAP_ANY_PHY;
	u16 local = hardware ? msg->hw_map.ami : msg->sw_map.ami;
	struct revere_phy_ami alias = {
		.ami = any ? 0 : hardware ? msg->hw_map.phy_ami : msg->sw_map.phy_ami,
		.aha = hardware ? msg->hw_map.aha : 0,
	};
	struct ami_grant *ami __free(kfree) = NULL;
	int ret;

	if (hardware ? msg->hw_map.function : msg->sw_map.function)
		return revere_refuse(msg, REVERE_BAD_FUNCTION);
	if (local >= tenant->ami_count || (hardware && msg->hw_map.aha >= fn->info.accelerators))
		return revere_refuse(msg, REVERE_TRAP_DENIED);
	if (!any && find_ami(tenant, hardware, alias))
		return revere_refuse(msg, REVERE_MAP_PHY_TAKEN);
	if (ami_quota_is_spent(tenant, hardware, alias.aha))
		return revere_refuse(msg, REVERE_TRAP_OVER_QUOTA);

	ami = kzalloc(sizeof(*ami), GFP_KERNEL);
	if (!ami)
		return -ENOMEM;
	*msg = map_command(hardware, alias.aha, local, tenant->function);
	ret = revere_execute(fn, msg);
	if (ret || msg->header.status)
		return ret ?: revere_refuse(msg, msg->header.status);

	if (any) {
		for (alias.ami = local; find_ami(tenant, hardware, alias); alias.ami++)
			;
	}
	ami->hardware = hardware;
	ami->alias = alias;
	ami->phy = (struct revere_phy_ami){ .ami = msg->id.id, .aha = alias.aha };
	list_add(&no_free_ptr(ami)->entry, &tenant->amis);
	*msg = revere_id_command(msg->header.opcode, alias.ami);
	return 0;
}

/* If the device will not take a thing back, a reset does: the grant ends either way. */
static int give_back(struct revere_function *fn, union revere_msg *msg)
{
	if (revere_call(fn, msg))
		return revere_fail(fn, -EIO, "the device would not take back an AMI or ASN");
	return 0;
}

static int drop_ami(struct revere_function *fn, struct ami_grant *ami)
{
	union revere_msg msg = revere_command(ami->hardware ? REVERE_PF_AMI_HW_UNMAP :
							      REVERE_PF_AMI_SW_UNMAP);

	msg.phy_hw.phy = ami->phy;
	list_del(&ami->entry);
	kfree(ami);
	return give_back(fn, &msg);
}

static int unmap_ami(struct revere_function *fn, struct revere_tenant *tenant,
		     union revere_msg *msg)
{
	struct ami_grant *ami = find_ami(tenant, msg->header.opcode == REVERE_PF_AMI_HW_UNMAP,
					 msg->phy_hw.phy);

	if (!ami || ami->asn_ends)
		return revere_refuse(msg, REVERE_TRAP_DENIED);
	*msg = revere_command(msg->header.opcode);
	return drop_ami(fn, ami);
}

static bool valid_asn(const struct revere_function *fn, const struct revere_asn_create *create)
{
	const struct revere_asn_route *route = &create->route;
	u32 last_tx = FIELD_GET(REVERE_IDR_NUM_TX_AMS_M1, fn->idr);
	u32 last_rx = FIELD_GET(REVERE_IDR_NUM_RX_AMS_M1, fn->idr);

	if (route->control & REVERE_ASN_SRC_HW)
		last_tx = 0;
	if (route->control & REVERE_ASN_DST_HW)
		last_rx = 0;

	if (create->prof_ctl & REVERE_PROF_CTL_EN && !create->prof_table)
		return false;

	/* These masks leave out another monitoring owner, and stashing in a physical CPU. */
	return !(route->control & ~CONTROL_BITS) && !(route->sockets & ~SOCKET_BITS) &&
	       FIELD_GET(REVERE_ASN_SRC_AMS, route->sockets) <= last_tx &&
	       FIELD_GET(REVERE_ASN_DST_AMS, route->sockets) <= last_rx &&
	       !(create->asn & ~REVERE_ASN_ID) && !(create->format & ~REVERE_ASN_LOG2_MSG_LENGTH) &&
	       !(create->prof_table & ~REVERE_ADDRESS_8) && !(create->prof_ctl & ~PROF_CTL_BITS) &&
	       !(create->trace_ctl & ~TRACE_CTL_BITS);
}

/*
 * Traces show an ASN's real id, so a tenant that lets the PF choose is told
 * that one. 0 is left out, as perf uses it for all ASNs.
 */
static int alloc_asn_id(struct revere_broker *broker, struct revere_tenant *tenant, bool any)
{
	for (u32 first = 1; first < broker->max_asn;) {
		int id = ida_alloc_range(&broker->asn_ids, first, broker->max_asn - 1, GFP_KERNEL);

		if (id < 0 || !any || !find_asn(tenant, id))
			return id;
		ida_free(&broker->asn_ids, id);
		first = id + 1;
	}
	return -ENOSPC;
}

static u16 monitor_of(const struct revere_tenant *tenant)
{
	return tenant->pf_monitors ? REVERE_PF : tenant->function;
}

static bool within_ceilings(const struct revere_tenant *tenant, u32 priority, u32 credits)
{
	return priority <= tenant->settings[REVERE_SET_MAX_SESSION_PRIORITY] &&
	       credits <= tenant->settings[REVERE_SET_MAX_SESSION_CREDITS];
}

static union revere_msg create_command(const struct revere_asn_create *wanted,
				       const struct asn_grant *asn,
				       const struct revere_tenant *tenant)
{
	union revere_msg msg = revere_command(REVERE_PF_ASN_CREATE);
	struct revere_asn_create *create = &msg.asn_create;

	create->route.control = wanted->route.control |
				FIELD_PREP(REVERE_ASN_MON_OWNER, monitor_of(tenant));
	create->route.src = asn->src->phy;
	create->route.dst = asn->dst->phy;
	create->route.sockets = wanted->route.sockets;
	create->asn = asn->id;
	create->format = wanted->format;
	/* The table would be taken for one in the PF's address space. */
	if (tenant->pf_monitors)
		return msg;

	create->prof_mask = wanted->prof_mask;
	create->prof_table = wanted->prof_table;
	create->prof_ctl = wanted->prof_ctl;
	create->trace_ctl = wanted->trace_ctl;
	return msg;
}

/* Leaves the response in @msg, in the tenant's terms. */
static int drop_asn(struct revere_function *fn, struct revere_tenant *tenant,
		    struct asn_grant *asn, union revere_msg *msg)
{
	struct revere_asn_route *route = &msg->asn_destroy_resp.route;
	int ret;

	*msg = revere_command(REVERE_PF_ASN_DESTROY);
	msg->asn_id.asn = asn->id;
	ret = give_back(fn, msg);
	if (tenant->pf_monitors) {
		revere_hop_remove(fn, asn->id);
		/* How the PF watched it is no business of the tenant. */
		msg->asn_destroy_resp.prof_table = 0;
		msg->asn_destroy_resp.prof_mask = 0;
		msg->asn_destroy_resp.prof_ctl = 0;
		msg->asn_destroy_resp.trace_ctl = 0;
	}
	route->control &= ~REVERE_ASN_MON_OWNER;
	route->src = asn->src->alias;
	route->dst = asn->dst->alias;

	asn->src->asn_ends--;
	asn->dst->asn_ends--;
	ida_free(&fn->broker->asn_ids, asn->id);
	list_del(&asn->entry);
	kfree(asn);
	return ret;
}

static void name_end(struct revere_function *fn, const struct revere_tenant *tenant,
		     const struct ami_grant *ami, char name[REVERE_NAME_SIZE])
{
	if (ami->hardware)
		strscpy(name, fn->accelerators[ami->phy.aha].name, REVERE_NAME_SIZE);
	else
		snprintf(name, REVERE_NAME_SIZE, "vf%u", tenant->function);
}

/* The PF knows nothing of the tenant's sessions, so each ASN is one. */
static int monitor_asn(struct revere_function *fn, const struct revere_tenant *tenant,
		       const struct asn_grant *asn)
{
	struct revere_path_record path = {
		.header.asn = asn->id,
		.flags = (asn->src->hardware ? REVERE_PATH_FROM_ACCELERATOR : 0) |
			 (asn->dst->hardware ? REVERE_PATH_TO_ACCELERATOR : 0),
		.session = revere_next_serial(fn),
	};
	int ret;

	name_end(fn, tenant, asn->src, path.source);
	name_end(fn, tenant, asn->dst, path.destination);
	ret = revere_hop_add(fn, &path, NULL);
	revere_service_schedule(fn);
	return ret;
}

static int create_asn(struct revere_function *fn, struct revere_tenant *tenant,
		      union revere_msg *msg)
{
	const struct revere_asn_create wanted = msg->asn_create;
	struct asn_grant *asn __free(kfree) = kzalloc(sizeof(*asn), GFP_KERNEL);
	bool any = wanted.asn == REVERE_ASN_ID_ANY;
	struct asn_grant *granted;
	int id, ret;

	if (!asn)
		return -ENOMEM;
	asn->src = find_ami(tenant, wanted.route.control & REVERE_ASN_SRC_HW, wanted.route.src);
	asn->dst = find_ami(tenant, wanted.route.control & REVERE_ASN_DST_HW, wanted.route.dst);
	if (!asn->src || !asn->dst || !valid_asn(fn, &wanted))
		return revere_refuse(msg, REVERE_TRAP_DENIED);
	if (!within_ceilings(tenant, FIELD_GET(REVERE_ASN_PRIO, wanted.route.control), 0))
		return revere_refuse(msg, REVERE_TRAP_OVER_CEILING);
	if (find_asn(tenant, wanted.asn))
		return revere_refuse(msg, REVERE_ASN_CREATE_ID_TAKEN);
	if (list_count_nodes(&tenant->asns) >= tenant->quota[REVERE_QUOTA_ASNS])
		return revere_refuse(msg, REVERE_TRAP_OVER_QUOTA);

	id = alloc_asn_id(fn->broker, tenant, any);
	if (id < 0)
		return id == -ENOSPC ? revere_refuse(msg, REVERE_ASN_CREATE_ID_TAKEN) : id;
	asn->id = id;
	asn->alias = any ? id : wanted.asn;

	*msg = create_command(&wanted, asn, tenant);
	ret = revere_execute(fn, msg);
	if (ret || msg->header.status) {
		ida_free(&fn->broker->asn_ids, id);
		return ret ?: revere_refuse(msg, msg->header.status);
	}

	asn->src->asn_ends++;
	asn->dst->asn_ends++;
	*msg = revere_command(REVERE_PF_ASN_CREATE);
	msg->asn_id.asn = asn->alias;
	list_add(&asn->entry, &tenant->asns);
	granted = no_free_ptr(asn);

	ret = tenant->pf_monitors ? monitor_asn(fn, tenant, granted) : 0;
	if (ret) {
		union revere_msg response;

		drop_asn(fn, tenant, granted, &response);
	}
	return ret;
}

static int tune_asn(struct revere_function *fn, struct revere_tenant *tenant, union revere_msg *msg)
{
	struct revere_asn_tune wanted;
	struct asn_grant *asn;

	memcpy(&wanted, msg, sizeof(wanted));
	asn = find_asn(tenant, wanted.asn);
	if (!asn && wanted.asn != REVERE_ASN_ID_ANY)
		return revere_refuse(msg, REVERE_NO_SUCH_ASN);
	if (wanted.monitor)
		return revere_refuse(msg, REVERE_TRAP_DENIED);
	if (!within_ceilings(tenant, wanted.prio, wanted.credits))
		return revere_refuse(msg, REVERE_TRAP_OVER_CEILING);

	/* No ASN has that alias: it only asks what a new one would get. */
	if (!asn) {
		*msg = revere_id_command(REVERE_PF_ASN_TUNE, tenant->pf_monitors);
		return 0;
	}

	*msg = revere_tune_command(asn->id, wanted.prio, wanted.credits, monitor_of(tenant));
	return revere_execute(fn, msg) ?: revere_refuse(msg, msg->header.status);
}

static int destroy_asn(struct revere_function *fn, struct revere_tenant *tenant,
		       union revere_msg *msg)
{
	struct asn_grant *asn = find_asn(tenant, msg->asn_id.asn);

	return asn ? drop_asn(fn, tenant, asn, msg) : revere_refuse(msg, REVERE_NO_SUCH_ASN);
}

/* To a tenant, the device is as large as its quota. */
static int probe(struct revere_function *fn, struct revere_tenant *tenant, union revere_msg *msg)
{
	*msg = revere_command(REVERE_PF_PROBE);
	msg->pf_probe_resp.max_ami_sw = min(tenant->quota[REVERE_QUOTA_SW_AMIS], tenant->ami_count);
	msg->pf_probe_resp.max_asn = min(tenant->quota[REVERE_QUOTA_ASNS], fn->broker->max_asn);
	msg->pf_probe_resp.num_aha = fn->info.accelerators;
	return 0;
}

static int probe_aha(struct revere_function *fn, union revere_msg *msg)
{
	const struct revere_accelerator *accelerator = revere_find_accelerator(fn, msg->id.id);

	if (!accelerator)
		return revere_refuse(msg, REVERE_BAD_AHA);
	*msg = revere_command(REVERE_PF_PROBE_AHA);
	msg->probe_aha_resp.iidr = accelerator->iidr;
	return 0;
}

/**
 * revere_grants_execute() - check a tenant's command, and carry it out
 * @fn: the PF, locked
 * @tenant: who sent it
 * @msg: the command, replaced by the response
 *
 * Return: 0 if there is a response, whatever its status, or a negative errno value.
 */
int revere_grants_execute(struct revere_function *fn, struct revere_tenant *tenant,
			  union revere_msg *msg)
{
	switch (msg->header.opcode) {
	case REVERE_PF_PROBE:
		return probe(fn, tenant, msg);
	case REVERE_PF_PROBE_AHA:
		return probe_aha(fn, msg);
	case REVERE_PF_AMI_SW_MAP:
	case REVERE_PF_AMI_HW_MAP:
		return map_ami(fn, tenant, msg);
	case REVERE_PF_AMI_SW_UNMAP:
	case REVERE_PF_AMI_HW_UNMAP:
		return unmap_ami(fn, tenant, msg);
	case REVERE_PF_ASN_CREATE:
		return create_asn(fn, tenant, msg);
	case REVERE_PF_ASN_DESTROY:
		return destroy_asn(fn, tenant, msg);
	case REVERE_PF_ASN_TUNE:
		return tune_asn(fn, tenant, msg);
	default:
		return revere_refuse(msg, REVERE_TRAP_DENIED);
	}
}

/* Ends all of a tenant's grants. A PF that has been stopped is sent no commands. */
void revere_grants_take_back(struct revere_function *fn, struct revere_tenant *tenant)
{
	struct asn_grant *asn, *next_asn;
	struct ami_grant *ami, *next_ami;
	union revere_msg response;

	list_for_each_entry_safe(asn, next_asn, &tenant->asns, entry)
		drop_asn(fn, tenant, asn, &response);
	list_for_each_entry_safe(ami, next_ami, &tenant->amis, entry)
		drop_ami(fn, ami);
}
