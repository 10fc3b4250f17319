#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# A kprobe traps until it is optimised into a jump. The module's probes work in
# that trap without a complaint from lockdep, to which it looks like an NMI.
# lab: debug debug-shared

# shellcheck source=tests/lib.sh
. "$HWPMC_TOP/tests/lib.sh"

at_exit 'echo 1 >/proc/sys/debug/kprobes-optimization'
echo 0 >/proc/sys/debug/kprobes-optimization
pmcstat -n 1000000 -P instructions,usr -O log true
expect_status 0 pmcstat -R log
expect_match out '^map-in .*libc.so'
expect_match /proc/lockdep_stats 'debug_locks: +1$'
