/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _REVERE_PCI_H
#define _REVERE_PCI_H

int revere_pci_init(void);
void revere_pci_exit(void);

#endif /* _REVERE_PCI_H */
