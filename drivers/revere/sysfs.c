// SPDX-License-Identifier: GPL-2.0
/* /sys/class/revere/revereN: see Documentation/ABI/testing/sysfs-class-revere. */

#include <linux/slab.h>
#include <linux/sysfs.h>

#include "hop.h"
#include "policy.h"
#include "sysfs.h"

#define QUOTA_PREFIX	"quota_"
/* And trace_allowed and monitor. */
#define FOLDER_FILES	(REVERE_QUOTAS + REVERE_SETTINGS + 2)

/* The index is that of a quota or a setting. A VF has no tenant for its own files. */
struct tenant_file {
	struct device_attribute attr;
	char name[sizeof(QUOTA_PREFIX) + REVERE_NAME_SIZE];
	struct revere_tenant *tenant;
	unsigned int index;
};

struct tenant_folder {
	char name[sizeof("vf65535")];
	struct attribute_group group;
	struct revere_tenant *tenant;
	unsigned int count;
	struct tenant_file files[FOLDER_FILES];
	struct attribute *attrs[FOLDER_FILES + 1];
};

/* The first folder is the function's own. */
struct revere_sysfs {
	const struct attribute_group *groups[2 + REVERE_MAX_VFS + 1];
	struct tenant_folder folders[];
};

static const char *const overflow_modes[] = { "wrap", "report" };
static const char *const monitors[] = { "vf", "pf" };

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

static ssize_t counter_overflow_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", overflow_modes[function_of(dev)->report_overflow]);
}

static ssize_t counter_overflow_store(struct device *dev, struct device_attribute *attr,
				      const char *buf, size_t count)
{
	int mode = sysfs_match_string(overflow_modes, buf);

	return mode < 0 ? mode : revere_hops_report_overflow(function_of(dev), mode) ?: count;
}
static DEVICE_ATTR_RW(counter_overflow);

static struct attribute *function_attrs[] = {
	&dev_attr_function.attr,
	&dev_attr_simulated.attr,
	&dev_attr_accelerators.attr,
	&dev_attr_counter_overflow.attr,
	NULL
};

static const struct attribute_group function_group = {
	.attrs = function_attrs,
};

static struct tenant_file *file_of(struct device_attribute *attr)
{
	return container_of(attr, struct tenant_file, attr);
}

static ssize_t quota_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	guard(mutex)(&function_of(dev)->lock);
	return sysfs_emit(buf, "%u\n", file_of(attr)->tenant->quota[file_of(attr)->index]);
}

static ssize_t quota_store(struct device *dev, struct device_attribute *attr, const char *buf,
			   size_t count)
{
	guard(mutex)(&function_of(dev)->lock);
	return kstrtou32(buf, 0, &file_of(attr)->tenant->quota[file_of(attr)->index]) ?: count;
}

static ssize_t setting_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct tenant_file *file = file_of(attr);
	u32 value;

	if (file->tenant)
		return sysfs_emit(buf, "%u\n", READ_ONCE(file->tenant->settings[file->index]));
	return revere_policy_get_own(function_of(dev), file->index, &value) ?:
	       sysfs_emit(buf, "%u\n", value);
}

static ssize_t setting_store(struct device *dev, struct device_attribute *attr, const char *buf,
			     size_t count)
{
	struct tenant_file *file = file_of(attr);
	u32 value;

	if (!file->tenant)
		return -EPERM;
	return kstrtou32(buf, 0, &value) ?:
	       revere_policy_set(function_of(dev), file->tenant, file->index, value) ?: count;
}

static ssize_t trace_allowed_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", READ_ONCE(file_of(attr)->tenant->may_trace));
}

static ssize_t trace_allowed_store(struct device *dev, struct device_attribute *attr,
				   const char *buf, size_t count)
{
	bool allow;
	int ret = kstrtobool(buf, &allow);

	if (ret)
		return ret;
	revere_policy_allow_trace(function_of(dev), file_of(attr)->tenant, allow);
	return count;
}

static ssize_t monitor_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", monitors[READ_ONCE(file_of(attr)->tenant->pf_monitors)]);
}

static ssize_t monitor_store(struct device *dev, struct device_attribute *attr, const char *buf,
			     size_t count)
{
	int pf = sysfs_match_string(monitors, buf);

	if (pf < 0)
		return pf;
	return revere_policy_set_monitor(function_of(dev), file_of(attr)->tenant, pf) ?: count;
}

/* Each kind of file. Its name is the prefix of the file's. */
static const struct device_attribute quota_kind = __ATTR(quota_, 0644, quota_show, quota_store);
static const struct device_attribute setting_kind = {
	.attr = { .name = "", .mode = 0644 },
	.show = setting_show,
	.store = setting_store,
};

static const struct device_attribute trace_allowed_kind = __ATTR_RW(trace_allowed);
static const struct device_attribute monitor_kind = __ATTR_RW(monitor);

static void add_file(struct tenant_folder *folder, const struct device_attribute *kind,
		     const char *suffix, unsigned int index)
{
	struct tenant_file *file = &folder->files[folder->count];

	snprintf(file->name, sizeof(file->name), "%s%s", kind->attr.name, suffix);
	file->attr = *kind;
	sysfs_attr_init(&file->attr.attr);
	file->attr.attr.name = file->name;
	if (!folder->tenant)
		file->attr.attr.mode = 0444;
	file->tenant = folder->tenant;
	file->index = index;
	folder->attrs[folder->count++] = &file->attr.attr;
}

static void fill_folder(struct revere_function *fn, struct tenant_folder *folder, u16 function)
{
	folder->tenant = fn->broker ? &fn->broker->tenants[function] : NULL;
	folder->group.attrs = folder->attrs;
	for (unsigned int i = 0; i < (function ? REVERE_SETTINGS : REVERE_OWN_SETTINGS); i++)
		add_file(folder, &setting_kind, revere_policy_name(i), i);
	if (!function)
		return;

	snprintf(folder->name, sizeof(folder->name), "vf%u", function);
	folder->group.name = folder->name;
	add_file(folder, &trace_allowed_kind, "", 0);
	add_file(folder, &monitor_kind, "", 0);
	add_file(folder, &quota_kind, "amis", REVERE_QUOTA_SW_AMIS);
	add_file(folder, &quota_kind, "asns", REVERE_QUOTA_ASNS);
	for (u32 i = 0; i < fn->info.accelerators; i++)
		add_file(folder, &quota_kind, fn->accelerators[i].name, REVERE_QUOTA_HW_AMIS + i);
}

/* Every possible VF has its folder, so that limits can be set before it exists. */
int revere_sysfs_prepare(struct revere_function *fn)
{
	unsigned int folders = 1 + (fn->broker ? fn->backend->max_vfs : 0);
	struct revere_sysfs *sysfs = kvzalloc(struct_size(sysfs, folders, folders), GFP_KERNEL);

	if (!sysfs)
		return -ENOMEM;

	sysfs->groups[0] = &function_group;
	for (unsigned int i = 0; i < folders; i++) {
		fill_folder(fn, &sysfs->folders[i], i);
		sysfs->groups[1 + i] = &sysfs->folders[i].group;
	}
	fn->sysfs = sysfs;
	fn->dev.groups = sysfs->groups;
	return 0;
}
