#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# The module finds the PMU even when it is loaded without CAP_PERFMON, as happens
# at boot under SELinux, and an ordinary user can be the first to count and
# sample.
# lab: hybrid-shared arm64-direct big-little-*
# shellcheck source=tests/guest/access/lib/user.sh
. "$HWPMC_TOP/tests/guest/access/lib/user.sh"

# as_first_user MODE BACKEND
as_first_user() {
	rmmod hwpmc
	setpriv --bounding-set -perfmon,-sys_admin insmod "$HWPMC_KO" mode="$1"
	chmod 666 /dev/pmc
	expect_status 0 as_user pmcstat -p instructions "$loop"
	expect_loops "instructions with mode=$1" "$(column err 1)" 1
	expect_backend "$2"
	expect_status 0 as_user pmcstat -n 5000000 -P instructions --folded - "$loop"
	# Each type of core counts its own period.
	expect_between "samples with mode=$1" \
		"$(awk '{ sum += $NF } END { print sum }' out)" 18 22
}

mode=$(cat /sys/module/hwpmc/parameters/mode)
at_exit "rmmod hwpmc; insmod $HWPMC_KO mode=$mode"
let_users_in
[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -gt 0 ] ||
	fail "this kernel lets anyone make a CPU's counter"

as_first_user "$mode" shared
if [ "$HWPMC_EXPECT_BACKEND" = direct ]; then
	as_first_user direct direct
fi
