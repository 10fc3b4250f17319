#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# On a PMU without a class of its own, portable names, the names of its event
# table and raw codes all count.
# lab: ppc64-shared
# shellcheck source=tests/guest/classes/lib/refused.sh
. "$HWPMC_TOP/tests/guest/classes/lib/refused.sh"

pmccontrol -l >rows
expect_match rows GENERIC

pmcstat -o counts -w 1000 -p cycles,usr -p pm_ld_miss_l1,usr \
	-p event=0x100fe,usr "$loop"
expect_between cycles "$(column counts 1)" 149985000 150015000
expect_between "a name from the table" "$(column counts 2)" 1999800 2000200
expect_loops "a raw code" "$(column counts 3)" 1
expect_backend

# Both of these codes name the first counter.
refused 'no free counter' -p event=0x100fe -p event=0x100f0
refused 'no known event for upgrades-clean' -p upgrades-clean

# Without a way to walk stacks, a sample has one address and says so.
lift_throttles
pmcstat -n 1000000 -P instructions,usr -O log "$loop"
pmcstat -R log >records
expect_between "samples of one frame" "$(grep -c '^callchain .* 1 u$' records)" 99 101
pmcstat -R log -G graph 2>err
expect_match err 'stacks could not be followed'
