#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# With no rate given, a 30/70 program shows so in each report, whatever its shape,
# and the weights add up to the count.
# lab: amd-6.12-* intel-6.12-direct intel-6.1-shared
# shellcheck source=tests/guest/defaults/lib/defaults.sh
. "$HWPMC_TOP/tests/guest/defaults/lib/defaults.sh"

# check EVENT SHAPE [NUMBER]: leaves the recording in ./log.
check() {
	echo "$*"
	pmcstat -q -d -p "$1" -P "$1" -w 1000 -o counts -O log \
		"$split" "$2" 30 "${MILLIONS:-400}" ${3:+"$3"}
	pmcstat -q -R log --folded folded -G graph
	pmcstat -q -R log --weights --folded weights
	expect_between '  --folded' "$(first_share folded)" 27 33
	expect_between '  -G' "$(awk '/^[0-9]/ { share[$3] = $1 } END {
		print 100 * share["first"] / (share["first"] + share["second"]) }' graph)" 27 33
	expect_between '  weights, in percent of the count' \
		"$(percent "$(folded_sum weights .)" "$(column counts 1)")" 98 102
	echo "  samples: $(folded_sum folded .)"
}

check cycles phases
expect_backend
for length in 64 4096 65536 262144; do
	check instructions,usr loop $length
done
check instructions,usr threads 1000
check instructions,usr children 1000
