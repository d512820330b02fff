// SPDX-License-Identifier: GPL-2.0
/*
 * The link that all messages share. It moves one whole message at a time, and
 * is then busy for as long as that would take. The model does not run all the
 * time, so it replays the link's events in order whenever it does.
 */

#include "revere_state.h"

#define NS_PER_US		1000
#define OVERHEAD_NS		4
/* How much of its rate a function may save up while it waits for the link. */
#define BURST_NS		1000

/* The most that one run does. An event is one step, and so is a page of copying. */
#define STEPS_PER_RUN		1024
#define BYTES_PER_STEP		4096

void rvm_link_init(struct revere_model *model)
{
	rvm_arbiter_init(&model->link);
	rvm_list_init(&model->agent_waiters);
	rvm_list_init(&model->throttled);
	rvm_list_init(&model->asns_in_use);
	for (u32 i = 0; i < REVERE_MODEL_FUNCTIONS; i++) {
		rvm_arbiter_init(&model->functions[i].asns);
		rvm_list_init(&model->functions[i].trace_waiters);
	}
}

static struct rvm_sleeper *to_sleeper(struct rvm_node *node)
{
	return container_of(node, struct rvm_sleeper, node);
}

/* Keeps the list in order of waking. A new sleeper is usually the last. */
static void sleep_on(struct rvm_node *list, struct rvm_sleeper *sleeper)
{
	struct rvm_node *place = list->previous;

	while (place != list && to_sleeper(place)->until > sleeper->until)
		place = place->previous;
	rvm_list_insert_after(place, &sleeper->node);
}

static u64 first_waking(const struct rvm_node *list)
{
	return rvm_list_is_empty(list) ? REVERE_NEVER : to_sleeper(list->next)->until;
}

static struct rvm_asn *first_waiter(const struct rvm_node *list)
{
	return container_of(list->next, struct rvm_asn, sleeper.node);
}

/* A function asks for the link while one of its ASNs does, within its rate. */
static void update_function(struct revere_model *model, struct rvm_function *fn)
{
	bool throttled = fn->throttle.until > model->now;

	if (fn->asns.occupied && !throttled)
		rvm_arbiter_join(&model->link, &fn->contender);
	else
		rvm_arbiter_leave(&model->link, &fn->contender);

	if (!fn->asns.occupied || !throttled)
		rvm_unlist(&fn->throttle.node);
	else if (!rvm_is_listed(&fn->throttle.node))
		sleep_on(&model->throttled, &fn->throttle);
}

void rvm_link_apply_policy(struct revere_model *model, struct rvm_function *fn)
{
	rvm_arbiter_leave(&model->link, &fn->contender);
	fn->contender.prio = FIELD_GET(REVERE_POLICY_PRIO, fn->policy);
	fn->contender.credits = FIELD_GET(REVERE_POLICY_CREDITS, fn->policy);
	update_function(model, fn);
}

/* Charges the time since the last call to what the ASN is waiting for. */
void rvm_link_account(struct revere_model *model, struct rvm_asn *asn)
{
	u64 waited = model->now - asn->accounted_at;

	asn->accounted_at = model->now;
	if (asn->state == RVM_WAITING_FOR_CREDIT) {
		asn->stall_ns += waited;
		rvm_profile_count(model, asn, REVERE_PROF_STALLED_CYCLES, waited);
	} else if (asn->state == RVM_WAITING_FOR_LINK) {
		rvm_profile_count(model, asn, REVERE_PROF_WAIT_CYCLES, waited);
	} else if (asn->state == RVM_WAITING_FOR_TRACE) {
		rvm_profile_count(model, asn, REVERE_PROF_TRACE_STALL_CYCLES, waited);
	}
}

static void set_state(struct revere_model *model, struct rvm_asn *asn, enum rvm_asn_state state)
{
	struct rvm_function *sender = asn->src->ami->owner;

	if (state == asn->state)
		return;

	rvm_link_account(model, asn);
	asn->state = state;
	rvm_unlist(&asn->sleeper.node);
	if (state == RVM_WAITING_FOR_LINK)
		rvm_arbiter_join(&sender->asns, &asn->contender);
	else
		rvm_arbiter_leave(&sender->asns, &asn->contender);
	update_function(model, sender);

	if (state == RVM_WAITING_FOR_AGENT) {
		asn->sleeper.until = rvm_hw_first(rvm_to_hw(asn->src->ami))->ready_at;
		sleep_on(&model->agent_waiters, &asn->sleeper);
	} else if (state == RVM_WAITING_FOR_TRACE) {
		rvm_list_append(&asn->monitor->trace_waiters, &asn->sleeper.node);
	}
}

