# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=sh
# For scripts that run the tools as an ordinary user.

# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

# Each of these prefixes runs a command as another user, without changing its pid.
user='setpriv --reuid 65534 --regid 65534 --clear-groups'
# shellcheck disable=SC2034
other_user='setpriv --reuid 65533 --regid 65533 --clear-groups'

as_user() {
	$user "$@"
}

let_users_in() {
	at_exit 'chmod 600 /dev/pmc'
	chmod 666 /dev/pmc
	chmod 777 .
}
