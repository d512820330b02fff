/* SPDX-License-Identifier: GPL-2.0 */
/* Follows one CPU through its code, given packets that are no longer speculative. */
#ifndef ARMSCOPE_FLOW_H
#define ARMSCOPE_FLOW_H

#include "decoder.h"

/* The architecture allows a trace unit 15 entries. */
#define RETURN_STACK_SIZE	16

/* What the trace says about the code that is about to run. */
struct code_query {
	struct pe_context context;
	u64 pc;
	bool diverted;		/* it goes on elsewhere than EL0's last exception left off */
	bool has_timestamp;	/* one from no later than now */
	bool timestamp_is_now;
	u64 timestamp;
	bool lasting;		/* the locator clears this if a later time may change its answer */
};

/* The input's side of a stream. @locate never returns NULL. */
struct code_locator {
	const struct armscope_space *(*locate)(void *context, struct code_query *query);
	void *context;
};

struct flow {
	struct decoder *decoder;
	const struct unit_config *config;
	struct code_locator locator;
	struct cursor cursor;
	struct view view;
	struct code_query query;
	bool has_context;
	bool located;		/* @view is up to date */
	bool resumed;		/* after a gap or in a new context, and not yet located */
	u64 user_return;
	bool q_pending;		/* until an address tells where it ended */
	u32 q_count;
	struct cursor returns[RETURN_STACK_SIZE];
	u32 return_top;
	u32 return_depth;
	struct cursor awaited_call;	/* the link of an indirect call; its PC is 0 if none */
};

void flow_reset(struct flow *flow);
void flow_revalidate(struct flow *flow);
void flow_break(struct flow *flow);
void flow_execute(struct flow *flow, const struct packet *packet);
const u8 *flow_follow(struct flow *flow, struct packet_parser *parser, const u8 *at,
		      const u8 *limit);

/* May atoms and addresses go straight to @cursor and the path cache? */
static inline bool flow_is_simple(const struct flow *flow)
{
	return flow->located && !flow->q_pending;
}

#endif /* ARMSCOPE_FLOW_H */
