#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# pmccontrol lists, disables and enables counters.
# lab-ci: each-mode

# shellcheck source=tests/guest/tools/lib/live.sh
. "$HWPMC_TOP/tests/guest/tools/lib/live.sh"

pmccontrol -l >list
expect_match list '^2 (AMD_K8|INTEL_[A-Z0-9_]+) CPUs present, with [0-9]+ PMCs per CPU$'
expect_equal "the heading" "$(sed -n 2,3p list)" '#CPU 0:
#N  NAME             CLASS  STATE    ROW-DISP'
expect_equal "rows" "$(grep -c '^ ' list)" $((2 * $(awk 'NR == 1 { print $6 }' list)))
expect_match list '^ [0-9 ]{2} (K8-0 {13}K8 |IAP-0 {12}IAP)    ENABLED  FREE      $'
row=$(awk '$3 == "K8" || $3 == "IAP" { print $1; exit }' list)

state() {
	pmccontrol -l | awk -v row="$row" '$1 == row && /^ / { print $4 }' | xargs
}
pmccontrol -d "$row" -c 0 -e "$row"
expect_equal "the last word wins" "$(state)" 'ENABLED DISABLED'
pmccontrol -d '*'
expect_status 71 pmcstat -s branches true
pmccontrol -e '*'
expect_match err 'disabled'
expect_equal "all enabled" "$(state)" 'ENABLED ENABLED'
expect_error 65 'no PMC 200' pmccontrol -d 200
expect_error 65 'no CPU 9' pmccontrol -c 9 -d 0

background pmcstat -c 0 -n 500000 -S branches -O log
wait_until is_waiting $job
pmccontrol -l >list
expect_match list "STANDALONE \(pid $job\) [^ ].* \(reload count 500000\)$"
row=$(awk '/pid/ { print $1 }' list)
expect_error 71 'in use' pmccontrol -c 0 -d "$row"
taskset 1 "$busy" 5
kill -INT $job
wait $job

pmccontrol -s >statistics
expect_equal "statistics" "$(grep -Ec '^[a-z][a-zA-Z -]+: +[0-9]+$' statistics)" 8
expect_match statistics '^interrupts processed: {20}[1-9]'
