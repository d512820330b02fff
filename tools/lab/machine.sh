# shellcheck shell=bash disable=SC2034,SC2054
# SPDX-License-Identifier: GPL-2.0
#
# The machine that the lab emulates.

# dtb-randomness would make each boot differ; -seed then decides the KASLR offset.
BOARD=virt,gic-version=3,iommu=smmuv3,acpi=off,dtb-randomness=off

# Pointer authentication and scalable vectors are slow to emulate.
CPU=max,pauth=off,sve=off,sme=off

MEMORY=2G

DEVICES=(
	# On the root bus: behind a root port, all VFs would share one IOMMU group.
	-device revere,addr=1.0
)
