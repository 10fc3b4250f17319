#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# On the 32-bit x86 classes, each name counts the right event, on a counter that
# supports it.
# lab: k7-direct p6-direct p5-direct
# shellcheck source=tests/guest/classes/lib/refused.sh
. "$HWPMC_TOP/tests/guest/classes/lib/refused.sh"

# together EVENT RATE EVENT RATE: counts both at once. A rate is the lab's number
# of events in 1,000 instructions.
together() {
	pmcstat -o counts -w 1000 -p "$1,usr" -p "$3,usr" "$loop"
	expect_between "$1" "$(column counts 1)" $(($2 * 99990)) $(($2 * 100010))
	expect_between "$3" "$(column counts 2)" $(($4 * 99990)) $(($4 * 100010))
}

together cycles 1500 dc-misses 20
case $LAB_MACHINE in
k7)
	together k7-retired-ops 1100 k7-l1-l2-itlb-misses 1
	;;
p6)
	# The first of each pair needs the second counter.
	together p6-mul 100 p6-itlb-miss 1
	together p6-mul 100 p6-flops 32000
	refused 'no free counter' -p p6-mul -p p6-div
	;;
p5)
	together p5-taken-branches 150 p5-bus-cycle-duration,duration 50
	refused 'no free counter' -p cycles -p branch-mispredicts
	refused 'cannot sample' -O log -P instructions
	mode=/sys/module/hwpmc/parameters/mode
	at_exit "echo auto >$mode"
	echo shared >$mode
	refused 'no driver for these counters' -p instructions
	echo auto >$mode
	together branches 200 ic-misses 8
	;;
esac
expect_backend
