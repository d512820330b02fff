/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_GRANTS_H
#define _REVERE_GRANTS_H

#include "broker.h"

int revere_refuse(union revere_msg *msg, u16 status);
int revere_grants_execute(struct revere_function *fn, struct revere_tenant *tenant,
			  union revere_msg *msg);
void revere_grants_take_back(struct revere_function *fn, struct revere_tenant *tenant);

#endif /* _REVERE_GRANTS_H */
