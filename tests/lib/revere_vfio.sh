# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# Give the lab's Revere device, and any VFs to come, to vfio-pci.
bind_revere_to_vfio()
{
	modprobe vfio_iommu_type1
	modprobe vfio-pci ids=13b5:ff81,13b5:ff82 enable_sriov=1
}
