# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# The guest's kernels. Each result folder has "Image", "kdir" to build modules
# against, "release", and "root" with the kernel's own modules.

LINUX_SERIES=6.12
KERNEL_MAKE=(make -j "$(nproc)" ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-)

# unpack_headers ARCH: the newest of the series; leaves "kdir" and "release".
unpack_headers()
{
	local arch=$1 release version

	release=$(private_apt apt-cache pkgnames "linux-headers-$LINUX_SERIES." |
		sed -n "s/^linux-headers-\([^-]*-$arch\)$/\1/p" | sort -V | tail -n 1)
	[[ $release ]] || die "Debian's archive has no Linux $LINUX_SERIES for $arch"
	version=${release%-*}
	unpack_packages headers "linux-headers-$release:$arch" "linux-headers-$version-common" \
		"linux-kbuild-$version"
	ln -sfn "headers/usr/src/linux-headers-$release" kdir
	# Debian's Makefile names the common headers by their installed path.
	sed -i "s| /usr/src/| $PWD/headers/usr/src/|" kdir/Makefile
	echo "$release" >release
}

fetch_stock_kernel()
{
	local release module

	unpack_headers arm64
	release=$(<release)
	unpack_packages image "linux-image-$release-unsigned:arm64"
	cp "image/boot/vmlinuz-$release" Image
	depmod -b image "$release"

	rm -rf root
	mkdir -p "root/usr/lib/modules/$release/kernel"
	cp "image/lib/modules/$release"/modules.{order,builtin*} "root/usr/lib/modules/$release"
	modprobe -C /dev/null -d image -S "$release" --show-depends -a "${GUEST_MODULES[@]}" |
		awk '$1 == "insmod" { print $2 }' | sort -u | while read -r module; do
		xz -dcf "$module" >"root/usr/lib/modules/$release/kernel/$(basename "$module" .xz)"
	done
	rm -r image
}

fetch_x86_headers()
{
	unpack_headers amd64
}

fetch_linux_source()
{
	unpack_packages package "linux-source-$LINUX_SERIES"
	mkdir -p src
	xz -dc -T 0 "package/usr/src/linux-source-$LINUX_SERIES.tar.xz" |
		tar -x -C src --strip-components 1 --no-same-owner --exclude '*/drivers/gpu/drm/amd/include'
	rm -r package
}

build_debug_kernel()
{
	local make=("${KERNEL_MAKE[@]}" -C "$LINUX_SOURCE" O="$PWD/kdir")

	once configure configure_kernel "$LAB/kernel/debug.config"
	"${make[@]}" Image modules
	"${make[@]}" modules_install INSTALL_MOD_PATH="$PWD/root/usr" DEPMOD=true
	rm -f root/usr/lib/modules/*/build
	cp kdir/arch/arm64/boot/Image Image
	cp kdir/include/config/kernel.release release
}

build_tiny_x86_kernel()
{
	local make=(make -j "$(nproc)" ARCH=x86_64 -C "$LINUX_SOURCE" O="$PWD/kdir")

	once configure configure_kernel "$LAB/kernel/x86.config"
	"${make[@]}" bzImage modules
	cp kdir/arch/x86/boot/bzImage Image
	cp kdir/include/config/kernel.release release
}

# configure_kernel FILE: tinyconfig and FILE, with the caller's $make.
configure_kernel()
{
	local wanted=$1

	"${make[@]}" tinyconfig
	cat "$wanted" >>kdir/.config
	"${make[@]}" olddefconfig
	if grep '^CONFIG_' "$wanted" | grep -vxFf kdir/.config; then
		die "error: the options above did not take effect"
	fi
}

# Sets LINUX_SOURCE.
prepare_linux_source()
{
	local folder

	folder=$CACHE/linux-source-$({ echo "$CODENAME"; declare -f fetch_linux_source; } | digest)
	cached "$folder" "fetching the source of Linux $LINUX_SERIES" fetch_linux_source
	LINUX_SOURCE=$folder/src
}

# kernel_key CONFIG: what a kernel that we build depends on.
kernel_key()
{
	{
		echo "$LINUX_SOURCE"
		grep CONFIG_ "$LAB/kernel/$1"
	} | digest
}

# prepare_kernel stock|debug|x86|x86-tiny: sets KERNEL to its folder. x86 has headers only.
prepare_kernel()
{
	case $1 in
	stock)
		KERNEL=$CACHE/stock-$({
			echo "$CODENAME ${GUEST_MODULES[*]}"
			declare -f unpack_headers fetch_stock_kernel
		} | digest)
		cached "$KERNEL" "fetching Debian's arm64 Linux $LINUX_SERIES" fetch_stock_kernel
		;;
	debug)
		need_packages "${KERNEL_PACKAGES[@]}"
		prepare_linux_source
		KERNEL=$CACHE/debug-$(kernel_key debug.config)
		cached "$KERNEL" "building the debug kernel (about 10 minutes)" build_debug_kernel
		;;
	x86)
		KERNEL=$CACHE/x86-$({ echo "$CODENAME"; declare -f unpack_headers; } | digest)
		cached "$KERNEL" "fetching Debian's x86-64 kernel headers" fetch_x86_headers
		;;
	x86-tiny)
		need_packages "${KERNEL_PACKAGES[@]}"
		prepare_linux_source
		KERNEL=$CACHE/x86-tiny-$(kernel_key x86.config)
		cached "$KERNEL" "building a small x86-64 kernel (about 3 minutes)" build_tiny_x86_kernel
		;;
	esac
}
