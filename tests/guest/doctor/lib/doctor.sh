# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=sh
# Helpers for the tests of "pmc doctor".

# shellcheck source=tests/guest/tools/lib/live.sh
. "$HWPMC_TOP/tests/guest/tools/lib/live.sh"

release=$(uname -r)

# expect_finding FINDING [REMEDY]: ./out has the finding, and that remedy under
# it.
expect_finding() {
	expect_match out "^$1"
	[ $# -gt 1 ] || return 0
	awk -v finding="^$1" '/^[^ ]/ { ours = $0 ~ finding } ours' out >finding
	expect_match finding "^ +remedy: .*$2"
}

# expect_failure FINDING REMEDY [COMMAND PREFIX]...
expect_failure() {
	failure=$1 cure=$2
	shift 2
	expect_status 69 "$@" pmc doctor
	expect_finding "FAIL +$failure" "$cure"
	expect_no_match out '^hwpmc works'
}

# set_for_test FILE VALUE
set_for_test() {
	at_exit "echo $(cat "$1") >$1"
	echo "$2" >"$1"
}

as_user() {
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

# From here on, the kernel's folder of modules is empty and writable.
own_modules() {
	mv /lib/modules /lib/modules.lab
	at_exit 'rm -r /lib/modules; mv /lib/modules.lab /lib/modules'
	mkdir -p "/lib/modules/$release"
}

# install_module FILE [RELEASE]
install_module() {
	mkdir -p "/lib/modules/${2:-$release}/extra"
	cp "$1" "/lib/modules/${2:-$release}/extra/hwpmc.ko"
	depmod "${2:-$release}" 2>/dev/null
}
