/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses among functions for the link, and among the ASNs of a function. */
#ifndef _MODEL_REVERE_ARBITER_H
#define _MODEL_REVERE_ARBITER_H

#include <armscope/revere_impl.h>

#include "revere_list.h"

/* Those with reserved credits left queue above every priority. */
#define RVM_RESERVED_LEVEL	(REVERE_PRIO_HIGHEST + 1)

/* Change @prio and @credits only while it is not waiting. */
struct rvm_contender {
	struct rvm_node node;
	u64 last_grant;
	u8 prio;
	u8 credits;
	u8 spent;		/* in the round of last_grant */
	u8 level;
};

struct rvm_arbiter {
	struct rvm_node queues[RVM_RESERVED_LEVEL + 1];
	u32 occupied;		/* a bit for each queue */
	u64 grants;
};

void rvm_arbiter_init(struct rvm_arbiter *arbiter);
void rvm_arbiter_join(struct rvm_arbiter *arbiter, struct rvm_contender *contender);
void rvm_arbiter_leave(struct rvm_arbiter *arbiter, struct rvm_contender *contender);
struct rvm_contender *rvm_arbiter_next(const struct rvm_arbiter *arbiter);
void rvm_arbiter_grant(struct rvm_arbiter *arbiter, struct rvm_contender *contender);

#endif /* _MODEL_REVERE_ARBITER_H */
