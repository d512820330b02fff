// SPDX-License-Identifier: GPL-2.0
/*
 * The accelerators behind the device. An agent does its work as a message
 * arrives, and then holds the reply back for as long as that work would take.
 * Each AMI-HW has its own engine and buffer, so none can hold up another.
 */

#include "revere_state.h"

#define DMA_BYTES_PER_NS	16

struct agent {
	u8 product;
	u16 first_ami;
	u16 amis;
	u32 ns_per_message;
};

#define AFTER_INVERTER(others)	(RVM_INVERTER_AMIS + (others) * RVM_OTHER_AGENT_AMIS)

static const struct agent agents[REVERE_MODEL_AHAS] = {
	[REVERE_AHA_INVERTER] = { REVERE_PRODUCT_INVERTER, 0, RVM_INVERTER_AMIS, 8 },
	[REVERE_AHA_ECHO] = { REVERE_PRODUCT_ECHO, AFTER_INVERTER(0), RVM_OTHER_AGENT_AMIS, 8 },
	[REVERE_AHA_DELAY] = { REVERE_PRODUCT_DELAY, AFTER_INVERTER(1), RVM_OTHER_AGENT_AMIS,
			       REVERE_DELAY_AGENT_NS },
	[REVERE_AHA_DMA] = { REVERE_PRODUCT_DMA, AFTER_INVERTER(2), RVM_OTHER_AGENT_AMIS, 200 },
};

u64 rvm_agent_iidr(u32 aha)
{
	return FIELD_PREP(REVERE_AHA_IIDR_AMIS, agents[aha].amis) |
	       FIELD_PREP(REVERE_IIDR_IMPLEMENTER, REVERE_IMPLEMENTER_ARMSCOPE) |
	       FIELD_PREP(REVERE_IIDR_PRODUCT, agents[aha].product);
}

/* An AHA that does not exist has none. */
struct rvm_hw *rvm_agent_amis(struct revere_model *model, u32 aha, u32 *count)
{
	if (aha >= REVERE_MODEL_AHAS) {
		*count = 0;
		return NULL;
	}
	*count = agents[aha].amis;
	return &model->hws[agents[aha].first_ami];
}

void rvm_hw_discard(struct rvm_hw *hw)
{
	hw->first = 0;
	hw->held = 0;
	hw->busy_until = 0;
}

void rvm_agents_init(struct revere_model *model)
{
	for (u32 aha = 0; aha < REVERE_MODEL_AHAS; aha++) {
		for (u32 id = 0; id < agents[aha].amis; id++) {
			u32 index = agents[aha].first_ami + id;
			struct rvm_hw *hw = &model->hws[index];

			hw->ami.type = REVERE_AMI_HW;
			hw->ami.phy = (struct revere_phy_ami){ .ami = id, .aha = aha };
			hw->sockets[REVERE_RX].ami = &hw->ami;
			hw->sockets[REVERE_RX].direction = REVERE_RX;
			hw->sockets[REVERE_TX].ami = &hw->ami;
			hw->sockets[REVERE_TX].direction = REVERE_TX;
			hw->buffer = &model->buffers[index];
			hw->log2_credit = REVERE_MIN_LOG2_CRED_SIZE;
		}
	}
}

static bool only_sends(const struct rvm_hw *hw)
{
	return hw->ami.enabled && hw->sockets[REVERE_TX].asn && !hw->sockets[REVERE_RX].asn;
}

static struct rvm_hw *find_output(struct revere_model *model, struct rvm_hw *input)
{
	struct rvm_hw *hws;
	u32 count;

	if (input->sockets[REVERE_TX].asn)
		return input;

	hws = rvm_agent_amis(model, input->ami.phy.aha, &count);
	for (u32 i = 0; i < count; i++)
		if (hws[i].ami.owner == input->ami.owner && only_sends(&hws[i]) && !hws[i].input)
			return &hws[i];
	return NULL;
}

/* Decides where the replies of each AMI-HW go. */
void rvm_agents_pair(struct revere_model *model)
{
	for (u32 i = 0; i < RVM_HW_AMIS; i++) {
		model->hws[i].input = NULL;
		model->hws[i].output = NULL;
	}
	for (u32 i = 0; i < RVM_HW_AMIS; i++) {
		struct rvm_hw *hw = &model->hws[i];

		if (!hw->ami.enabled || !hw->sockets[REVERE_RX].asn)
			continue;
		hw->output = find_output(model, hw);
		if (hw->output)
			hw->output->input = hw;
	}
}

