#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# The tools report each obstacle in one line, with its remedy.
# lab: each-mode intel-6.12-direct nopmu
# lab-full: amd-and-intel

# shellcheck source=tests/guest/tools/lib/live.sh
. "$HWPMC_TOP/tests/guest/tools/lib/live.sh"

if [ "$LAB_MACHINE" = nopmu ]; then
	expect_error 71 '(no PMU|no hardware|no perf).*; .*(time|CLOCK\.PROF)' \
		pmcstat -p instructions true
	expect_status 0 pmcstat -n 1 -P time --folded - "$busy" 30
	expect_match out ';heavy [0-9]+$'
	expect_status 0 pmc stat true
	expect_match err '^ +[0-9]+  page faults'
	expect_match err 'WARNING: .*cycles.* left out: .'
	expect_no_match err '^ +[0-9]+  cycles'
	exit 0
fi

expect_error 71 'instrucions.*instructions' pmcstat -P instrucions true
# shellcheck disable=SC2046 # twelve options
expect_error 71 'counter.*; .' pmcstat $(seq 12 | sed 's/.*/-p branches/') true
# A second owner's event leaves the fixed counter to the first.
if [ "$LAB_MACHINE" = intel ]; then
	expect_status 0 pmcstat -o outer -d -p instructions pmcstat -p instructions,usr "$loop"
	expect_loops "the inner count" "$(column err 1)" 1
fi
expect_error 69 'module.*modprobe' unshare -m sh -c \
	'mount -t tmpfs none /dev; exec pmcstat -p instructions true'

# A user who is given the device measures user mode, and is told so.
mode=$(stat -c %a /dev/pmc)
trap 'chmod "$mode" /dev/pmc' EXIT
chmod 666 /dev/pmc
as_user() {
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}
expect_status 0 as_user pmcstat -p instructions "$loop"
expect_equal "the first line" "$(head -n 1 err)" '#  p/instructions '
expect_loops "a user's count" "$(column err 1)" 1
expect_match err 'WARNING: only user mode was measured'
expect_status 0 as_user pmcstat -p instructions,usr true
expect_no_match err WARNING
expect_status 0 as_user pmc stat true
expect_match err 'WARNING: only user mode was measured'
expect_error 71 CAP_PERFMON as_user pmcstat -s instructions true
expect_error 71 CAP_PERFMON as_user pmc stat-system true
expect_error 71 'process 1' as_user pmcstat -p instructions -t 1 true
expect_error 71 . as_user pmccontrol -d 1

# A count that stops at a set-uid exec is not passed off as whole.
cp /bin/true raised
chmod u+s raised
expect_status 0 as_user pmcstat -p instructions,usr ./raised
expect_match err 'WARNING: instructions,usr: .*set-uid'
