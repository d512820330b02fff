// SPDX-License-Identifier: GPL-2.0
/* The commands that map, configure, save, reset, enable and disable AMIs. */

#include "revere_command.h"

#define NO_SUCH_PHY	"no such physical AMI"
#define BAD_PASID	"unsupported PASID"

struct rvm_ami *rvm_find_phy_ami(struct revere_model *model, enum revere_ami_type type,
				 struct revere_phy_ami phy)
{
	struct rvm_hw *hws;
	u32 count;

	if (type == REVERE_AMI_SW)
		return phy.ami < REVERE_MODEL_SW_AMIS ? &model->sws[phy.ami].ami : NULL;
	hws = rvm_agent_amis(model, phy.aha, &count);
	return phy.ami < count ? &hws[phy.ami].ami : NULL;
}

/* An AMI's id is at the same place in all the requests that these three read. */
static struct rvm_ami *named_phy_sw(const struct rvm_call *call)
{
	struct revere_phy_ami phy = { .ami = call->request->id.id };

	return rvm_find_phy_ami(call->model, REVERE_AMI_SW, phy);
}

static struct rvm_ami *named_phy_hw(const struct rvm_call *call)
{
	return rvm_find_phy_ami(call->model, REVERE_AMI_HW, call->request->phy_hw.phy);
}

static struct rvm_ami *named_local(const struct rvm_call *call, enum revere_ami_type type)
{
	return rvm_local_ami(call->caller, type, call->request->id.id);
}

void rvm_ami_reset(struct revere_model *model, struct rvm_ami *ami)
{
	ami->enabled = false;
	ami->pasid = 0;
	if (ami->type == REVERE_AMI_SW)
		rvm_sw_reset(model, rvm_to_sw(ami));
	else
		rvm_hw_discard(rvm_to_hw(ami));
}

/* Clears what the PF chose too, so that the next owner inherits nothing. */
static void wipe(struct revere_model *model, struct rvm_ami *ami)
{
	rvm_ami_reset(model, ami);
	if (ami->type == REVERE_AMI_HW)
		rvm_to_hw(ami)->log2_credit = REVERE_MIN_LOG2_CRED_SIZE;
}

static void start_sw(struct revere_model *model, struct rvm_sw *sw)
{
	for (u32 direction = REVERE_RX; direction <= REVERE_TX; direction++)
		if ((sw->irq[direction] & REVERE_IRQ_ENABLE) &&
		    FIELD_GET(REVERE_IRQ_VECTOR, sw->irq[direction]) >= rvm_vectors(sw->ami.owner))
			rvm_raise_invalid_vector(model, &sw->ami, direction);
	rvm_sw_start(model, sw);
}

static struct rvm_ami *find_unmapped(struct revere_model *model, enum revere_ami_type type,
				     u16 aha)
{
	struct revere_phy_ami phy = { .aha = aha };
	struct rvm_ami *ami;

	while ((ami = rvm_find_phy_ami(model, type, phy)) && ami->owner)
		phy.ami++;
	return ami;
}

static int map(const struct rvm_call *call, enum revere_ami_type type, struct revere_phy_ami phy,
	       u16 flags, u16 function, u16 id)
{
	struct rvm_function *owner = rvm_find_function(call->model, function);
	struct rvm_ami *ami;

	if (!owner)
		return REVERE_BAD_FUNCTION;
	if (id >= rvm_local_ids(owner))
		return rvm_refuse(call, "local id out of range");

	if (flags & REVERE_MAP_ANY_PHY) {
		ami = find_unmapped(call->model, type, phy.aha);
	} else {
		ami = rvm_find_phy_ami(call->model, type, phy);
		if (!ami)
			return rvm_refuse(call, NO_SUCH_PHY);
	}
	if (!ami || ami->owner)
		return REVERE_MAP_PHY_TAKEN;
	if (owner->amis[type][id])
		return REVERE_MAP_LOCAL_TAKEN;

	owner->amis[type][id] = ami;
	ami->owner = owner;
	ami->id = id;
	if (type == REVERE_AMI_SW) {
		rvm_sw_publish(call->model, rvm_to_sw(ami));
		if (ami->enabled)
			start_sw(call->model, rvm_to_sw(ami));
	}
	call->response->id.id = ami->phy.ami;
	return REVERE_OK;
}

int rvm_pf_ami_sw_map(const struct rvm_call *call)
{
	const struct revere_sw_map *request = &call->request->sw_map;
	struct revere_phy_ami phy = { .ami = request->phy_ami };

	return map(call, REVERE_AMI_SW, phy, request->flags, request->function, request->ami);
}

int rvm_pf_ami_hw_map(const struct rvm_call *call)
{
	const struct revere_hw_map *request = &call->request->hw_map;
	struct revere_phy_ami phy = { .ami = request->phy_ami, .aha = request->aha };

	if (request->aha >= REVERE_MODEL_AHAS)
		return rvm_refuse(call, "no such AHA");
	return map(call, REVERE_AMI_HW, phy, request->flags, request->function, request->ami);
}

