/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_ROUTE_H
#define _REVERE_ROUTE_H

#include "session.h"

int revere_route_map(struct revere_session *session);
int revere_route_link(struct revere_session *session);
int revere_route_enable(struct revere_session *session, u32 vector);
int revere_route_enable_accelerators(struct revere_session *session);
int revere_route_tune(struct revere_session *session, struct revere_qos qos);
void revere_route_unlink(struct revere_session *session);
void revere_route_dismantle(struct revere_session *session);

#endif /* _REVERE_ROUTE_H */
