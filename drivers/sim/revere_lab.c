// SPDX-License-Identifier: GPL-2.0
/* Faults for the lab's PCI device, which revere.ko drives meanwhile. */

#include <linux/cleanup.h>
#include <linux/io.h>

#include <armscope/revere_impl.h>

#include "revere_lab.h"

/* Writes @request to REVERE_INJECT, which only the model has. */
static int write_if_lab(struct pci_dev *pf, u64 request)
{
	void __iomem *regs = pci_iomap(pf, REVERE_REGS_BAR, PAGE_SIZE);
	bool is_lab;
	u64 iidr;

	if (!regs)
		return -ENOMEM;
	iidr = readq(regs + REVERE_IIDR);
	is_lab = revere_iidr_is_known(iidr) &&
		 FIELD_GET(REVERE_IIDR_PRODUCT, iidr) == REVERE_PRODUCT_LAB;
	if (is_lab)
		writeq(request, regs + REVERE_INJECT);
	pci_iounmap(pf, regs);
	return is_lab ? 0 : -EOPNOTSUPP;
}

int revere_lab_inject(struct pci_dev *pf, u64 request)
{
	guard(device)(&pf->dev);
	return pf->driver && pci_is_enabled(pf) ? write_if_lab(pf, request) : -ENODEV;
}

enum recovery_step {
	DETECTED,
	DETECTED_FROZEN,
	MMIO_ENABLED,
	SLOT_RESET,
	RESUME,
};

static pci_ers_result_t tell(struct pci_dev *pdev, enum recovery_step step)
{
	const struct pci_error_handlers *handlers;

	guard(device)(&pdev->dev);
	pdev->error_state = step == DETECTED_FROZEN ? pci_channel_io_frozen : pci_channel_io_normal;
	if (!pdev->driver)
		return PCI_ERS_RESULT_NONE;
	handlers = pdev->driver->err_handler;
	if (!handlers || !handlers->error_detected)
		return PCI_ERS_RESULT_NO_AER_DRIVER;

	if (step <= DETECTED_FROZEN)
		return handlers->error_detected(pdev, pdev->error_state);
	if (step == MMIO_ENABLED && handlers->mmio_enabled)
		return handlers->mmio_enabled(pdev);
	if (step == SLOT_RESET && handlers->slot_reset)
		return handlers->slot_reset(pdev);
	if (step == RESUME && handlers->resume)
		handlers->resume(pdev);
	return PCI_ERS_RESULT_NONE;
}

/* Tells the PF and then its VFs, in the order of the bus. Returns a bit for each vote. */
static unsigned long tell_all(struct pci_dev *pf, enum recovery_step step)
{
	unsigned long votes = BIT((__force unsigned int)tell(pf, step));
	struct pci_dev *vf = NULL;

	while ((vf = pci_get_device(REVERE_PCI_VENDOR, REVERE_PCI_DEVICE_VF, vf))) {
		if (pci_physfn(vf) == pf)
			votes |= BIT((__force unsigned int)tell(vf, step));
	}
	return votes;
}

#define VOTE(result)	BIT((__force unsigned int)PCI_ERS_RESULT_##result)
#define GIVING_UP	(VOTE(DISCONNECT) | VOTE(NO_AER_DRIVER))

/**
 * revere_lab_pci_error() - take the drivers of a device through recovery from a PCI error
 * @pf: the PF
 * @fatal: the channel freezes, and the device loses all its state
 *
 * AER needs a root port, and behind one the lab's VFs would share an IOMMU
 * group. So this plays the PCI core's part, with an FLR for the link's reset.
 *
 * Return: 0, or -EIO if a driver did not recover.
 */
int revere_lab_pci_error(struct pci_dev *pf, bool fatal)
{
	unsigned long votes = tell_all(pf, fatal ? DETECTED_FROZEN : DETECTED);

	if (fatal && pcie_flr(pf))
		return -EIO;
	if (!(votes & (GIVING_UP | VOTE(NEED_RESET))))
		votes = tell_all(pf, MMIO_ENABLED);
	if (!(votes & GIVING_UP) && votes & VOTE(NEED_RESET))
		votes = tell_all(pf, SLOT_RESET);
	if (votes & GIVING_UP)
		return -EIO;
	tell_all(pf, RESUME);
	return 0;
}
