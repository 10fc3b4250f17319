#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# "pmc doctor" explains a kernel that is locked down, as by Secure Boot, and
# refuses the module. The module cannot be loaded again, so this is its guest's
# last test.
# lab: lockdown

# shellcheck source=tests/guest/doctor/lib/doctor.sh
. "$HWPMC_TOP/tests/guest/doctor/lib/doctor.sh"

security=/sys/kernel/security
[ -e $security/lockdown ] || mount -t securityfs securityfs $security
grep -qF '[confidentiality]' $security/lockdown ||
	echo confidentiality >$security/lockdown
expect_status 0 pmc doctor --selftest
expect_finding 'note +access .*locked down' lockdown=integrity
expect_finding 'skip +samples'

strip -g -o module.ko "$HWPMC_KO"
xz -dcf "$(modinfo -n msr)" >debians.ko
sign=$(realpath "/lib/modules/$release/build/scripts/sign-file")
own_modules
rmmod hwpmc
install_module module.ko
expect_status 1 modprobe hwpmc
expect_failure 'module .*Secure Boot.*has none' 'mokutil --import'

openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-384 -nodes \
	-subj '/CN=A key of our own' -keyout key.pem -out key.pem 2>/dev/null
"$sign" sha256 key.pem key.pem module.ko
install_module module.ko
expect_status 1 modprobe hwpmc
expect_failure 'module .*"A key of our own" is not enrolled' 'mokutil --import'
expect_failure 'module .*may not be enrolled' 'mokutil --import' as_user

# One of the kernel's own modules stands in for ours with an enrolled key.
install_module debians.ko
expect_failure 'module +installed, but not loaded' modprobe