/* Takes the ASN off every queue until the next rvm_link_update(). */
void rvm_link_withdraw(struct revere_model *model, struct rvm_asn *asn)
{
	set_state(model, asn, RVM_IDLE);
}

static bool is_open(struct revere_model *model, struct rvm_socket *socket)
{
	struct rvm_ring *ring;

	if (!socket->ami->enabled || !rvm_is_running(model, socket->ami->owner))
		return false;
	if (socket->ami->type == REVERE_AMI_HW)
		return true;

	ring = rvm_to_ring(socket);
	if (!ring->base || ring->faulted)
		return false;
	/* Indices that were written while the AMI was stopped are checked here. */
	if (!ring->overwrite && rvm_ring_used(ring) > rvm_ring_slots(ring))
		rvm_ring_fault(model, ring, REVERE_RING_FAULT_BAD_INDEX);
	return !ring->faulted;
}

static bool has_credit(struct rvm_socket *dst)
{
	if (dst->ami->type == REVERE_AMI_HW)
		return rvm_hw_has_credit(rvm_to_hw(dst->ami));
	return rvm_ring_has_room(rvm_to_ring(dst));
}

/* When the sender's next message is ready; REVERE_NEVER if it has none. */
static u64 ready_at(struct rvm_socket *src)
{
	const struct rvm_envelope *first;

	if (src->ami->type == REVERE_AMI_SW)
		return rvm_ring_used(rvm_to_ring(src)) ? 0 : REVERE_NEVER;
	first = rvm_hw_first(rvm_to_hw(src->ami));
	return first ? first->ready_at : REVERE_NEVER;
}

/*
 * Room for trace is left to be checked when the ASN's turn comes. Otherwise
 * the one that took the last slot would be first in line for the next.
 */
void rvm_link_update(struct revere_model *model, struct rvm_asn *asn)
{
	u64 ready = is_open(model, asn->src) ? ready_at(asn->src) : REVERE_NEVER;
	bool receiving = is_open(model, asn->dst);

	if (ready == REVERE_NEVER)
		set_state(model, asn, RVM_IDLE);
	else if (ready > model->now)
		set_state(model, asn, RVM_WAITING_FOR_AGENT);
	else if (!receiving || !has_credit(asn->dst))
		set_state(model, asn, RVM_WAITING_FOR_CREDIT);
	else
		set_state(model, asn, RVM_WAITING_FOR_LINK);
}

void rvm_link_wake_trace_waiters(struct revere_model *model, struct rvm_function *monitor)
{
	while (!rvm_list_is_empty(&monitor->trace_waiters))
		rvm_link_update(model, first_waiter(&monitor->trace_waiters));
}

/* Repeats only for a new ring fault or error state, of which there are only so many. */
static void update_all(struct revere_model *model)
{
	while (model->reconfigured) {
		struct rvm_asn *asn = NULL;

		model->reconfigured = false;
		rvm_agents_pair(model);
		for (u32 i = 0; i < REVERE_MODEL_FUNCTIONS; i++)
			rvm_link_wake_trace_waiters(model, &model->functions[i]);
		while ((asn = rvm_next_asn(model, asn)))
			rvm_link_update(model, asn);
	}
}

/* Takes the sender's message in hand, and fills the receiver's slot. Neither side knows yet. */
static bool copy(struct revere_model *model, struct rvm_asn *asn, struct rvm_envelope *envelope)
{
	void *body = model->message.body;

	if (asn->src->ami->type == REVERE_AMI_HW) {
		*envelope = *rvm_hw_first(rvm_to_hw(asn->src->ami));
		rvm_hw_fetch(rvm_to_hw(asn->src->ami), body);
	} else if (rvm_ring_fetch(model, rvm_to_ring(asn->src), body, asn->bytes)) {
		*envelope = (struct rvm_envelope){
			.entered_at = model->now,
			.origin_sequence = asn->sequence,
			.origin_asn = asn->settings.asn,
		};
	} else {
		rvm_ring_fault(model, rvm_to_ring(asn->src), 0);
		return false;
	}

	if (asn->dst->ami->type == REVERE_AMI_SW &&
	    !rvm_ring_fill(model, rvm_to_ring(asn->dst), asn->bytes, body, asn->bytes)) {
		rvm_ring_fault(model, rvm_to_ring(asn->dst), 0);
		return false;
	}
	return true;
}

