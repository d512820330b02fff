// SPDX-License-Identifier: GPL-2.0
/* The options of a cs_etm event, in the layout that perf knows from CoreSight. */

#include <kunit/visibility.h>
#include <linux/device.h>
#include <linux/export.h>
#include <linux/stringify.h>

#include "access.h"
#include "options.h"

#define TRBE_DEFAULT_CYCLE_THRESHOLD	256

/* perf derives the decoder's TRCCONFIGR from the options in the same way. */
static const struct {
	u8 bit;
	u32 features;
} trbe_options[] = {
	{ TRBE_OPT_BRANCH_BROADCAST,	ETE_TRCCONFIGR_BB },
	{ TRBE_OPT_CYCACC,		ETE_TRCCONFIGR_CCI },
	{ TRBE_OPT_CONTEXTID1,		ETE_TRCCONFIGR_CID },
	{ TRBE_OPT_CONTEXTID2,		ETE_TRCCONFIGR_VMID | ETE_TRCCONFIGR_VMIDOPT },
	{ TRBE_OPT_TIMESTAMP,		ETE_TRCCONFIGR_TS },
	{ TRBE_OPT_RETSTACK,		ETE_TRCCONFIGR_RS },
};

/**
 * trbe_options_parse() - find what an event asks of the trace unit
 * @attr: the event's attributes
 * @config: filled in
 *
 * Return: NULL, or why no CPU can do that.
 */
const char *trbe_options_parse(const struct perf_event_attr *attr, struct ete_config *config)
{
	u64 unknown = attr->config;
	unsigned int i;

	*config = (struct ete_config) { };
	for (i = 0; i < ARRAY_SIZE(trbe_options); i++) {
		if (attr->config & BIT_ULL(trbe_options[i].bit))
			config->features |= trbe_options[i].features;
		unknown &= ~BIT_ULL(trbe_options[i].bit);
	}
	if (unknown || attr->config1 || attr->config2 || attr->config3 & ~ETE_TRCCCCTLR_THRESHOLD)
		return "it sets an unknown option";

	if (config->features & ETE_TRCCONFIGR_CCI)
		config->cycle_threshold = attr->config3 ?: TRBE_DEFAULT_CYCLE_THRESHOLD;
	else if (attr->config3)
		return "cc_threshold needs cycacc";

	/* Guests and the hypervisor are never traced, so excluding them is free. */
	if (attr->exclude_host)
		return "guests cannot be traced";
	if (attr->exclude_idle)
		return "the idle task cannot be excluded";
	if (!attr->exclude_user)
		config->levels |= ETE_TRFCR_E0TRE;
	if (!attr->exclude_kernel)
		config->levels |= ETE_TRFCR_EXTRE;
	if (!config->levels)
		return "it excludes both user space and the kernel";

	return NULL;
}
EXPORT_SYMBOL_IF_KUNIT(trbe_options_parse);

PMU_FORMAT_ATTR(branch_broadcast, "config:" __stringify(TRBE_OPT_BRANCH_BROADCAST));
PMU_FORMAT_ATTR(cycacc, "config:" __stringify(TRBE_OPT_CYCACC));
PMU_FORMAT_ATTR(contextid1, "config:" __stringify(TRBE_OPT_CONTEXTID1));
PMU_FORMAT_ATTR(contextid2, "config:" __stringify(TRBE_OPT_CONTEXTID2));
PMU_FORMAT_ATTR(timestamp, "config:" __stringify(TRBE_OPT_TIMESTAMP));
PMU_FORMAT_ATTR(retstack, "config:" __stringify(TRBE_OPT_RETSTACK));
PMU_FORMAT_ATTR(cc_threshold, "config3:0-11");

/* Whichever context ID register holds the PID */
static ssize_t contextid_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "config:%d\n",
			  unit_kernel_at_el2() ? TRBE_OPT_CONTEXTID2 : TRBE_OPT_CONTEXTID1);
}
static DEVICE_ATTR_RO(contextid);

static struct attribute *trbe_format_attrs[] = {
	&format_attr_branch_broadcast.attr,
	&format_attr_cc_threshold.attr,
	&dev_attr_contextid.attr,
	&format_attr_contextid1.attr,
	&format_attr_contextid2.attr,
	&format_attr_cycacc.attr,
	&format_attr_retstack.attr,
	&format_attr_timestamp.attr,
	NULL
};

const struct attribute_group trbe_format_group = {
	.name = "format",
	.attrs = trbe_format_attrs,
};
