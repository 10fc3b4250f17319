#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# "pmc doctor" names each reason for which a user cannot open the device.
# lab: amd-6.12-direct

# shellcheck source=tests/guest/doctor/lib/doctor.sh
. "$HWPMC_TOP/tests/guest/doctor/lib/doctor.sh"

at_exit "chmod $(stat -c %a /dev/pmc) /dev/pmc; chgrp $(stat -c %g /dev/pmc) /dev/pmc"
chmod 600 /dev/pmc
expect_failure 'access +only root' 'its rule' as_user

echo pmc:x:4242: >group
mount --bind group /etc/group
at_exit 'umount /etc/group'
chgrp pmc /dev/pmc
chmod 660 /dev/pmc
expect_failure 'access .*group pmc, and you are not' 'usermod -aG pmc' as_user
echo pmc:x:4242:daemon,nobody >group
expect_failure 'access +you joined' 'newgrp pmc' as_user

expect_status 0 setpriv --reuid 65534 --regid 65534 --groups 4242 \
	pmc doctor --selftest
expect_finding 'note +access .*your own processes' CAP_PERFMON
expect_finding 'skip +whole CPU'
expect_finding 'ok +addresses'

expect_failure 'access .*missing, as in a container' 'device /dev/pmc' \
	unshare -m sh -c 'mount -t tmpfs none /dev; exec "$@"' -