static bool has_asn(struct rvm_ami *ami)
{
	struct rvm_socket *socket;

	for (u32 direction = REVERE_RX; direction <= REVERE_TX; direction++)
		for (u32 ams = 0; (socket = rvm_find_socket(ami, direction, ams)); ams++)
			if (socket->asn)
				return true;
	return false;
}

static int unmap(const struct rvm_call *call, struct rvm_ami *ami)
{
	if (!ami)
		return rvm_refuse(call, NO_SUCH_PHY);
	if (!ami->owner)
		return REVERE_OK;
	if (has_asn(ami))
		return rvm_refuse(call, "an AMI that still has an ASN");

	wipe(call->model, ami);
	ami->owner->amis[ami->type][ami->id] = NULL;
	ami->owner = NULL;
	return REVERE_OK;
}

int rvm_pf_ami_sw_unmap(const struct rvm_call *call)
{
	return unmap(call, named_phy_sw(call));
}

int rvm_pf_ami_hw_unmap(const struct rvm_call *call)
{
	return unmap(call, named_phy_hw(call));
}

static bool is_valid_pasid(const struct rvm_call *call, u32 pasid)
{
	u8 width = call->model->host->pasid_width;

	return !(pasid & REVERE_PASID_ENABLED) ||
	       (width && !(FIELD_GET(REVERE_PASID, pasid) >> width));
}

static int configure_sw(const struct rvm_call *call, struct rvm_sw *sw)
{
	const struct revere_sw_configure *request = &call->request->sw_configure;

	if (!is_valid_pasid(call, request->settings.pasid))
		return rvm_refuse(call, BAD_PASID);

	sw->ami.pasid = request->settings.pasid;
	sw->ami.enabled = request->table & REVERE_SW_ENABLE;
	sw->irq[REVERE_TX] = request->settings.tx_irq;
	sw->irq[REVERE_RX] = request->settings.rx_irq;
	sw->table = request->table & REVERE_ADDRESS_4K;
	return REVERE_OK;
}

int rvm_pf_ami_sw_configure(const struct rvm_call *call)
{
	struct rvm_ami *ami = named_phy_sw(call);

	if (!ami)
		return rvm_refuse(call, NO_SUCH_PHY);
	return ami->owner ? REVERE_STILL_MAPPED : configure_sw(call, rvm_to_sw(ami));
}

int rvm_f_ami_sw_configure(const struct rvm_call *call)
{
	struct rvm_ami *ami = named_local(call, REVERE_AMI_SW);

	if (!ami)
		return REVERE_BAD_AMI;
	if (ami->enabled)
		return REVERE_AMI_CONFIGURE_STILL_ENABLED;
	return configure_sw(call, rvm_to_sw(ami));
}

int rvm_pf_ami_hw_configure(const struct rvm_call *call)
{
	u32 settings = call->request->pf_hw_configure.settings;
	u8 log2_credit = FIELD_GET(REVERE_HW_LOG2_CRED_SIZE, settings);
	struct rvm_ami *ami = named_phy_hw(call);

	if (!ami)
		return rvm_refuse(call, NO_SUCH_PHY);
	if (log2_credit < REVERE_MIN_LOG2_CRED_SIZE || log2_credit > REVERE_MAX_LOG2_CRED_SIZE)
		return REVERE_HW_CONFIGURE_BAD_CREDIT;
	if (ami->owner)
		return REVERE_HW_CONFIGURE_STILL_MAPPED;
	if (!is_valid_pasid(call, settings))
		return rvm_refuse(call, BAD_PASID);

	ami->pasid = settings & (REVERE_PASID | REVERE_PASID_ENABLED);
	ami->enabled = settings & REVERE_HW_ENABLE;
	rvm_to_hw(ami)->log2_credit = log2_credit;
	return REVERE_OK;
}

int rvm_f_ami_hw_configure(const struct rvm_call *call)
{
	struct rvm_ami *ami = named_local(call, REVERE_AMI_HW);
	u32 pasid = call->request->f_hw_configure.settings;

	if (!ami)
		return REVERE_BAD_AMI;
	if (ami->enabled)
		return REVERE_AMI_CONFIGURE_STILL_ENABLED;
	if (!is_valid_pasid(call, pasid))
		return rvm_refuse(call, BAD_PASID);

	ami->pasid = pasid;
	return REVERE_OK;
}

/* The PF_ response starts like the F_ one. */
static void save_sw(const struct rvm_call *call, const struct rvm_sw *sw)
{
	struct revere_f_sw_save_resp *response = &call->response->f_sw_save_resp;

	response->settings.pasid = sw->ami.pasid;
	response->settings.tx_irq = sw->irq[REVERE_TX];
	response->settings.rx_irq = sw->irq[REVERE_RX];
	response->table = sw->table;
}

