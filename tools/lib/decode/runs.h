/* SPDX-License-Identifier: GPL-2.0 */
/* The inner loops, for trace that is a run of atom packets, an address, and so on again. */
#ifndef ARMSCOPE_RUNS_H
#define ARMSCOPE_RUNS_H

#include "flow.h"

void runs_prepare(struct decoder *decoder, const u8 *slice, size_t limit);
size_t runs_follow(struct flow *flow, struct packet_parser *parser, const u8 *slice, size_t at,
		   size_t limit);

#endif /* ARMSCOPE_RUNS_H */
