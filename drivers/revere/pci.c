// SPDX-License-Identifier: GPL-2.0
/* The PF and its VFs on PCI. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/dma-map-ops.h>
#include <linux/dma-mapping.h>
#include <linux/iommu-dma.h>
#include <linux/iommu.h>
#include <linux/module.h>
#include <linux/pci.h>

#include "irq.h"
#include "pci.h"

/* One for management, and at least one for sessions. */
#define MIN_VECTORS	2

struct revere_pci {
	struct revere_backend backend;
	struct pci_saved_state *config;
};

/* Unlike dma_alloc_coherent(), this gives pages that can be mapped one by one on faults. */
static int revere_pci_alloc(struct revere_backend *backend, struct revere_dma *dma)
{
	struct sg_table *table;

	table = dma_alloc_noncontiguous(backend->dev, dma->size, DMA_BIDIRECTIONAL,
					GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN, 0);
	if (!table)
		return -ENOMEM;

	dma->cpu = dma_vmap_noncontiguous(backend->dev, dma->size, table);
	if (!dma->cpu) {
		dma_free_noncontiguous(backend->dev, dma->size, table, DMA_BIDIRECTIONAL);
		return -ENOMEM;
	}
	dma->address = sg_dma_address(table->sgl);
	dma->cookie = table;
	return 0;
}

static void revere_pci_free(struct revere_backend *backend, struct revere_dma *dma)
{
	dma_vunmap_noncontiguous(backend->dev, dma->cpu);
	dma_free_noncontiguous(backend->dev, dma->size, dma->cookie, DMA_BIDIRECTIONAL);
}

static void free_table(struct sg_table *table)
{
	sg_free_table(table);
	kfree(table);
}

static void revere_pci_unmap(struct revere_backend *backend, struct revere_dma *dma)
{
	dma_unmap_sgtable(backend->dev, dma->cookie, DMA_BIDIRECTIONAL, 0);
	free_table(dma->cookie);
}

static int revere_pci_map(struct revere_backend *backend, struct revere_dma *dma,
			  struct page **pages)
{
	struct sg_table *table = kzalloc(sizeof(*table), GFP_KERNEL_ACCOUNT);
	int ret;

	if (!table)
		return -ENOMEM;
	ret = sg_alloc_table_from_pages(table, pages, PFN_DOWN(dma->size), 0, dma->size,
					GFP_KERNEL_ACCOUNT) ?:
	      dma_map_sgtable(backend->dev, table, DMA_BIDIRECTIONAL, 0);
	if (ret) {
		free_table(table);
		return ret;
	}

	dma->cookie = table;
	dma->address = sg_dma_address(table->sgl);
	/* Without an IOMMU, scattered pages stay scattered, and bounced ones are not shared. */
	if (table->nents > 1 ||
	    (!use_dma_iommu(backend->dev) && dma_need_sync(backend->dev, dma->address))) {
		revere_pci_unmap(backend, dma);
		return -EOPNOTSUPP;
	}
	return 0;
}

#ifdef CONFIG_IOMMU_API
static int is_another(struct device *dev, void *ours)
{
	return dev != ours;
}

/* What VFIO demands. With a flush queue, unmapped pages would stay in reach for a while. */
static bool revere_pci_is_isolated(struct revere_backend *backend)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(backend->dev);
	struct iommu_group *group = iommu_group_get(backend->dev);
	bool isolated;

	if (!group)
		return false;
	isolated = domain && domain->type == IOMMU_DOMAIN_DMA &&
		   !iommu_group_for_each_dev(group, backend->dev, is_another) &&
		   iommu_group_has_isolated_msi(group);
	iommu_group_put(group);
	return isolated;
}
#else
#define revere_pci_is_isolated NULL
#endif

static void revere_pci_cut_off(struct revere_backend *backend)
{
	pci_clear_master(to_pci_dev(backend->dev));
}

