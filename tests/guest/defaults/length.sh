#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# A run lasts as long as -l says, and is counted throughout, even if the target keeps
# pmcstat waiting for a CPU or has many mappings to describe. The bounds need a guest
# whose clock follows the instructions.
# lab: icount icount-shared

# shellcheck source=tests/guest/defaults/lib/defaults.sh
. "$HWPMC_TOP/tests/guest/defaults/lib/defaults.sh"

# Prints the time of the last row, and its first total.
last_row() {
	sed -n '$s/^{"time":\([0-9.]*\),[^}]*"total":\([0-9]*\).*/\1 \2/p' rows
}

# The threads wait until pmcstat has been loaded, which would take long beside them.
crowd busy 16
target=$job
background pmcstat --json -p instructions,usr --delay 1000 -l 0.2 -t $target -o rows
wait_until is_waiting $job
kill -USR1 $target
kill -USR2 $job
wait $job
kill $target
last_row >last
read -r seconds _ <last
expect_between 'the time of the last row' "$seconds" 0.2 0.3

# The profiling clock ticks 8,128 times a second.
crowd mappings 30000
pmcstat --json -P cycles -p CLOCK.PROF -l 0.5 -t $job -O log -o rows
kill $job
last_row >last
read -r seconds ticks <last
expect_between 'the time of the last row' "$seconds" 0.5 1
expect_between 'the percentage of that time that was counted' \
	"$(percent "$ticks" "$(awk "BEGIN { print 8128 * $seconds }")")" 70 101
