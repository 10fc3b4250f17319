#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Stacks of Debian's own programs are whole, from an empty cache on, and the log
# is small. tests/bench/unwind takes more samples, and runs perf beside it.
# lab-ci: each-mode
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"
# shellcheck source=tests/guest/unwind/lib/programs.sh
. "$HWPMC_TOP/tests/guest/unwind/lib/programs.sh"
lift_throttles

# A sample of perf's DWARF mode has the registers and 8 KiB of stack.
perf_sample_bytes=8416

# check PROGRAM PERCENT OPTION...: with room for the captures, should the reader lag.
check() {
	name=$1 least=$2
	shift 2
	with_program "$name" expect_status 0 pmcstat -d --ring-size 64M "$@" -O log
	expect_status 0 pmcstat -R log --folded folded
	count_whole folded >counts
	read -r all whole <counts
	[ "$all" -ge 200 ] || fail "$name $*: only $all samples"
	expect_between "$name $*: % of $all whole" "$(percent "$whole" "$all")" \
		"$least" 100
	expect_between "$name $*: bytes a sample" $(($(wc -c <log) / all)) \
		1 $((perf_sample_bytes / 30))
}

for name in python3 xz sqlite3 c++; do
	check "$name" 99.5 -n 200003 -P instructions,usr
done
check make 99 -n 200003 -P instructions,usr

# The clock is the same in both modes, so each takes some of the programs.
if [ "$HWPMC_EXPECT_BACKEND" = direct ]; then
	check python3 99.5 -n 8 -P CLOCK.PROF,usr
else
	check make 99 -n 8 -P CLOCK.PROF,usr
fi
[ -n "$(ls cache/hwpmc/unwind)" ] || fail "no table was cached"
