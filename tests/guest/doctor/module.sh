#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# "pmc doctor" recognises a module that is missing, not loaded, or not the right
# one.
# lab-ci: amd-6.12-direct

# shellcheck source=tests/guest/doctor/lib/doctor.sh
. "$HWPMC_TOP/tests/guest/doctor/lib/doctor.sh"

# altered FIELD: writes altered.ko, with another first character in that modinfo
# field.
altered() {
	sed "s/\\x00$1=./\\x00$1=9/" module.ko >altered.ko
	! cmp -s module.ko altered.ko || sed -i "s/\\x00$1=./\\x00$1=8/" altered.ko
}

strip -g -o module.ko "$HWPMC_KO"
own_modules
rmmod hwpmc
# shellcheck disable=SC2016 # expanded at the exit
at_exit 'rmmod hwpmc || :; insmod "$HWPMC_KO"'
expect_failure 'module +not installed' 'hwpmc-dkms'
expect_finding 'FAIL +module' "install linux-headers-$(uname -r | cut -d . -f 1,2)"

install_module module.ko 5.10.0-1
mkdir "/lib/modules/$release/build"
expect_failure 'module +installed for Linux 5.10.0-1, but not' 'dkms install'
expect_no_match out linux-headers

altered vermagic
install_module altered.ko
expect_failure 'module .*built for Linux 9\.' 'dkms remove.*dkms install'

install_module module.ko
expect_failure 'module +installed, but not loaded' 'modprobe hwpmc' as_user
modprobe hwpmc
expect_status 0 pmc doctor
expect_finding 'ok +module'

altered srcversion
install_module altered.ko
expect_status 0 pmc doctor
expect_finding 'note +module .*another build is installed' 'modprobe -r hwpmc'

altered version
install_module altered.ko
modprobe -r hwpmc
modprobe hwpmc
expect_status 0 pmc doctor
expect_finding 'note +module +version 9.*but the tools' 'one release'

# A device that does not speak our interface.
expect_failure 'access .*does not answer as hwpmc does' 'came with libpmc' \
	unshare -m sh -c 'mount --bind /dev/null /dev/pmc; exec "$@"' -
