// SPDX-License-Identifier: GPL-2.0
/* Driver for the Arm Revere accelerator management unit. */

#include <linux/fs.h>
#include <linux/module.h>

#include "debugfs.h"
#include "function.h"
#include "pci.h"
#include "pmu.h"

const struct class revere_class = {
	.name = KBUILD_MODNAME,
};

dev_t revere_first_devt;

static int __init revere_init(void)
{
	int ret;

	ret = alloc_chrdev_region(&revere_first_devt, 0, REVERE_MAX_FUNCTIONS, KBUILD_MODNAME);
	if (ret)
		return ret;
	ret = class_register(&revere_class);
	if (ret)
		goto free_region;
	revere_debugfs_init();
	ret = revere_pci_init();
	if (ret)
		goto unregister_class;
	return 0;

unregister_class:
	revere_debugfs_exit();
	class_unregister(&revere_class);
free_region:
	unregister_chrdev_region(revere_first_devt, REVERE_MAX_FUNCTIONS);
	return ret;
}
module_init(revere_init);

static void __exit revere_exit(void)
{
	revere_pci_exit();
	revere_pmu_exit();
	revere_debugfs_exit();
	class_unregister(&revere_class);
	unregister_chrdev_region(revere_first_devt, REVERE_MAX_FUNCTIONS);
}
module_exit(revere_exit);

MODULE_DESCRIPTION("Arm Revere-AMU accelerator interface");
MODULE_LICENSE("GPL");
