#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# The NMI watchdog can start while an ordinary user counts. It gets no counter if
# it is turned on while root is in direct mode, and "pmc doctor" then says so.
# lab: intel-6.1-shared
# shellcheck source=tests/guest/access/lib/user.sh
. "$HWPMC_TOP/tests/guest/access/lib/user.sh"

watchdog=/proc/sys/kernel/nmi_watchdog

# turn_on_during [PREFIX]...
turn_on_during() {
	echo 0 >$watchdog
	background "$@" pmcstat -p instructions,usr -o /dev/null sleep 1000
	wait_until is_waiting $job
	echo 1 >$watchdog
	kill $job
	wait $job || :
	expect_status 0 pmc doctor
}

at_exit "echo 0 >$watchdog; echo 1 >$watchdog"
let_users_in

# shellcheck disable=SC2086 # a command with its arguments
turn_on_during $user
expect_match out '^note +mode +shared.*watchdog'
expect_no_match out '^note +watchdog'

turn_on_during
expect_match out '^note +watchdog +it is on but has no counter'
