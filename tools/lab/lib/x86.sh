# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# A guest without any Arm hardware: a small x86-64 kernel, busybox and our modules.

X86_BUILD=$LAB_BUILD/x86-tiny

fetch_x86_root()
{
	unpack_packages package busybox-static
	mkdir -p root/{bin,proc,sys}
	cp package/bin/busybox root/bin
}

build_x86_root()
{
	local modules

	build_modules x86-tiny
	modules=$X86_BUILD/root/lib/modules/$(<"$KERNEL/release")
	rm -rf "$X86_BUILD/root"
	cp -r "$busybox/root" "$X86_BUILD"
	mkdir -p "$modules"
	cp "$X86_BUILD"/modules/*.ko "$modules"
	depmod -b "$X86_BUILD/root" "${modules##*/}"
	pack "$X86_BUILD/root" >"$X86_BUILD/initramfs.new"
	mv "$X86_BUILD"/initramfs{.new,}
}

# Sets KERNEL and INITRAMFS.
prepare_x86_guest()
{
	local busybox

	[[ $(uname -m) == x86_64 ]] || die "the x86-64 guest is built only on x86-64"
	need_packages "${LAB_PACKAGES[@]}" "${X86_PACKAGES[@]}"
	prepare_kernel x86-tiny
	busybox=$CACHE/busybox-$({ echo "$CODENAME"; declare -f fetch_x86_root; } | digest)
	cached "$busybox" "fetching busybox for x86-64" fetch_x86_root
	update_initramfs x86-tiny "$busybox" "building the modules for x86-64" build_x86_root
}
