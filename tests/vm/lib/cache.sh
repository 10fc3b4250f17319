# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash source-path=SCRIPTDIR
#
# Filling the cache.  Each step does nothing when its result is there already.

. "${vm:?}/lib/apt.sh"
. "$vm/lib/boot.sh"
. "$vm/lib/kernel.sh"
. "$vm/lib/qemu.sh"
. "$vm/lib/root.sh"

# prepare_headers KERNEL
prepare_headers() {
	local arch

	table_row kernels "$1" >/dev/null
	arch=$(kernel_arch "$1")
	locked "kernel-$1" kernel_unpack "$1"
}

# Unpacks the root file system of the architecture $arch.
prepare_root() {
	[[ $arch == amd64 ]] || locked "root-$arch" root_unpack
}

# prepare_guest KERNEL
prepare_guest() {
	local arch

	prepare_headers "$1"
	arch=amd64 locked boot boot_unpack
	arch=$(kernel_arch "$1")
	prepare_root
	locked "kernel-$1" initramfs_build "$1"
}

# prepare_qemu [TARGET]
prepare_qemu() {
	set -- "${1-x86_64}"
	[[ $1 != none ]] || die "the lab only compiles for this architecture"
	# Do not queue behind the build of some other checkout's model.
	[[ -e $(qemu_binary "$1") ]] || locked "$(qemu_model "$1")" qemu_build "$1"
}