/* An FLR of the PF clears its VFs' configuration too, which the PCI core does not restore. */
static void revere_pci_restore(struct revere_backend *backend)
{
	struct pci_dev *pdev = to_pci_dev(backend->dev);
	u16 command;

	pci_read_config_word(pdev, PCI_COMMAND, &command);
	if (command & PCI_COMMAND_MASTER)
		return;
	pci_load_saved_state(pdev, container_of(backend, struct revere_pci, backend)->config);
	pci_restore_state(pdev);
	pci_set_master(pdev);
}

static const struct revere_backend_ops revere_pci_ops = {
	.alloc = revere_pci_alloc,
	.free = revere_pci_free,
	.map = revere_pci_map,
	.unmap = revere_pci_unmap,
	.is_isolated = revere_pci_is_isolated,
	.cut_off = revere_pci_cut_off,
	.restore = revere_pci_restore,
};

static int set_up_backend(struct pci_dev *pdev, struct revere_backend *backend)
{
	int ret;

	/* User space writes the rings directly, and cannot maintain caches. */
	if (!dev_is_dma_coherent(&pdev->dev))
		return dev_err_probe(&pdev->dev, -ENODEV, "not used: its DMA is not coherent\n");

	ret = pcim_enable_device(pdev) ?:
	      dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	if (ret)
		return ret;
	dma_set_max_seg_size(&pdev->dev, UINT_MAX);

	backend->regs = pcim_iomap_region(pdev, REVERE_REGS_BAR, KBUILD_MODNAME);
	if (IS_ERR(backend->regs))
		return PTR_ERR(backend->regs);

	ret = pci_alloc_irq_vectors(pdev, MIN_VECTORS, REVERE_PF_VECTORS, PCI_IRQ_MSIX);
	if (ret < 0)
		return dev_err_probe(&pdev->dev, ret, "cannot get %u MSI-X vectors\n", MIN_VECTORS);

	backend->vectors = ret;
	backend->dev = &pdev->dev;
	backend->ops = &revere_pci_ops;
	backend->regs_phys = pci_resource_start(pdev, REVERE_REGS_BAR);
	backend->regs_size = pci_resource_len(pdev, REVERE_REGS_BAR);
	backend->max_vfs = min(pci_sriov_get_totalvfs(pdev), REVERE_MAX_VFS);
	return 0;
}

static void put_function(void *fn)
{
	revere_function_put(fn);
}

static void free_config(void *config)
{
	kfree(config);
}

static int save_config(struct pci_dev *pdev, struct revere_pci *pci)
{
	int ret = pci_save_state(pdev);

	if (ret)
		return ret;
	pci->config = pci_store_saved_state(pdev);
	return pci->config ? devm_add_action_or_reset(&pdev->dev, free_config, pci->config) :
			     -ENOMEM;
}

static void unlink_from_pf(void *link)
{
	device_link_del(link);
}

/* A VF works only while its PF does, but to power management they are just siblings. */
static int link_to_pf(struct pci_dev *pdev, struct revere_function *fn)
{
	struct device_link *link;

	if (!pdev->is_virtfn)
		return 0;
	if (revere_is_pf(fn))
		return dev_err_probe(&pdev->dev, -ENODEV, "not used: a VF claims to be the PF\n");
	link = device_link_add(&pdev->dev, &pci_physfn(pdev)->dev, DL_FLAG_STATELESS);
	return link ? devm_add_action_or_reset(&pdev->dev, unlink_from_pf, link) : -ENOMEM;
}

static int revere_pci_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct revere_pci *pci = devm_kzalloc(&pdev->dev, sizeof(*pci), GFP_KERNEL);
	struct revere_backend *backend;
	struct revere_function *fn;
	int ret;

	if (!pci)
		return -ENOMEM;
	backend = &pci->backend;
	ret = set_up_backend(pdev, backend);
	if (ret)
		return ret;

	fn = revere_function_create(backend);
	if (IS_ERR(fn))
		return PTR_ERR(fn);
	ret = devm_add_action_or_reset(&pdev->dev, put_function, fn) ?: link_to_pf(pdev, fn);

	for (unsigned int i = 0; !ret && i < backend->vectors; i++)
		ret = devm_request_irq(&pdev->dev, pci_irq_vector(pdev, i), revere_irq_handler, 0,
				       KBUILD_MODNAME, &fn->vectors[i]);
	if (ret)
		return ret;

	pci_set_drvdata(pdev, fn);
	pci_set_master(pdev);
	return save_config(pdev, pci) ?: revere_function_register(fn);
}

