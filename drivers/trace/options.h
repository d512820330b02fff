/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ARM_TRBE_OPTIONS_H
#define _ARM_TRBE_OPTIONS_H

#include <linux/perf_event.h>
#include <linux/sysfs.h>

#include "ete.h"

/* Bits of perf_event_attr.config. perf 6.12 has these numbers built in. */
#define TRBE_OPT_BRANCH_BROADCAST	8
#define TRBE_OPT_CYCACC			12
#define TRBE_OPT_CONTEXTID1		14
#define TRBE_OPT_CONTEXTID2		15
#define TRBE_OPT_TIMESTAMP		28
#define TRBE_OPT_RETSTACK		29

extern const struct attribute_group trbe_format_group;

const char *trbe_options_parse(const struct perf_event_attr *attr, struct ete_config *config);

#endif /* _ARM_TRBE_OPTIONS_H */
