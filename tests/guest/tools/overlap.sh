#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# A count beside a sampler hides no samples, and two samplers do not double them.
# lab: icount-shared

# shellcheck source=tests/guest/tools/lib/live.sh
. "$HWPMC_TOP/tests/guest/tools/lib/live.sh"
# shellcheck source=tests/unit/tools/lib/shares.sh
. "$HWPMC_TOP/tests/unit/tools/lib/shares.sh"

event=instructions,usr

# expect_once WHAT OPTION...: one run of the loop weighs 100 million, within 5%.
expect_once() {
	what=$1
	shift
	expect_status 0 pmcstat "$@" -O log "$loop"
	expect_status 0 pmcstat -R log --weights --folded folded
	expect_between "$what" "$(sum_of folded '^loop100m;')" 95000000 105000000
}

expect_once '-p and -P' -E -p $event -P $event
pmcstat -R log >dump
expect_loops "the count of -E" "$(awk '/^exitval/ { print $NF }' dump)" 1
samples=$(grep -c '^callchain' dump)
expect_status 0 pmc summary log
expect_between "summary" "$(sum_of out loop100m)" 95000000 105000000
expect_status 0 pmc diff log log
expect_match out "\\[$samples samples before"
expect_status 0 pmcstat -R log -T --folded folded
expect_match out "Samples: $samples "
expect_equal "--folded" "$(sum_of folded .)" "$samples"

expect_once '-P and -S' -P $event -S $event
expect_match err 'samples of instructions,usr are left out'
expect_once 'two periods' -d -n 1000003 -P $event -n 300007 -P $event
