# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
#
# Each way of installing, as a series of steps. steps/ROUTE.sh defines them.

: "${work:?}"

# Compiling the module under emulation would take half an hour. So DKMS does that
# once, in a chroot, and is told elsewhere that building means copying the result.
build_module() {
	[[ ! -e $work/hwpmc.ko ]] || return 0
	root_new dkms
	root_add_repository dkms
	root_step dkms dkms_build
	cp "$work/dkms/srv/hwpmc.ko" "$work"
}

root_add_module() {
	build_module
	as_root cp "$work/hwpmc.ko" "$work/$1/srv"
	root_step "$1" use_built_module
}

route_dkms() {
	build_module
	guest_new dkms
	guest_step 6.12 dkms_booted
}

route_source() {
	root_new source
	root_add_repository source
	root_add_cache source pmu-events
	root_step source source_build
	root_step source source_destdir
	root_step source source_prefix
	root_add_module source
	guest_new source
	guest_step 6.12 source_install
	guest_step 6.12 source_rebooted
}

build_debs() {
	root_new builder
	root_add_repository builder
	root_add_cache builder pmu-events
	root_step builder deb_build
	root_step builder deb_lintian
}

route_deb() {
	build_debs
	root_new deb
	as_root cp "$work"/builder/srv/*.deb "$work/deb/srv"
	root_step deb deb_dependencies
	root_add_module deb
	guest_new deb
	guest_step 6.12 deb_install
	guest_step 6.12 deb_rebooted

	root_step deb deb_second_kernel
	guest_new deb
	guest_step 6.1 expect_working
}

route_user() {
	"${vm:?}/prepare"
	root_new user
	root_add_repository user
	root_add_cache user boot kernels pmu-events qemu
	root_step user user_develop
}
