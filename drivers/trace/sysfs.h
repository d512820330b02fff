/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ARM_TRBE_SYSFS_H
#define _ARM_TRBE_SYSFS_H

#include <linux/kobject.h>

#include "ete.h"

struct kobject *trbe_sysfs_add_cpu(struct kobject *pmu, int cpu, const struct ete_ids *ids);

#endif /* _ARM_TRBE_SYSFS_H */
