/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_RECORDS_H
#define _REVERE_RECORDS_H

#include "session.h"
#include "trace.h"

void revere_records_announce(struct revere_session *session);
void revere_records_announce_all(struct revere_trace *trace);
int revere_records_hand_over(struct revere_trace *trace);
void revere_records_give_up(struct revere_trace *trace);
void revere_records_forget_paths(struct revere_trace *trace);

#endif /* _REVERE_RECORDS_H */
