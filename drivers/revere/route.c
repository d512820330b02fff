// SPDX-License-Identifier: GPL-2.0
/*
 * What a session has of the device: one AMI-SW, and an AMI-HW in each
 * accelerator of its chain. An ASN leads from each of these stops to the next,
 * and from the last to the AMI-SW of the session's peer, or back to its own.
 */

#include <linux/log2.h>

#include "broker.h"
#include "command.h"
#include "hop.h"
#include "route.h"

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

int revere_route_map(struct revere_session *session)
{
	int ret = map_sw_ami(session);

	for (u32 i = 0; !ret && i < session->args.chain_length; i++)
		ret = map_hw_ami(session, session->args.chain[i]);
	return ret;
}

static const char *stop_name(const struct revere_session *session, unsigned int stop)
{
	return stop ? session->fn->accelerators[session->args.chain[stop - 1]].name : session->comm;
}

static int tune_hop(struct revere_session *session, unsigned int hop, struct revere_qos qos)
{
	union revere_msg msg = revere_tune_command(session->args.asn[hop], qos.priority,
						   qos.credits, 0);

	return revere_request(session->fn, &msg);
}

static int create_hop(struct revere_session *session)
{
	unsigned int from = session->hops, to = (from + 1) % session->mapped_stops;
	struct revere_session *receiver = !to && session->peer ? session->peer : session;
	union revere_msg msg = revere_command(REVERE_PF_ASN_CREATE);
	struct revere_asn_create *create = &msg.asn_create;
	struct revere_path_record path = {
		.flags = (from ? REVERE_PATH_FROM_ACCELERATOR : 0) |
			 (to ? REVERE_PATH_TO_ACCELERATOR : 0) |
			 (receiver != session ? REVERE_PATH_TO_PEER : 0),
		.session = session->serial,
		.hop = from,
	};
	int ret;

	create->asn = REVERE_ASN_ID_ANY;
	create->route.control = (from ? REVERE_ASN_SRC_HW : 0) | (to ? REVERE_ASN_DST_HW : 0) |
				FIELD_PREP(REVERE_ASN_PRIO, session->args.qos.priority);
	create->route.src = session->stops[from].phy;
	create->route.dst = receiver->stops[to].phy;
	create->format = FIELD_PREP(REVERE_ASN_LOG2_MSG_LENGTH,
				    ilog2(session->args.message_size / sizeof(u64)));
	ret = revere_request(session->fn, &msg);
	if (ret)
		return ret;

	path.header.asn = msg.asn_id.asn & REVERE_ASN_ID;
	session->args.asn[session->hops++] = path.header.asn;
	strscpy(path.source, stop_name(session, from));
	strscpy(path.destination, stop_name(receiver, to));
	ret = revere_hop_add(session->fn, &path, session->pid);
	return ret || !session->args.qos.credits ? ret : tune_hop(session, from, session->args.qos);
}

/* One end of each ASN must still be disabled, so that no message escapes its monitor. */
int revere_route_link(struct revere_session *session)
{
	int ret = 0;

	while (!ret && session->hops < session->mapped_stops)
		ret = create_hop(session);
	return ret;
}

int revere_route_tune(struct revere_session *session, struct revere_qos qos)
{
	/* A listener has no ASN yet, and its caller must not be the one to be refused. */
	int ret = session->hops ? 0 : revere_check_ceilings(session->fn, qos);

	for (unsigned int hop = 0; !ret && hop < session->hops; hop++)
		ret = tune_hop(session, hop, qos);
	if (!ret)
		session->args.qos = qos;
	return ret;
}

static int configure_ring(struct revere_session *session, enum revere_region region)
{
	union revere_msg msg = revere_command(REVERE_F_AMS_RING_CONFIGURE);
	struct revere_ring_configure *ring = &msg.ring_configure;
	const struct revere_session_args *args = &session->args;
	bool sending = region == REVERE_REGION_TX;
	u32 threshold = (sending ? args->tx_threshold : args->rx_threshold) ?: 1;

	ring->ami = session->ami;
	ring->socket = REVERE_SESSION_AMS | (sending ? REVERE_SOCKET_TX : 0);
	ring->control = FIELD_PREP(REVERE_RING_LOG2_SIZE, ilog2(args->slots)) |
			FIELD_PREP(REVERE_RING_THRESHOLD, ilog2(threshold));
	if (!sending && args->flags & REVERE_SESSION_OVERWRITE)
		ring->control |= REVERE_RING_OVERWRITE;
	ring->base = session->mapping.dma[region].address;
	return revere_call(session->fn, &msg);
}

static int call_accelerators(struct revere_session *session, u16 opcode)
{
	int ret = 0;

	for (unsigned int i = 1; !ret && i < session->mapped_stops; i++)
		ret = revere_call_id(session->fn, opcode, session->stops[i].ami);
	return ret;
}

/* Only while linked: an AMI-HW without its TX ASN would reply through another's. */
int revere_route_enable_accelerators(struct revere_session *session)
{
	return session->hops ? call_accelerators(session, REVERE_F_AMI_HW_ENABLE) : 0;
}

int revere_route_enable(struct revere_session *session, u32 vector)
{
	union revere_msg msg = revere_command(REVERE_F_AMI_SW_CONFIGURE);

	msg.sw_configure.ami = session->ami;
	msg.sw_configure.settings.tx_irq = REVERE_IRQ_ENABLE | vector;
	msg.sw_configure.settings.rx_irq = REVERE_IRQ_ENABLE | vector;
	msg.sw_configure.table = session->mapping.dma[REVERE_REGION_SHADOW].address;
	return revere_call(session->fn, &msg) ?: configure_ring(session, REVERE_REGION_TX) ?:
	       configure_ring(session, REVERE_REGION_RX) ?:
	       revere_route_enable_accelerators(session) ?:
	       revere_call_id(session->fn, REVERE_F_AMI_SW_ENABLE, session->ami);
}

/* If the device will not let go of a thing, a reset makes it. */
static void insist(struct revere_session *session, int ret)
{
	if (ret)
		revere_fail(session->fn, -EIO, "a session could not be dismantled");
}

/* Destroys the session's ASNs, and leaves its rings as they are. */
void revere_route_unlink(struct revere_session *session)
{
	insist(session, call_accelerators(session, REVERE_F_AMI_HW_DISABLE));
	for (unsigned int i = 0; i < session->hops; i++) {
		union revere_msg msg = revere_command(REVERE_PF_ASN_DESTROY);

		msg.asn_id.asn = session->args.asn[i];
		insist(session, revere_request(session->fn, &msg));
		revere_hop_remove(session->fn, session->args.asn[i]);
	}
	session->hops = 0;
}

/* No peer's ASN may lead here any more. On return, the function uses none of its memory. */
void revere_route_dismantle(struct revere_session *session)
{
	struct revere_function *fn = session->fn;

	if (session->mapped_stops)
		insist(session, revere_call_id(fn, REVERE_F_AMI_SW_DISABLE, session->ami));
	revere_route_unlink(session);

	for (unsigned int i = 0; i < session->mapped_stops; i++) {
		union revere_msg msg = revere_command(i ? REVERE_PF_AMI_HW_UNMAP :
							  REVERE_PF_AMI_SW_UNMAP);

		msg.phy_hw.phy = session->stops[i].phy;
		insist(session, revere_request(fn, &msg));
		if (i)
			ida_free(&fn->hw_amis, session->stops[i].ami);
	}
}
