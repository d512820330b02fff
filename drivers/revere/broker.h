/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_BROKER_H
#define _REVERE_BROKER_H

#include "function.h"

enum revere_quota {
	REVERE_QUOTA_SW_AMIS,
	REVERE_QUOTA_ASNS,
	REVERE_QUOTA_HW_AMIS,		/* plus the accelerator's index */
	REVERE_QUOTAS = REVERE_QUOTA_HW_AMIS + REVERE_MAX_ACCELERATORS
};

enum revere_setting {
	REVERE_SET_PARTID,
	REVERE_SET_PMG,
	REVERE_SET_PRIORITY,
	REVERE_SET_CREDITS,
	REVERE_SET_RATE_LIMIT,
	REVERE_OWN_SETTINGS,		/* a function can read its own of those before */
	REVERE_SET_MAX_SESSION_PRIORITY = REVERE_OWN_SETTINGS,
	REVERE_SET_MAX_SESSION_CREDITS,
	REVERE_SETTINGS
};

/**
 * struct revere_tenant - a function, as its PF sees it
 * @function: its number
 * @ami_count: its local AMI ids are below this
 * @quota: the most that it may hold
 * @settings: its quality of service
 * @may_trace: it may receive trace records
 * @pf_monitors: the PF traces and counts its ASNs, in its place
 * @amis: the AMIs that it holds
 * @asns: the ASNs that it holds
 */
struct revere_tenant {
	u16 function;
	u32 ami_count;
	u32 quota[REVERE_QUOTAS];
	u32 settings[REVERE_SETTINGS];
	bool may_trace;
	bool pf_monitors;
	struct list_head amis;
	struct list_head asns;
};

/**
 * struct revere_broker - who holds what of a device, protected by the PF's lock
 * @max_asn: ASN ids are below this
 * @asn_ids: those in use
 * @vfs: how many VFs are enabled
 * @tenants: the PF itself, then each VF that it can have
 */
struct revere_broker {
	u32 max_asn;
	struct ida asn_ids;
	unsigned int vfs;
	struct revere_tenant tenants[];
};

int revere_broker_create(struct revere_function *fn, const struct revere_pf_probe_resp *probe);
void revere_broker_free(struct revere_broker *broker);
int revere_broker_start(struct revere_function *fn);
void revere_broker_forget(struct revere_function *fn);
void revere_broker_trapped(struct revere_function *fn, const union revere_msg *exception);
void revere_broker_vf_reset(struct revere_function *fn, u16 function);

int revere_request(struct revere_function *fn, union revere_msg *msg);
int revere_check_ceilings(struct revere_function *fn, struct revere_qos qos);
int revere_check_monitor(struct revere_function *fn);

#endif /* _REVERE_BROKER_H */