static int check_pf_save(const struct rvm_call *call, const struct rvm_ami *ami)
{
	if (!ami)
		return REVERE_BAD_AMI;
	if (ami->owner && rvm_is_enabled(call->model, ami->owner))
		return REVERE_AMI_SAVE_OWNER_ENABLED;
	return REVERE_OK;
}

int rvm_pf_ami_sw_save(const struct rvm_call *call)
{
	struct revere_pf_sw_save_resp *response = &call->response->pf_sw_save_resp;
	struct rvm_ami *ami = named_phy_sw(call);
	int status = check_pf_save(call, ami);

	if (status)
		return status;

	save_sw(call, rvm_to_sw(ami));
	if (ami->enabled)
		response->table |= REVERE_SW_ENABLE;
	if (ami->owner) {
		response->table |= REVERE_SW_MAPPED;
		response->ami = ami->id;
		response->function = ami->owner->number;
	}
	return REVERE_OK;
}

int rvm_f_ami_sw_save(const struct rvm_call *call)
{
	struct rvm_ami *ami = named_local(call, REVERE_AMI_SW);

	if (!ami)
		return REVERE_BAD_AMI;
	save_sw(call, rvm_to_sw(ami));
	return REVERE_OK;
}

int rvm_pf_ami_hw_save(const struct rvm_call *call)
{
	struct rvm_ami *ami = named_phy_hw(call);
	int status = check_pf_save(call, ami);

	if (status)
		return status;

	call->response->hw_save_resp.settings =
		ami->pasid | FIELD_PREP(REVERE_HW_LOG2_CRED_SIZE, rvm_to_hw(ami)->log2_credit) |
		(ami->enabled ? REVERE_HW_ENABLE : 0);
	return REVERE_OK;
}

int rvm_f_ami_hw_save(const struct rvm_call *call)
{
	struct rvm_ami *ami = named_local(call, REVERE_AMI_HW);

	if (!ami)
		return REVERE_BAD_AMI;
	call->response->hw_save_resp.settings = ami->pasid;
	return REVERE_OK;
}

static int reset_unmapped(const struct rvm_call *call, struct rvm_ami *ami)
{
	if (!ami)
		return rvm_refuse(call, NO_SUCH_PHY);
	if (ami->owner)
		return REVERE_STILL_MAPPED;

	wipe(call->model, ami);
	return REVERE_OK;
}

int rvm_pf_ami_sw_reset(const struct rvm_call *call)
{
	return reset_unmapped(call, named_phy_sw(call));
}

int rvm_pf_ami_hw_reset(const struct rvm_call *call)
{
	return reset_unmapped(call, named_phy_hw(call));
}

static int reset_local(const struct rvm_call *call, enum revere_ami_type type)
{
	struct rvm_ami *ami = named_local(call, type);

	if (!ami)
		return REVERE_BAD_AMI;
	rvm_ami_reset(call->model, ami);
	return REVERE_OK;
}

int rvm_f_ami_sw_reset(const struct rvm_call *call)
{
	return reset_local(call, REVERE_AMI_SW);
}

int rvm_f_ami_hw_reset(const struct rvm_call *call)
{
	return reset_local(call, REVERE_AMI_HW);
}

static int set_enabled(const struct rvm_call *call, enum revere_ami_type type, bool enabled)
{
	struct rvm_ami *ami = named_local(call, type);

	if (!ami)
		return REVERE_BAD_AMI;
	if (ami->enabled == enabled)
		return REVERE_OK;

	ami->enabled = enabled;
	if (enabled && type == REVERE_AMI_SW)
		start_sw(call->model, rvm_to_sw(ami));
	return REVERE_OK;
}

int rvm_f_ami_sw_enable(const struct rvm_call *call)
{
	return set_enabled(call, REVERE_AMI_SW, true);
}

int rvm_f_ami_sw_disable(const struct rvm_call *call)
{
	return set_enabled(call, REVERE_AMI_SW, false);
}

int rvm_f_ami_hw_enable(const struct rvm_call *call)
{
	return set_enabled(call, REVERE_AMI_HW, true);
}

int rvm_f_ami_hw_disable(const struct rvm_call *call)
{
	return set_enabled(call, REVERE_AMI_HW, false);
}

int rvm_f_get_ami_map(const struct rvm_call *call)
{
	struct rvm_function *fn = call->caller;
	struct revere_ami_map map = {};

	for (u32 type = REVERE_AMI_SW; type <= REVERE_AMI_HW; type++)
		for (u32 id = 0; id < rvm_local_ids(fn); id++)
			if (fn->amis[type][id])
				map.mapped[type][id / 64] |= BIT_ULL(id % 64);

	if (!rvm_dma_write(call->model, &fn->mgt.ami, call->request->get_ami_map.base, &map,
			   sizeof(map)))
		return REVERE_AMI_MAP_FAULT;
	return REVERE_OK;
}
