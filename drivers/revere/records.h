/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_RECORDS_H
#define _REVERE_RECORDS_H

#include "hop.h"
#include "trace.h"

void revere_records_announce(struct revere_function *fn, const struct revere_hop *hop);
void revere_records_announce_all(struct revere_trace *trace);
void revere_records_hand_over(struct revere_trace *trace, u64 overwritten);
void revere_records_publish(struct revere_trace *trace);
void revere_records_finish(struct revere_trace *trace);
void revere_records_forget_paths(struct revere_trace *trace);

#endif /* _REVERE_RECORDS_H */
