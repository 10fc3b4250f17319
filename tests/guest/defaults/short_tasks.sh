#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Threads and children that live for less than a period get their share of
# samples.
# lab: icount icount-shared
# shellcheck source=tests/guest/defaults/lib/defaults.sh
. "$HWPMC_TOP/tests/guest/defaults/lib/defaults.sh"

# record SHAPE OPTION...: each task runs 400,000 instructions, or 0.4 ms.
record() {
	shape=$1
	shift
	name="$shape, $*"
	pmcstat -q -d "$@" --weights --folded weights "$split" "$shape" 50 320 400
}

# check_share POINTS SHAPE OPTION...
check_share() {
	points=$1
	shift
	record "$@"
	expect_between "$name" "$(first_share weights)" $((50 - points)) $((50 + points))
}

# The tasks' 160 ms are 1,300 ticks. Their parent is left out, because its loop can
# keep in step with a clock whose spacing is fixed.
check_ticks() {
	record "$@"
	expect_between "$name" "$(folded_sum weights ';first [0-9]+$')" 1144 1456
}

# About 320 samples that fell at random would have a deviation of 3 points. Ours
# are spread more evenly, but the threads of shared mode swap their counters.
check_share 12 threads -n 1000003 -P instructions,usr
check_share 12 children --freq 1000 -P instructions,usr
[ "$HWPMC_EXPECT_BACKEND" = direct ] || exit 0
check_ticks threads -n 8 -P CLOCK.PROF
check_ticks children -n 8 -P CLOCK.PROF,usr