/* These need an AMI-HW that has a TX ASN. */

static u32 reply_bytes(const struct rvm_hw *hw)
{
	return hw->sockets[REVERE_TX].asn->bytes;
}

static u32 capacity(const struct rvm_hw *hw)
{
	u32 stride = rvm_max(reply_bytes(hw), REVERE_MSG_BYTES(hw->log2_credit));

	return REVERE_HW_BUFFER_BYTES / stride;
}

static void *reply_at(const struct rvm_hw *hw, u32 slot)
{
	return &hw->buffer->data[slot * reply_bytes(hw) / sizeof(u64)];
}

void rvm_hw_fetch(const struct rvm_hw *hw, void *data)
{
	memcpy(data, reply_at(hw, hw->first), reply_bytes(hw));
}

void rvm_hw_advance(struct rvm_hw *hw)
{
	hw->first = (hw->first + 1) % capacity(hw);
	hw->held--;
}

/* Returns NULL if it holds no reply. */
const struct rvm_envelope *rvm_hw_first(const struct rvm_hw *hw)
{
	return hw->held ? &hw->buffer->envelopes[hw->first] : NULL;
}

bool rvm_hw_has_credit(const struct rvm_hw *hw)
{
	return hw->output && hw->output->held < capacity(hw->output);
}

static void invert(u64 *data, u32 bytes)
{
	for (u32 i = 0; i * sizeof(u64) < bytes; i++)
		data[i] = ~data[i];
}

static enum revere_dma_status copy(struct revere_model *model, const struct rvm_ami *ami,
				   const struct revere_dma_request *request, u32 *copied)
{
	if (request->length > REVERE_DMA_MAX_LENGTH)
		return REVERE_DMA_TOO_LONG;

	while (*copied < request->length) {
		u32 bytes = rvm_min(request->length - *copied, sizeof(model->bounce));

		if (!rvm_dma_read(model, ami, request->source + *copied, model->bounce, bytes))
			return REVERE_DMA_SOURCE_FAULT;
		if (request->flags & REVERE_DMA_INVERT)
			invert(model->bounce, bytes);
		if (!rvm_dma_write(model, ami, request->destination + *copied, model->bounce,
				   bytes))
			return REVERE_DMA_DESTINATION_FAULT;
		*copied += bytes;
	}
	return REVERE_DMA_DONE;
}

/* Turns the message in hand into its reply. Returns the bytes that it copied by DMA. */
static u32 work(struct revere_model *model, const struct rvm_ami *ami, u32 bytes)
{
	struct revere_dma_request request;
	u32 copied = 0;

	if (ami->phy.aha == REVERE_AHA_INVERTER) {
		invert(model->message.body, bytes);
	} else if (ami->phy.aha == REVERE_AHA_DMA) {
		memcpy(&request, model->message.body, sizeof(request));
		request.status = copy(model, ami, &request, &copied);
		memcpy(model->message.body, &request, sizeof(request));
	}
	return copied;
}

/* Gives the message in hand to an AMI-HW that has credit. Returns as work() does. */
u32 rvm_hw_deliver(struct revere_model *model, struct rvm_hw *hw,
		   const struct rvm_envelope *envelope, u32 bytes)
{
	struct rvm_hw *output = hw->output;
	u32 slot = (output->first + output->held++) % capacity(output);
	u32 kept = rvm_min(bytes, reply_bytes(output));
	u32 copied = work(model, &hw->ami, bytes);
	u8 *reply = reply_at(output, slot);

	memcpy(reply, model->message.body, kept);
	memset(reply + kept, 0, reply_bytes(output) - kept);

	output->busy_until = rvm_max(output->busy_until, model->link_free_at) +
			     agents[hw->ami.phy.aha].ns_per_message + copied / DMA_BYTES_PER_NS;
	output->buffer->envelopes[slot] = (struct rvm_envelope){
		.entered_at = model->now,
		.ready_at = output->busy_until,
		.origin_sequence = envelope->origin_sequence,
		.origin_asn = envelope->origin_asn,
	};
	return copied;
}
