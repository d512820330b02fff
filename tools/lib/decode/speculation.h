/* SPDX-License-Identifier: GPL-2.0 */
/* Holds trace of speculative execution back until it is committed or cancelled. */
#ifndef ARMSCOPE_SPECULATION_H
#define ARMSCOPE_SPECULATION_H

#include "flow.h"

/* A ring of packets with at most one P0 element each. The oldest always has one. */
struct speculation {
	struct packet *ring;
	u32 size;
	u32 head;
	u32 tail;
	u32 depth;		/* P0 elements in the ring */
};

void speculation_init(struct speculation *speculation, const struct unit_config *config);
void speculation_free(struct speculation *speculation);
void speculation_clear(struct speculation *speculation);
bool speculation_add_unseen(struct speculation *speculation, struct flow *flow, u32 count);
bool speculation_add(struct speculation *speculation, struct flow *flow,
		     const struct packet *packet);

#endif /* ARMSCOPE_SPECULATION_H */
