#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Threads and children that are shorter than a period get their share.
# lab: icount icount-shared
# shellcheck source=tests/guest/defaults/lib/defaults.sh
. "$HWPMC_TOP/tests/guest/defaults/lib/defaults.sh"

# check POINTS SHAPE OPTION...: each task runs 400,000 instructions, or 0.4 ms.
check() {
	points=$1 shape=$2
	shift 2
	pmcstat -q -d "$@" --weights --folded weights "$split" "$shape" 50 160 200
	expect_between "$shape, $*" "$(first_share weights)" \
		$((50 - points)) $((50 + points))
}

# About 160 samples that fell at random would have a deviation of 4 points. Ours
# are spread more evenly, but the threads of shared mode swap their counters.
check 12 threads -n 1000003 -P instructions,usr
check 12 children --freq 1000 -P instructions,usr
[ "$HWPMC_EXPECT_BACKEND" = direct ] || exit 0
check 6 threads -n 8 -P CLOCK.PROF
check 6 children -n 8 -P CLOCK.PROF,usr
