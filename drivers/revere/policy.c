// SPDX-License-Identifier: GPL-2.0
/* What the PF decides for each function: its quality of service, and who may trace it. */

#include <kunit/visibility.h>

#include "policy.h"

/* The mask is of the setting's field in its register, and so also gives its range. */
static const struct {
	const char *name;
	u64 mask;
} settings[REVERE_SETTINGS] = {
	[REVERE_SET_PARTID] = { "partid", REVERE_POLICY_PARTID },
	[REVERE_SET_PMG] = { "pmg", REVERE_POLICY_PMG },
	[REVERE_SET_PRIORITY] = { "priority", REVERE_POLICY_PRIO },
	[REVERE_SET_CREDITS] = { "reserved_credits", REVERE_POLICY_CREDITS },
	[REVERE_SET_RATE_LIMIT] = { "rate_limit_mbps", REVERE_RATE_LIMIT_MBPS },
	[REVERE_SET_MAX_SESSION_PRIORITY] = { "max_session_priority", REVERE_MAX_PRIORITY },
	[REVERE_SET_MAX_SESSION_CREDITS] = { "max_session_credits", REVERE_MAX_CREDITS },
};

static u32 extract(enum revere_setting setting, u64 word)
{
	return (word & settings[setting].mask) >> __ffs64(settings[setting].mask);
}

const char *revere_policy_name(enum revere_setting setting)
{
	return settings[setting].name;
}

/* A PF that is stopped applies all policies when it restarts. */
void revere_policy_apply(struct revere_function *fn, const struct revere_tenant *tenant)
{
	u64 policy = tenant->may_trace && !tenant->pf_monitors ? REVERE_POLICY_MAY_TRACE : 0;

	if (fn->error)
		return;

	for (enum revere_setting setting = 0; setting < REVERE_SET_RATE_LIMIT; setting++)
		policy |= (u64)tenant->settings[setting] << __ffs64(settings[setting].mask);
	revere_write(fn, REVERE_POLICY(tenant->function), policy);
	revere_write(fn, REVERE_RATE_LIMIT(tenant->function),
		     tenant->settings[REVERE_SET_RATE_LIMIT]);
	revere_flush_writes(fn);
}

/* Asks the device, which is all that a VF can do. */
int revere_policy_get_own(struct revere_function *fn, enum revere_setting setting, u32 *value)
{
	u32 offset = setting == REVERE_SET_RATE_LIMIT ? REVERE_OWN_RATE_LIMIT : REVERE_OWN_POLICY;
	int ret;

	guard(mutex)(&fn->lock);
	ret = revere_ensure_running(fn);
	if (!ret)
		*value = extract(setting, revere_read(fn, offset));
	return ret;
}
EXPORT_SYMBOL_IF_KUNIT(revere_policy_get_own);

static u32 credits_of_others(struct revere_function *fn, const struct revere_tenant *tenant)
{
	u32 total = 0;

	for (unsigned int function = 0; function <= fn->backend->max_vfs; function++)
		total += fn->broker->tenants[function].settings[REVERE_SET_CREDITS];
	return total - tenant->settings[REVERE_SET_CREDITS];
}

/* Returns -ERANGE for a value that is too large, and -ENOSPC for credits that others hold. */
int revere_policy_set(struct revere_function *fn, struct revere_tenant *tenant,
		      enum revere_setting setting, u32 value)
{
	if (value > extract(setting, U64_MAX))
		return -ERANGE;

	guard(mutex)(&fn->lock);
	if (setting == REVERE_SET_CREDITS &&
	    credits_of_others(fn, tenant) + value > REVERE_CREDIT_ROUND)
		return -ENOSPC;
	WRITE_ONCE(tenant->settings[setting], value);
	revere_policy_apply(fn, tenant);
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(revere_policy_set);

void revere_policy_allow_trace(struct revere_function *fn, struct revere_tenant *tenant, bool allow)
{
	guard(mutex)(&fn->lock);
	WRITE_ONCE(tenant->may_trace, allow);
	revere_policy_apply(fn, tenant);
}
EXPORT_SYMBOL_IF_KUNIT(revere_policy_allow_trace);

/* Returns -EBUSY while the VF has ASNs: it would not know that their tables had changed hands. */
int revere_policy_set_monitor(struct revere_function *fn, struct revere_tenant *tenant, bool pf)
{
	guard(mutex)(&fn->lock);
	if (pf != tenant->pf_monitors && !list_empty(&tenant->asns))
		return -EBUSY;
	WRITE_ONCE(tenant->pf_monitors, pf);
	revere_policy_apply(fn, tenant);
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(revere_policy_set_monitor);
