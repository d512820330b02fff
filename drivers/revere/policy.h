/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_POLICY_H
#define _REVERE_POLICY_H

#include "broker.h"

const char *revere_policy_name(enum revere_setting setting);
void revere_policy_apply(struct revere_function *fn, const struct revere_tenant *tenant);
int revere_policy_get_own(struct revere_function *fn, enum revere_setting setting, u32 *value);
int revere_policy_set(struct revere_function *fn, struct revere_tenant *tenant,
		      enum revere_setting setting, u32 value);
void revere_policy_allow_trace(struct revere_function *fn, struct revere_tenant *tenant,
			       bool allow);
int revere_policy_set_monitor(struct revere_function *fn, struct revere_tenant *tenant, bool pf);

#endif /* _REVERE_POLICY_H */
