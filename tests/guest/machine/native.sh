#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# The tests of `make test-native` pass with a guest in place of the user's machine,
# and leave its settings and modules as they were. Without the device they say so.
# They lift no throttle, so the guest's clock has to follow its instructions.
# lab: icount-shared

# shellcheck source=tests/lib.sh
. "$HWPMC_TOP/tests/lib.sh"

# The kernel lowers perf_event_max_sample_rate by itself, so that one is left out.
state() {
	grep -r . /sys/module/hwpmc/parameters /sys/bus/event_source/devices/cpu/rdpmc \
		/proc/sys/kernel/nmi_watchdog /proc/sys/kernel/randomize_va_space \
		/proc/sys/kernel/perf_event_paranoid /proc/sys/kernel/perf_cpu_time_max_percent
	cut -d ' ' -f 1 /proc/modules
	# Loading the module again would make a new node.
	stat -c '%i %a %u %g' /dev/pmc
}

export BUILD="$HWPMC_BUILD"
before=$(state)
status=0
"$HWPMC_TOP/tests/run" -n -s native >results || status=$?
cat results
expect_equal "the runner's status" $status 0
expect_match results '^[1-9][0-9]* passed, 0 failed, 0 skipped$'
expect_equal 'the state of the machine' "$(state)" "$before"

touch plain-file
# shellcheck disable=SC2016 # for the inner shell
expect_status 1 unshare --mount sh -c \
	'mount --bind plain-file /dev/pmc && exec "$0" -n -s native' "$HWPMC_TOP/tests/run"
expect_match err 'there is no /dev/pmc'
