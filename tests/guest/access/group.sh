#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# The udev rule opens the device to the group pmc, and to nobody else.
# lab-ci: amd-6.12-direct
# shellcheck source=tests/lib.sh
. "$HWPMC_TOP/tests/lib.sh"

at_exit 'umount /etc/group; rm -r /run/udev; chgrp 0 /dev/pmc; chmod 600 /dev/pmc'
echo pmc:x:4242: | cat /etc/group - >group
mount --bind group /etc/group
install -Dm644 -t /run/udev/rules.d "$HWPMC_TOP/kmod/system/60-hwpmc.rules"
expect_status 0 udevadm test /sys/class/misc/pmc
expect_equal '/dev/pmc' "$(stat -c '%u %g %a' /dev/pmc)" '0 4242 660'

# The checkout may lie where other users cannot go.
cp -a "$HWPMC_BUILD/bin" "$HWPMC_BUILD/lib" .
as_user='setpriv --reuid 65534 --regid 65534'
# shellcheck disable=SC2086 # a command with its arguments
{
	expect_status 0 $as_user --groups 4242 bin/pmcstat -p instructions /bin/true
	expect_match err 'user mode'
	expect_match err '^ +[1-9][0-9]+ $'
	expect_status 69 $as_user --clear-groups bin/pmcstat -p instructions /bin/true
	expect_match err 'join the group pmc'
}
