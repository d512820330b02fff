# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# The one file that users of the lab's functions source.

set -euo pipefail
shopt -s extglob nullglob inherit_errexit

LAB=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
ROOT=$(realpath "$LAB/../..")
# depmod and modprobe are not on an ordinary user's path.
PATH=$PATH:/usr/sbin:/sbin
# The lab's builds must not inherit the variables of a make that started it.
unset MAKEFLAGS MAKELEVEL MFLAGS ARCH CROSS_COMPILE KDIR CC CFLAGS CPPFLAGS LDFLAGS

. "$LAB/packages.sh"
. "$LAB/lib/cache.sh"
. "$LAB/lib/apt.sh"
. "$LAB/lib/qemu.sh"
. "$LAB/lib/kernel.sh"
. "$LAB/lib/guest.sh"
. "$LAB/lib/x86.sh"
