// SPDX-License-Identifier: GPL-2.0
/* The commands that configure and save the ring of an AMS. */

#include "revere_command.h"

#define NO_SUCH_AMS	"no such AMS"

struct rvm_socket *rvm_find_socket(struct rvm_ami *ami, enum revere_direction direction, u32 ams)
{
	if (ami->type == REVERE_AMI_HW)
		return ams ? NULL : &rvm_to_hw(ami)->sockets[direction];
	return ams < REVERE_MODEL_AMS ? &rvm_to_sw(ami)->rings[direction][ams].socket : NULL;
}

static struct rvm_ring *find_ring(struct rvm_ami *ami, u32 field)
{
	struct rvm_socket *socket = rvm_find_socket(ami, FIELD_GET(REVERE_SOCKET_TX, field),
						    FIELD_GET(REVERE_SOCKET_AMS, field));

	return socket ? rvm_to_ring(socket) : NULL;
}

static struct rvm_ring *find_phy_ring(struct revere_model *model, u16 id, u32 field)
{
	struct revere_phy_ami phy = { .ami = id };
	struct rvm_ami *ami = rvm_find_phy_ami(model, REVERE_AMI_SW, phy);

	return ami ? find_ring(ami, field) : NULL;
}

static int configure(const struct rvm_call *call, struct rvm_ring *ring)
{
	const struct revere_ring_configure *request = &call->request->ring_configure;
	u8 log2_size = FIELD_GET(REVERE_RING_LOG2_SIZE, request->control);

	if (log2_size > REVERE_MODEL_MAX_LOG2_SIZE)
		return REVERE_RING_CONFIGURE_BAD_SIZE;

	ring->base = request->base;
	ring->log2_size = log2_size;
	ring->threshold = FIELD_GET(REVERE_RING_THRESHOLD, request->control);
	ring->overwrite = ring->socket.direction == REVERE_RX &&
			  (request->control & REVERE_RING_OVERWRITE);
	rvm_ring_restart(call->model, ring);
	return REVERE_OK;
}

int rvm_pf_ams_ring_configure(const struct rvm_call *call)
{
	const struct revere_ring_configure *request = &call->request->ring_configure;
	struct rvm_ring *ring = find_phy_ring(call->model, request->ami, request->socket);

	if (!ring)
		return rvm_refuse(call, NO_SUCH_AMS);
	return ring->socket.ami->owner ? REVERE_STILL_MAPPED : configure(call, ring);
}

int rvm_f_ams_ring_configure(const struct rvm_call *call)
{
	const struct revere_ring_configure *request = &call->request->ring_configure;
	struct rvm_ami *ami = rvm_local_ami(call->caller, REVERE_AMI_SW, request->ami);
	struct rvm_ring *ring;

	if (!ami)
		return REVERE_BAD_AMI;
	ring = find_ring(ami, request->socket);
	if (!ring)
		return rvm_refuse(call, NO_SUCH_AMS);
	return ami->enabled ? REVERE_RING_CONFIGURE_STILL_ENABLED : configure(call, ring);
}

int rvm_pf_ams_ring_save(const struct rvm_call *call)
{
	const struct revere_pf_ring_save *request = &call->request->pf_ring_save;
	struct revere_ring_save_resp *response = &call->response->ring_save_resp;
	struct rvm_ring *ring = find_phy_ring(call->model, request->phy_ami, request->socket);

	if (!ring)
		return rvm_refuse(call, NO_SUCH_AMS);
	if (ring->socket.ami->owner && rvm_is_enabled(call->model, ring->socket.ami->owner))
		return REVERE_RING_SAVE_OWNER_ENABLED;

	response->control = (ring->overwrite ? REVERE_RING_OVERWRITE : 0) |
			    FIELD_PREP(REVERE_RING_LOG2_SIZE, ring->log2_size) |
			    FIELD_PREP(REVERE_RING_THRESHOLD, ring->threshold);
	response->base = ring->base;
	return REVERE_OK;
}

int rvm_f_ams_ring_save(const struct rvm_call *call)
{
	const struct revere_f_ring_save *request = &call->request->f_ring_save;
	struct revere_ring_save_resp *response = &call->response->ring_save_resp;
	struct rvm_ami *ami = rvm_local_ami(call->caller, REVERE_AMI_SW, request->ami);
	struct rvm_ring *ring;

	if (!ami)
		return REVERE_BAD_AMI;
	ring = find_ring(ami, request->socket);
	if (!ring)
		return REVERE_BAD_AMS;

	response->control = (ring->overwrite ? REVERE_F_RING_SAVE_OVERWRITE : 0) |
			    FIELD_PREP(REVERE_F_RING_SAVE_LOG2_SIZE, ring->log2_size) |
			    FIELD_PREP(REVERE_F_RING_SAVE_THRESHOLD, ring->threshold);
	response->base = ring->base;
	return REVERE_OK;
}
