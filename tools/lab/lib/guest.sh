# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# The guest's root file system. It lives in memory, as an initramfs: a disk's
# timing would differ from run to run. Debian's part is cached; the project's
# part is built in the checkout.

LAB_BUILD=$ROOT/build/lab

# pack FOLDER [FIND-TEST...]: the folder as a cpio archive that repeats exactly.
pack()
{
	(cd "$1" && find . -mindepth 1 "${@:2}" -print0 | sort -z |
		cpio --quiet -0 -o -H newc -R 0:0 --reproducible)
}

fetch_debian_root()
{
	unpack_arm64_system root "linux-perf${BACKPORTS:+/$BACKPORTS}" \
		"${GUEST_PACKAGES[@]}" "${LIBRARY_PACKAGES[@]}"
	# perf's scripting languages would double the time of a boot.
	rm -rf root/usr/bin/{perl,python}* root/usr/lib/python3* root/usr/share/perl* \
		root/usr/lib/*/{gconv,perl,perl-base}
	mkdir -p root/{dev,mnt,proc,root,run,sys,tmp}
	printf '%s\n' root:x:0:0::/root:/bin/bash nobody:x:65534:65534::/tmp:/bin/bash \
		>root/etc/passwd
	printf '%s\n' root:x:0: nogroup:x:65534: >root/etc/group
	# The development files stay on the host, for the cross compiler.
	pack root ! -path './usr/include/*' ! -name '*.a' ! -name '*.o' >root.cpio
}

# Sets DEBIAN_ROOT.
prepare_debian_root()
{
	DEBIAN_ROOT=$CACHE/root-$({
		echo "$CODENAME ${GUEST_PACKAGES[*]} ${LIBRARY_PACKAGES[*]}"
		declare -f fetch_debian_root
	} | digest)
	cached "$DEBIAN_ROOT" "fetching the guest's Debian packages" fetch_debian_root
}

# build_modules NAME [MAKE-ARGUMENT...]: for $KERNEL, into $LAB_BUILD/NAME/modules.
build_modules()
{
	local target=(ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-)

	[[ $1 == x86* ]] && target=()
	# Nothing in the guest reads a module's BTF, which takes seconds to make.
	make -C "$ROOT" -j "$(nproc)" modules KDIR="$KERNEL/kdir" W=1 KCFLAGS=-Werror \
		CONFIG_DEBUG_INFO_BTF_MODULES= MODULES="$LAB_BUILD/$1/modules" "${target[@]}" "${@:2}"
}

build_guest_tools()
{
	local sysroot=--sysroot=$DEBIAN_ROOT/root

	make -C "$ROOT" -j "$(nproc)" tools examples guest-programs BUILD=build/lab/tools WERROR=1 \
		CROSS_COMPILE=aarch64-linux-gnu- CPPFLAGS="$sysroot" LDFLAGS="$sysroot"
}

# The guest's root as the host sees it, for --symfs.
link_guest_root()
{
	local root=$LAB_BUILD/root

	rm -rf "$root"
	mkdir -p "$root/usr/local" "$LAB_BUILD/tools/bin"
	ln -s "$DEBIAN_ROOT"/root/usr/!(local) "$root/usr"
	ln -s "$DEBIAN_ROOT"/root/!(usr) "$root"
	ln -s "$LAB_BUILD/tools/bin" "$root/usr/local"
}

build_initramfs()
{
	local kernel=$1 release overlay=$LAB_BUILD/$1/overlay

	build_guest_tools
	build_modules "$kernel"
	link_guest_root

	release=$(<"$KERNEL/release")
	rm -rf "$overlay"
	cp -r "$KERNEL/root" "$overlay"
	mkdir -p "$overlay/usr/local" "$overlay/usr/lib/modules/$release/extra"
	cp -r "$LAB_BUILD/tools/bin" "$overlay/usr/local"
	cp -r "$LAB"/guest/* "$ROOT/tests" "$overlay"
	find "$LAB_BUILD/$kernel/modules" -maxdepth 1 -name '*.ko' \
		-exec cp -t "$overlay/usr/lib/modules/$release/extra" {} +
	find "$overlay" -name '*.ko' -path '*/extra/*' -exec aarch64-linux-gnu-strip -g {} +
	depmod -b "$overlay/usr" "$release"
	pack "$overlay" | cat "$DEBIAN_ROOT/root.cpio" - >"$LAB_BUILD/$kernel/initramfs.new"
	mv "$LAB_BUILD/$kernel"/initramfs{.new,}
}

# update_initramfs NAME BASE DESCRIPTION COMMAND...: sets INITRAMFS, which COMMAND
# makes anew if $KERNEL, BASE or the checkout has changed.
update_initramfs()
{
	local folder=$LAB_BUILD/$1 inputs

	INITRAMFS=$folder/initramfs
	inputs=$({
		echo "$KERNEL $2"
		find "$ROOT"/{Kbuild,Makefile,drivers,include,tests,tools} -type f -printf '%p %s %T@\n'
	} | sort | digest)
	mkdir -p "$folder"
	(
		flock 9
		[[ -e $INITRAMFS && $(cat "$folder/inputs" 2>/dev/null) == "$inputs" ]] && exit
		step "$3" "$folder/log" "${@:4}"
		echo "$inputs" >"$folder/inputs"
	) 9>"$LAB_BUILD/.lock"
}

# prepare_guest stock|debug: sets QEMU, KERNEL and INITRAMFS.
prepare_guest()
{
	need_packages "${LAB_PACKAGES[@]}"
	prepare_kernel "$1"
	prepare_debian_root
	prepare_qemu
	update_initramfs "$1" "$DEBIAN_ROOT" "building the modules and tools for the $1 kernel" \
		build_initramfs "$1"
}
