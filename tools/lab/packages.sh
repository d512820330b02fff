# shellcheck shell=bash disable=SC2034
# SPDX-License-Identifier: GPL-2.0
#
# The Debian packages that the project needs, by purpose.

# What the tools link with.
LIBRARY_PACKAGES=(libelf-dev libiberty-dev libinih-dev libjson-c-dev libzstd-dev zlib1g-dev)

# On this machine: to build the tools, QEMU and the guest.
LAB_PACKAGES=(
	"${LIBRARY_PACKAGES[@]}"
	cpio dpkg-dev gcc kmod libc6-dev libfdt-dev libglib2.0-dev make ninja-build patch
	pkgconf python3-setuptools python3-tomli python3-venv xz-utils
)
if [[ $(uname -m) != aarch64 ]]; then
	LAB_PACKAGES+=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross)
fi

# On this machine: to build the debug kernel.
KERNEL_PACKAGES=(bc bison flex)

# On this machine: for the tests and the benchmarks.
TEST_PACKAGES=(git jq libcmocka-dev libopencsd-dev perl shellcheck sparse)

# On this machine: to run the x86-64 guest.
X86_PACKAGES=(qemu-system-x86)

# In the guest, besides perf and the libraries.
GUEST_PACKAGES=(bash busybox gzip jq kmod pciutils sqlite3 xz-utils)

# The stock kernel's modules that the guest gets, with all that they depend on.
GUEST_MODULES=(
	virtio_mmio virtio_console 9p 9pnet_virtio
	coresight-etm4x coresight-trbe vfio-pci vfio_iommu_type1
)
