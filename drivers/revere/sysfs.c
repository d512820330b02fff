// SPDX-License-Identifier: GPL-2.0
/* /sys/class/revere/revereN: see Documentation/ABI/testing/sysfs-class-revere. */

#include <linux/slab.h>
#include <linux/sysfs.h>

#include "broker.h"
#include "sysfs.h"

#define QUOTA_PREFIX	"quota_"

/* A quota, or if that is NULL, the permission to trace. */
struct vf_setting {
	struct device_attribute attr;
	char name[sizeof(QUOTA_PREFIX) + REVERE_NAME_SIZE];
	struct revere_tenant *tenant;
	u32 *quota;
};

struct vf_folder {
	char name[sizeof("vf65535")];
	struct attribute_group group;
	unsigned int count;
	struct vf_setting settings[REVERE_QUOTAS + 1];
	struct attribute *attrs[REVERE_QUOTAS + 2];
};

struct revere_sysfs {
	const struct attribute_group *groups[1 + REVERE_MAX_VFS + 1];
	struct vf_folder vfs[];
};

static struct revere_function *function_of(struct device *dev)
{
	return container_of(dev, struct revere_function, dev);
}

static ssize_t function_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", function_of(dev)->info.function);
}
static DEVICE_ATTR_RO(function);

static ssize_t simulated_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", !!(function_of(dev)->info.flags & REVERE_INFO_SIMULATED));
}
static DEVICE_ATTR_RO(simulated);

static ssize_t accelerators_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct revere_function *fn = function_of(dev);
	int length = 0;

	for (u32 i = 0; i < fn->info.accelerators; i++)
		length += sysfs_emit_at(buf, length, "%s%s", i ? " " : "",
					fn->accelerators[i].name);
	return length + sysfs_emit_at(buf, length, "\n");
}
static DEVICE_ATTR_RO(accelerators);

static struct attribute *function_attrs[] = {
	&dev_attr_function.attr,
	&dev_attr_simulated.attr,
	&dev_attr_accelerators.attr,
	NULL
};

static const struct attribute_group function_group = {
	.attrs = function_attrs,
};

static ssize_t setting_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct vf_setting *setting = container_of(attr, struct vf_setting, attr);

	guard(mutex)(&function_of(dev)->lock);
	if (!setting->quota)
		return sysfs_emit(buf, "%d\n", setting->tenant->may_trace);
	return sysfs_emit(buf, "%u\n", *setting->quota);
}

static ssize_t setting_store(struct device *dev, struct device_attribute *attr, const char *buf,
			     size_t count)
{
	struct vf_setting *setting = container_of(attr, struct vf_setting, attr);
	struct revere_function *fn = function_of(dev);
	int ret;

	guard(mutex)(&fn->lock);
	if (setting->quota)
		return kstrtou32(buf, 0, setting->quota) ?: count;

	ret = kstrtobool(buf, &setting->tenant->may_trace);
	if (ret)
		return ret;
	if (!fn->error)
		revere_broker_apply_policy(fn, setting->tenant);
	return count;
}

static void add_setting(struct vf_folder *folder, struct revere_tenant *tenant, const char *name,
			u32 *quota)
{
	struct vf_setting *setting = &folder->settings[folder->count];

	snprintf(setting->name, sizeof(setting->name), "%s%s", quota ? QUOTA_PREFIX : "", name);
	sysfs_attr_init(&setting->attr.attr);
	setting->attr.attr.name = setting->name;
	setting->attr.attr.mode = 0644;
	setting->attr.show = setting_show;
	setting->attr.store = setting_store;
	setting->tenant = tenant;
	setting->quota = quota;
	folder->attrs[folder->count++] = &setting->attr.attr;
}

static void describe_vf(struct revere_function *fn, struct vf_folder *folder, u16 function)
{
	struct revere_tenant *tenant = &fn->broker->tenants[function];

	snprintf(folder->name, sizeof(folder->name), "vf%u", function);
	folder->group.name = folder->name;
	folder->group.attrs = folder->attrs;

	add_setting(folder, tenant, "trace_allowed", NULL);
	add_setting(folder, tenant, "amis", &tenant->quota[REVERE_QUOTA_SW_AMIS]);
	add_setting(folder, tenant, "asns", &tenant->quota[REVERE_QUOTA_ASNS]);
	for (u32 i = 0; i < fn->info.accelerators; i++)
		add_setting(folder, tenant, fn->accelerators[i].name,
			    &tenant->quota[REVERE_QUOTA_HW_AMIS + i]);
}

/* Every possible VF has its folder, so that limits can be set before it exists. */
int revere_sysfs_prepare(struct revere_function *fn)
{
	unsigned int vfs = fn->broker ? fn->backend->max_vfs : 0;
	struct revere_sysfs *sysfs = kvzalloc(struct_size(sysfs, vfs, vfs), GFP_KERNEL);

	if (!sysfs)
		return -ENOMEM;

	sysfs->groups[0] = &function_group;
	for (unsigned int i = 0; i < vfs; i++) {
		describe_vf(fn, &sysfs->vfs[i], 1 + i);
		sysfs->groups[1 + i] = &sysfs->vfs[i].group;
	}
	fn->sysfs = sysfs;
	fn->dev.groups = sysfs->groups;
	return 0;
}
