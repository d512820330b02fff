// SPDX-License-Identifier: GPL-2.0
/* Strict priority with reserved credits, and aging so that nobody starves. */

#include "revere_arbiter.h"

void rvm_arbiter_init(struct rvm_arbiter *arbiter)
{
	*arbiter = (struct rvm_arbiter){};
	for (u32 level = 0; level <= RVM_RESERVED_LEVEL; level++)
		rvm_list_init(&arbiter->queues[level]);
}

static u8 spent_this_round(const struct rvm_arbiter *arbiter,
			   const struct rvm_contender *contender)
{
	if (contender->last_grant / REVERE_CREDIT_ROUND != arbiter->grants / REVERE_CREDIT_ROUND)
		return 0;
	return contender->spent;
}

static struct rvm_contender *first_at(const struct rvm_arbiter *arbiter, u32 level)
{
	return container_of(arbiter->queues[level].next, struct rvm_contender, node);
}

/* One that is already waiting keeps its place. */
void rvm_arbiter_join(struct rvm_arbiter *arbiter, struct rvm_contender *contender)
{
	if (rvm_is_listed(&contender->node))
		return;

	if (spent_this_round(arbiter, contender) < contender->credits)
		contender->level = RVM_RESERVED_LEVEL;
	else
		contender->level = contender->prio;
	rvm_list_append(&arbiter->queues[contender->level], &contender->node);
	arbiter->occupied |= BIT(contender->level);
}

void rvm_arbiter_leave(struct rvm_arbiter *arbiter, struct rvm_contender *contender)
{
	rvm_unlist(&contender->node);
	if (rvm_list_is_empty(&arbiter->queues[contender->level]))
		arbiter->occupied &= ~BIT(contender->level);
}

/* Somebody must be waiting. */
struct rvm_contender *rvm_arbiter_next(const struct rvm_arbiter *arbiter)
{
	struct rvm_contender *next = first_at(arbiter, 31 - __builtin_clz(arbiter->occupied));

	if (arbiter->grants % REVERE_AGING_PERIOD != REVERE_AGING_PERIOD - 1)
		return next;

	for (u32 levels = arbiter->occupied; levels; levels &= levels - 1) {
		struct rvm_contender *first = first_at(arbiter, __builtin_ctz(levels));

		if (first->last_grant < next->last_grant)
			next = first;
	}
	return next;
}

static void renew_credits(struct rvm_arbiter *arbiter)
{
	for (u32 level = 0; level < RVM_RESERVED_LEVEL; level++) {
		struct rvm_node *queue = &arbiter->queues[level], *node = queue->next;

		while (node != queue) {
			struct rvm_contender *contender;

			contender = container_of(node, struct rvm_contender, node);
			node = node->next;
			if (contender->credits) {
				rvm_arbiter_leave(arbiter, contender);
				rvm_arbiter_join(arbiter, contender);
			}
		}
	}
}

/* The contender must join again if it wants more. */
void rvm_arbiter_grant(struct rvm_arbiter *arbiter, struct rvm_contender *contender)
{
	u8 spent = spent_this_round(arbiter, contender);

	rvm_arbiter_leave(arbiter, contender);
	contender->spent = spent + (spent < contender->credits);
	contender->last_grant = arbiter->grants++;
	if (arbiter->grants % REVERE_CREDIT_ROUND == 0)
		renew_credits(arbiter);
}
