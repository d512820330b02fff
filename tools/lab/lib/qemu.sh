# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Debian's QEMU source, built with the models. One build tree serves every
# checkout, so that a change to a model recompiles only that model.

QEMU_SERIES=10.0

fetch_qemu()
{
	local version

	rm -rf src qemu_*
	version=$(private_apt apt-cache showsrc --only-source qemu |
		sed -n "s/^Version: \(1:$QEMU_SERIES\..*\)/\1/p" | sort -V | tail -n 1)
	[[ $version ]] || die "Debian's archive has no source of QEMU $QEMU_SERIES"
	private_apt apt-get source --download-only --only-source "qemu=$version"
	dpkg-source -x --no-copy qemu_*.dsc src
	rm qemu_*
	unpack_packages meson "meson${BACKPORTS:+/$BACKPORTS}"

	printf 'CONFIG_%s=y\n' ARM_VIRT ARM_V7M VIRTIO_SERIAL VIRTIO_9P \
		>src/configs/devices/aarch64-softmmu/lab.mak
	echo "subdir('armscope')" >>src/hw/meson.build
	# Setting up QEMU's own tests takes longer than all the rest of configure.
	sed -i "/^ *subdir('tests')/d" src/meson.build
}

configure_qemu()
{
	rm -rf build
	mkdir build
	(cd build && ../src/configure --python=/usr/bin/python3 --target-list=aarch64-softmmu \
		--without-default-features --without-default-devices --with-devices-aarch64=lab \
		--enable-tcg --enable-fdt=system --enable-virtfs --enable-attr \
		--disable-debug-info --disable-qom-cast-debug --disable-download --disable-werror \
		--disable-stack-protector --disable-install-blobs)
}

# Lay out all that we add to QEMU or change in it, under "staged".
stage_qemu_changes()
{
	local ours=staged/hw/armscope patch file

	rm -rf staged
	mkdir -p pristine "$ours"
	for patch in "$LAB"/qemu/patches/*.patch; do
		sed -n 's|^--- a/\([^[:space:]]*\).*|\1|p' "$patch" | while read -r file; do
			[[ -e pristine/$file ]] || install -D -m 644 "src/$file" "pristine/$file"
		done
	done
	cp -r pristine/. staged
	for patch in "$LAB"/qemu/patches/*.patch; do
		patch -p1 -d staged --no-backup-if-mismatch -i "$patch"
	done

	cp -r "$LAB"/qemu/*.[ch] "$ROOT/drivers/sim/model" "$ROOT/include/armscope" "$ours"
	# Interfaces that change within the series
	if grep -q pcie_sriov_vf_register_bar src/include/hw/pci/pcie_sriov.h; then
		echo '#define HAVE_VF_REGISTER_BAR'
	fi >"$ours/qemu_features.h"
	{
		echo "arm_ss.add(declare_dependency(include_directories: '.'))"
		(cd "$ours" && printf "arm_ss.add(files('%s'))\n" *.c)
		echo "arm_ss.add(declare_dependency(link_whole: static_library('models', ["
		(cd "$ours" && find model -name '*.c' -printf "  '%p',\n" | sort)
		echo "], c_args: ['-ffreestanding', '-Wextra', '-Werror'])))"
	} >"$ours/meson.build"
}

# Files that are already right keep their time stamps, and so their objects.
apply_qemu_changes()
{
	local file

	mkdir -p src/hw/armscope
	(cd src && find hw/armscope -type f) | while read -r file; do
		[[ -e staged/$file ]] || rm "src/$file"
	done
	(cd staged && find . -type f) | while read -r file; do
		cmp -s "staged/$file" "src/$file" || install -D -m 644 "staged/$file" "src/$file"
	done
}

build_qemu()
{
	local result=$PWD tree

	tree=$CACHE/qemu-tree-$(declare -f fetch_qemu configure_qemu | digest)-$CODENAME
	mkdir -p "$tree"
	cd "$tree" || return
	exec 7>.lock
	flock 7
	export PYTHONPATH=$tree/meson/usr/lib/python3/dist-packages
	once fetch fetch_qemu
	stage_qemu_changes
	apply_qemu_changes
	once configure configure_qemu
	ninja -C build -j "$(nproc)" qemu-system-aarch64
	cp build/qemu-system-aarch64 "$result"
}

# Sets QEMU.
prepare_qemu()
{
	local folder

	folder=$CACHE/qemu-$({
		echo "$CODENAME"
		cd "$ROOT" && find tools/lab/lib/qemu.sh tools/lab/qemu drivers/sim/model \
			include/armscope -type f -print0 | sort -z | xargs -0 sha256sum
	} | digest)
	cached "$folder" "building QEMU $QEMU_SERIES with the models (minutes, the first time)" \
		build_qemu
	# shellcheck disable=SC2034
	QEMU=$folder/qemu-system-aarch64
}
