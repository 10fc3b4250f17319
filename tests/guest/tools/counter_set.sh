#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# pmcstat and pmc stat accept an event that needs shared mode after one that does
# not, and pmc stat-system gives no sum that lacks a type of core.
# lab: hybrid

# shellcheck source=tests/guest/tools/lib/live.sh
. "$HWPMC_TOP/tests/guest/tools/lib/live.sh"

offcore=ocr.demand_data_rd.any_response

expect_status 0 pmcstat -v -o counts -p instructions,usr true
expect_match err 'direct mode'

expect_status 0 taskset 1 pmcstat -v -o counts -w 1000 -p instructions,usr \
	-p $offcore "$loop"
expect_match err 'shared mode'
expect_match counts "^# +p/instructions +p/$offcore \$"
expect_loops "pmcstat's count" "$(column counts 1)" 1

expect_status 0 taskset 1 pmc stat -j instructions,usr,$offcore "$loop"
expect_match err "^ +[0-9]+  $offcore\$"
expect_loops "pmc stat's count" "$(awk '$2 == "instructions,usr" { print $1 }' err)" 1

# Only the performance cores have dc-misses.
expect_error 71 'that type of core lacks the event' pmc stat-system -j dc-misses true
