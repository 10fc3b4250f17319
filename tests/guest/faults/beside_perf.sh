#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Before, during and after a run of pmcstat, perf either counts rightly or is
# refused. The NMI watchdog still works afterwards.
# lab-ci: amd-and-intel
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

watchdog=/proc/sys/kernel/nmi_watchdog

nmis() {
	awk '$1 == "NMI:" { print $2 }' /proc/interrupts
}

# Prints the MSR of the watchdog's counter, the only one that is enabled on CPU 0.
watchdog_counter() {
	if [ "$LAB_MACHINE" = intel ]; then
		echo 0x30a
		return
	fi
	for select in $(seq $((0xc0010200)) 2 $((0xc001020a))); do
		[ "$(rdmsr -f 22:22 "$select")" = 0 ] || echo $((select + 1))
	done
}

expect_loops before "$(perf_count "$loop")" 1

background pmcstat -O log -n 10000000 -S instructions -s branches
wait_until is_waiting $job
expect_backend
if [ "$HWPMC_EXPECT_BACKEND" = direct ]; then
	perf stat -e instructions:u "$loop" 2>err || :
	expect_match err 'busy|not supported|not counted'
else
	expect_loops during "$(perf_count "$loop")" 1
fi
kill -INT $job
wait $job

# When perf comes first, we share.
perf stat -a -o perf.txt -e instructions:u \
	pmcstat -o counts -w 1000 -p instructions,usr "$loop"
expect_loops 'pmcstat, inside perf' "$(column counts 1)" 1
expect_backend shared

expect_loops after "$(perf_count "$loop")" 1

# Where the watchdog is on, it keeps the counter that it had all along.
if [ "$(cat $watchdog)" = 0 ]; then
	trap 'echo 0 >$watchdog' EXIT
	echo 1 >$watchdog
fi
# The watchdog's period would take minutes in emulation, so set its counter near
# the end of one.
modprobe msr allow_writes=on
before=$(nmis)
wrmsr "$(watchdog_counter)" $(((1 << 48) - 50000000))
taskset 1 "$loop"
expect_between "the watchdog's ticks" $(($(nmis) - before)) 1 2