static void revere_pci_remove(struct pci_dev *pdev)
{
	pci_disable_sriov(pdev);
	revere_function_unregister(pci_get_drvdata(pdev));
}

static int revere_pci_sriov_configure(struct pci_dev *pdev, int count)
{
	struct revere_function *fn = pci_get_drvdata(pdev);
	int ret;

	if (!count) {
		if (pci_vfs_assigned(pdev))
			return -EBUSY;
		pci_disable_sriov(pdev);
		revere_function_set_vfs(fn, 0);
		return 0;
	}

	/* The VFs' drivers send commands as soon as they appear. */
	ret = revere_function_set_vfs(fn, count) ?: pci_enable_sriov(pdev, count);
	if (ret)
		revere_function_set_vfs(fn, 0);
	return ret ?: count;
}

static void hold(struct pci_dev *pdev)
{
	revere_function_hold(pci_get_drvdata(pdev), true);
}

static void restart(struct pci_dev *pdev)
{
	revere_function_hold(pci_get_drvdata(pdev), false);
}

/* Even after a non-fatal error, a message or an index may be missing. */
static pci_ers_result_t revere_pci_error_detected(struct pci_dev *pdev, pci_channel_state_t state)
{
	hold(pdev);
	return state == pci_channel_io_perm_failure ? PCI_ERS_RESULT_DISCONNECT :
						      PCI_ERS_RESULT_NEED_RESET;
}

static pci_ers_result_t revere_pci_slot_reset(struct pci_dev *pdev)
{
	struct revere_function *fn = pci_get_drvdata(pdev);

	revere_pci_restore(fn->backend);
	return pci_device_is_present(pdev) ? PCI_ERS_RESULT_RECOVERED : PCI_ERS_RESULT_DISCONNECT;
}

static const struct pci_error_handlers revere_pci_error_handlers = {
	.error_detected = revere_pci_error_detected,
	.slot_reset = revere_pci_slot_reset,
	.resume = restart,
	.reset_prepare = hold,
	.reset_done = restart,
};

/* The accelerators' state cannot be saved, so sessions end as in a reset. */
static int revere_pci_suspend(struct device *dev)
{
	hold(to_pci_dev(dev));
	return 0;
}

static int revere_pci_resume(struct device *dev)
{
	restart(to_pci_dev(dev));
	return 0;
}

static DEFINE_SIMPLE_DEV_PM_OPS(revere_pci_pm_ops, revere_pci_suspend, revere_pci_resume);

static const struct pci_device_id revere_pci_ids[] = {
	{ PCI_DEVICE(REVERE_PCI_VENDOR, REVERE_PCI_DEVICE_PF) },
	{ PCI_DEVICE(REVERE_PCI_VENDOR, REVERE_PCI_DEVICE_VF) },
	{}
};
MODULE_DEVICE_TABLE(pci, revere_pci_ids);

static struct pci_driver revere_pci_driver = {
	.name = KBUILD_MODNAME,
	.id_table = revere_pci_ids,
	.probe = revere_pci_probe,
	.remove = revere_pci_remove,
	.shutdown = hold,
	.driver.pm = pm_sleep_ptr(&revere_pci_pm_ops),
	.sriov_configure = revere_pci_sriov_configure,
	.err_handler = &revere_pci_error_handlers,
};

int revere_pci_init(void)
{
	if (!pci_dev_present(revere_pci_ids))
		pr_info("this machine has no Revere device (PCI %04x:%04x); waiting for one\n",
			REVERE_PCI_VENDOR, REVERE_PCI_DEVICE_PF);
	return pci_register_driver(&revere_pci_driver);
}

void revere_pci_exit(void)
{
	pci_unregister_driver(&revere_pci_driver);
}
