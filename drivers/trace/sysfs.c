// SPDX-License-Identifier: GPL-2.0
/* The folders cpuN of the PMU, which perf copies into a recording for the decoder. */

#include <linux/err.h>
#include <linux/slab.h>
#include <linux/sysfs.h>

#include "sysfs.h"

struct trbe_cpu_folder {
	struct kobject kobj;
	struct ete_ids ids;
};

struct trbe_id_attribute {
	struct kobj_attribute attr;
	size_t offset;
};

static struct trbe_cpu_folder *to_folder(struct kobject *kobj)
{
	return container_of(kobj, struct trbe_cpu_folder, kobj);
}

static ssize_t trbe_id_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	size_t offset = container_of(attr, struct trbe_id_attribute, attr)->offset;
	const u32 *id = (const void *)&to_folder(kobj)->ids + offset;

	return sysfs_emit(buf, "%#x\n", *id);
}

#define TRBE_ID_ATTR(id)						\
	static struct trbe_id_attribute trbe_##id = {			\
		.attr.attr = { .name = #id, .mode = 0444 },		\
		.attr.show = trbe_id_show,				\
		.offset = offsetof(struct ete_ids, id),			\
	}

TRBE_ID_ATTR(trcidr0);
TRBE_ID_ATTR(trcidr1);
TRBE_ID_ATTR(trcidr2);
TRBE_ID_ATTR(trcidr8);
TRBE_ID_ATTR(trcauthstatus);
TRBE_ID_ATTR(trcdevarch);

static struct attribute *trbe_trcidr_attrs[] = {
	&trbe_trcidr0.attr.attr,
	&trbe_trcidr1.attr.attr,
	&trbe_trcidr2.attr.attr,
	&trbe_trcidr8.attr.attr,
	NULL
};

static const struct attribute_group trbe_trcidr_group = {
	.name = "trcidr",
	.attrs = trbe_trcidr_attrs,
};

static struct attribute *trbe_mgmt_attrs[] = {
	&trbe_trcauthstatus.attr.attr,
	&trbe_trcdevarch.attr.attr,
	NULL
};

static const struct attribute_group trbe_mgmt_group = {
	.name = "mgmt",
	.attrs = trbe_mgmt_attrs,
};

static ssize_t ts_source_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", ETE_TS_VIRTUAL);
}

static struct kobj_attribute trbe_ts_source_attr = __ATTR_RO(ts_source);

static struct attribute *trbe_cpu_attrs[] = {
	&trbe_ts_source_attr.attr,
	NULL
};

static const struct attribute_group trbe_cpu_group = {
	.attrs = trbe_cpu_attrs,
};

static const struct attribute_group *trbe_cpu_groups[] = {
	&trbe_cpu_group,
	&trbe_mgmt_group,
	&trbe_trcidr_group,
	NULL
};

static void trbe_folder_release(struct kobject *kobj)
{
	kfree(to_folder(kobj));
}

static const struct kobj_type trbe_folder_type = {
	.release = trbe_folder_release,
	.sysfs_ops = &kobj_sysfs_ops,
	.default_groups = trbe_cpu_groups,
};

/**
 * trbe_sysfs_add_cpu() - describe a CPU's trace unit
 * @pmu: the PMU's folder
 * @cpu: the CPU's number
 * @ids: its registers, which are copied
 *
 * Return: the new folder, which kobject_put() removes, or an ERR_PTR().
 */
struct kobject *trbe_sysfs_add_cpu(struct kobject *pmu, int cpu, const struct ete_ids *ids)
{
	struct trbe_cpu_folder *folder = kzalloc(sizeof(*folder), GFP_KERNEL);
	int err;

	if (!folder)
		return ERR_PTR(-ENOMEM);

	folder->ids = *ids;
	err = kobject_init_and_add(&folder->kobj, &trbe_folder_type, pmu, "cpu%d", cpu);
	if (err) {
		kobject_put(&folder->kobj);
		return ERR_PTR(err);
	}
	return &folder->kobj;
}
