// SPDX-License-Identifier: GPL-2.0
/* The PF and its VFs on PCI. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/dma-map-ops.h>
#include <linux/dma-mapping.h>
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
}

static const struct revere_backend_ops revere_pci_ops = {
	.alloc = revere_pci_alloc,
	.free = revere_pci_free,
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
	ret = devm_add_action_or_reset(&pdev->dev, put_function, fn);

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

static void revere_pci_reset_prepare(struct pci_dev *pdev)
{
	revere_hold(pci_get_drvdata(pdev), true);
}

static void revere_pci_reset_done(struct pci_dev *pdev)
{
	revere_hold(pci_get_drvdata(pdev), false);
}

static const struct pci_error_handlers revere_pci_error_handlers = {
	.reset_prepare = revere_pci_reset_prepare,
	.reset_done = revere_pci_reset_done,
};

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
