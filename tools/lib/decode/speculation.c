// SPDX-License-Identifier: GPL-2.0
#include "speculation.h"

/* Room for the addresses, contexts and timestamps between P0 elements. */
#define PACKETS_PER_ELEMENT	8
#define MIN_RING_SIZE		256

void speculation_init(struct speculation *speculation, const struct unit_config *config)
{
	*speculation = (struct speculation){ .size = MIN_RING_SIZE };
	if (!config->max_speculation)
		return;
	while (speculation->size < PACKETS_PER_ELEMENT * config->max_speculation)
		speculation->size *= 2;
	speculation->ring = xmalloc(speculation->size * sizeof(*speculation->ring));
}

void speculation_free(struct speculation *speculation)
{
	free(speculation->ring);
}

void speculation_clear(struct speculation *speculation)
{
	speculation->head = speculation->tail;
	speculation->depth = 0;
}

static struct packet *entry(const struct speculation *speculation, u32 position)
{
	return &speculation->ring[position & (speculation->size - 1)];
}

static bool is_p0(const struct flow *flow, const struct packet *packet)
{
	switch (packet->type) {
	case PACKET_ATOMS:
	case PACKET_EXCEPTION:
	case PACKET_Q:
	case PACKET_SOURCE:
		return true;
	case PACKET_TRANSACTION_START:
		return flow->config->transaction_is_p0;
	default:
		return false;
	}
}

/* These calls return false if the trace is impossible. */

static bool commit(struct speculation *speculation, struct flow *flow, u32 count)
{
	for (; speculation->head != speculation->tail; speculation->head++) {
		const struct packet *packet = entry(speculation, speculation->head);

		if (is_p0(flow, packet)) {
			if (!count)
				break;
			count--;
			speculation->depth--;
		}
		flow_execute(flow, packet);
	}
	return !count;
}

static bool cancel(struct speculation *speculation, const struct flow *flow, u32 count)
{
	if (count > speculation->depth)
		return false;
	speculation->depth -= count;
	while (count)
		count -= is_p0(flow, entry(speculation, --speculation->tail));
	return true;
}

/* The newest atom went the other way, so any address after it is wrong too. */
static bool mispredict(struct speculation *speculation)
{
	for (u32 position = speculation->tail; position != speculation->head;) {
		struct packet *packet = entry(speculation, --position);

		if (packet->type == PACKET_ATOMS) {
			packet->atoms.bits ^= 1;
			return true;
		}
		if (packet->type == PACKET_TARGET)
			packet->has_address = false;
	}
	return false;
}

static bool push(struct speculation *speculation, struct flow *flow, const struct packet *packet)
{
	if (speculation->tail - speculation->head == speculation->size)
		return false;
	*entry(speculation, speculation->tail++) = *packet;
	speculation->depth += is_p0(flow, packet);
	/* Going past the greatest depth commits the oldest element. */
	return commit(speculation, flow, speculation->depth > flow->config->max_speculation);
}

/* Stand in for elements from before the sync point, which later packets resolve. */
bool speculation_add_unseen(struct speculation *speculation, struct flow *flow, u32 count)
{
	if (count > flow->config->max_speculation)
		return false;
	while (count--)
		push(speculation, flow, &(struct packet){ .type = PACKET_ATOMS });
	return true;
}

bool speculation_add(struct speculation *speculation, struct flow *flow,
		     const struct packet *packet)
{
	if (!flow->config->max_speculation) {
		if (packet->cancel || packet->mispredict)
			return false;
		flow_execute(flow, packet);
		return true;
	}
	if (packet->type != PACKET_ATOMS)
		return push(speculation, flow, packet);

	for (u32 i = 0; i < packet->atoms.count; i++) {
		const struct packet atom = {
			.type = PACKET_ATOMS,
			.atoms = { packet->atoms.bits >> i & 1, 1 },
		};

		if (!push(speculation, flow, &atom))
			return false;
	}
	return cancel(speculation, flow, packet->cancel) &&
	       (!packet->mispredict || mispredict(speculation)) &&
	       commit(speculation, flow, packet->commit);
}
