/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SIM_REVERE_LAB_H
#define _SIM_REVERE_LAB_H

#include <linux/pci.h>

int revere_lab_inject(struct pci_dev *pf, u64 request);
int revere_lab_pci_error(struct pci_dev *pf, bool fatal);

#endif /* _SIM_REVERE_LAB_H */
