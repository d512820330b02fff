# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# lab: --cpus 2
# lab: --cpus 1 --icount
#
# The lab's Revere device, as a user of VFIO sees it. No project module is loaded.

. "$TESTS/lib/tap.sh"
. "$TESTS/lib/revere_vfio.sh"

PF=/sys/bus/pci/devices/0000:00:01.0

bind_revere_to_vfio

test_is_where_arms_client_looks_by_default()
{
	assert_eq "$(<$PF/vendor) $(<$PF/device) $(<$PF/class)" '0x13b5 0xff81 0x120000'
	assert_eq "$(basename "$(readlink $PF/iommu_group)")" 0 "IOMMU group"
	assert_eq "$(<$PF/reset_method)" flr
}

test_inverter()
{
	revere_vfio inverter 3 0 0
	revere_vfio inverter 5 0 0
	revere_vfio inverter 8 0 0
}

test_inverter_with_two_ami_hws()
{
	revere_vfio inverter 8 0 1
	revere_vfio inverter 4 7 2
}

test_loopback()
{
	revere_vfio loopback 3 0 0
	revere_vfio loopback 8 0 0
}

test_dma_agent()
{
	revere_vfio dma 8 0 0
	revere_vfio dma 3 1 0
}

test_batches()
{
	revere_vfio batches
}

test_msix()
{
	revere_vfio interrupts
}

test_flr()
{
	revere_vfio flr
}

test_smmu_faults()
{
	revere_vfio smmu-faults
	assert_contains "$(dmesg)" 'event 0x10 received'
}

test_dma_needs_bus_mastering()
{
	revere_vfio no-bus-master
}

test_dma_cannot_reach_the_registers()
{
	revere_vfio dma-to-bar
}

test_each_vf_has_an_iommu_group()
{
	echo 16 >$PF/sriov_numvfs
	assert_eq "$(realpath $PF/iommu_group $PF/virtfn*/iommu_group | sort -u | wc -l)" 17
	assert_eq "$(<$PF/virtfn15/device) $(<$PF/virtfn15/reset_method)" '0xff82 flr'
	echo 0 >$PF/sriov_numvfs
}

test_vfs()
{
	revere_vfio vfs
}

run_tests