static void charge_rate(struct revere_model *model, struct rvm_function *fn, u32 bytes)
{
	u64 earliest = model->now - rvm_min(model->now, BURST_NS);
	u32 cost = bytes * NS_PER_US + fn->rate_remainder;

	fn->throttle.until = rvm_max(fn->throttle.until, earliest) + cost / fn->rate_limit;
	fn->rate_remainder = cost % fn->rate_limit;
}

static void occupy_link(struct revere_model *model, struct rvm_asn *asn)
{
	u32 mbps = model->host->link_mbps ?: REVERE_MODEL_LINK_MBPS;
	u32 ns = OVERHEAD_NS + (asn->bytes * NS_PER_US - 1) / mbps + 1;
	struct rvm_function *sender = asn->src->ami->owner;

	model->link_free_at = model->now + ns;
	model->link_busy += ns;
	rvm_profile_count(model, asn, REVERE_PROF_MESSAGES, 1);
	rvm_profile_count(model, asn, REVERE_PROF_BYTES, asn->bytes);
	rvm_profile_count(model, asn, REVERE_PROF_LINK_CYCLES, ns);

	if (sender->rate_limit)
		charge_rate(model, sender, asn->bytes);
	rvm_arbiter_grant(&sender->asns, &asn->contender);
	rvm_arbiter_grant(&model->link, &sender->contender);
	rvm_link_withdraw(model, asn);
}

/* The sender hears first, so that a reply never overtakes its request's read index. */
static u32 hand_over(struct revere_model *model, struct rvm_asn *asn,
		     const struct rvm_envelope *envelope)
{
	struct rvm_hw *src_hw = NULL, *dst_hw = NULL;
	u32 copied = 0;

	if (asn->src->ami->type == REVERE_AMI_HW) {
		src_hw = rvm_to_hw(asn->src->ami);
		rvm_hw_advance(src_hw);
	} else {
		rvm_ring_advance(model, rvm_to_ring(asn->src));
	}

	if (asn->dst->ami->type == REVERE_AMI_HW) {
		dst_hw = rvm_to_hw(asn->dst->ami);
		copied = rvm_hw_deliver(model, dst_hw, envelope, asn->bytes);
	} else {
		rvm_ring_advance(model, rvm_to_ring(asn->dst));
	}

	if (dst_hw)
		rvm_link_update(model, dst_hw->output->sockets[REVERE_TX].asn);
	if (src_hw && src_hw->input)
		rvm_link_update(model, src_hw->input->sockets[REVERE_RX].asn);
	rvm_link_update(model, asn);
	return copied;
}

/* Gives the link to the next ASN. Returns the bytes that an agent copied as a result. */
static u32 serve(struct revere_model *model)
{
	struct rvm_envelope envelope;
	struct rvm_function *fn;
	struct rvm_asn *asn;

	fn = container_of(rvm_arbiter_next(&model->link), struct rvm_function, contender);
	asn = container_of(rvm_arbiter_next(&fn->asns), struct rvm_asn, contender);

	if (!rvm_trace_has_credit(model, asn)) {
		set_state(model, asn, RVM_WAITING_FOR_TRACE);
		return 0;
	}
	if (!copy(model, asn, &envelope))
		return 0;

	rvm_trace_message(model, asn, &envelope);
	asn->sequence++;
	asn->stall_ns = 0;
	occupy_link(model, asn);
	return hand_over(model, asn, &envelope);
}

u64 rvm_link_next_event(const struct revere_model *model)
{
	u64 next = rvm_min(first_waking(&model->agent_waiters), first_waking(&model->throttled));

	if (model->link.occupied)
		next = rvm_min(next, model->link_free_at);
	return rvm_max(next, model->now);
}

/* If the work is more than one run may do, the link loses the rest of the time. */
void rvm_link_run(struct revere_model *model, u64 until)
{
	update_all(model);
	for (u32 steps = 0; steps < STEPS_PER_RUN; steps++) {
		u64 next = rvm_link_next_event(model);

		if (next > until)
			break;
		model->now = next;

		if (first_waking(&model->agent_waiters) <= next) {
			struct rvm_asn *asn = first_waiter(&model->agent_waiters);

			rvm_link_withdraw(model, asn);
			rvm_link_update(model, asn);
		} else if (first_waking(&model->throttled) <= next) {
			update_function(model, container_of(model->throttled.next,
							    struct rvm_function, throttle.node));
		} else {
			steps += serve(model) / BYTES_PER_STEP;
		}
		update_all(model);
	}
	model->now = until;
}
