#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# With no rate given, a program that splits its work 30 to 70 shows those shares
# in each report, however the work is arranged, and the weights add up to the
# count.
# lab-ci: each-mode amd-6.12-shared
# lab-full: intel-6.12-direct
# shellcheck source=tests/guest/defaults/lib/defaults.sh
. "$HWPMC_TOP/tests/guest/defaults/lib/defaults.sh"

# check EVENT SHAPE MILLIONS [NUMBER]: leaves the recording in ./log.
check() {
	echo "$*"
	pmcstat -q -d -p "$1" -P "$1" -w 1000 -o counts -O log --folded folded -G graph \
		"$split" "$2" 30 "$3" ${4:+"$4"}
	pmcstat -q -R log --weights --folded weights
	expect_between '  --folded' "$(first_share folded)" 27 33
	expect_between '  -G' "$(awk '/^[0-9]/ { share[$3] = $1 } END {
		print 100 * share["first"] / (share["first"] + share["second"]) }' graph)" 27 33
	expect_between '  weights, in percent of the count' \
		"$(percent "$(folded_sum weights .)" "$(column counts 1)")" 98 102
	echo "  samples: $(folded_sum folded .)"
}

# expect_diff: pmc diff sees first() go from 30% in ./log to 70%, and second() back.
expect_diff() {
	pmc diff log reversed >changes 2>warnings
	grep ' @ split' changes
	for side in 2:30 1:70; do
		expect_between '  pmc diff' "$(awk -v back="${side%:*}" 'NF > 3 && $(NF - 1) == "@" {
			cost[$(NF - 2)] = $(NF - 2 - back) } END {
			print 100 * cost["first"] / (cost["first"] + cost["second"]) }' changes)" \
			$((${side#*:} - 3)) $((${side#*:} + 3))
	done
	expect_no_match changes '[~?] .* (first|second) @'
}

check cycles phases 400
pmcstat -q -P cycles -O reversed "$split" phases 70 400
expect_diff
pmcstat -q -P instructions,usr -O reversed "$split" phases 70 400
expect_backend
# In a short loop each sample falls at random, so it takes thousands of them to
# come within three points.
for length in 256 4096 65536; do
	check instructions,usr loop 1200 $length
done
check instructions,usr threads 400 1000
expect_diff
check instructions,usr children 400 1000
