# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=sh
# Helpers for the tests of what a user gets with no setting changed.

# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

# shellcheck disable=SC2034
split=$HWPMC_BUILD/tests/guest/defaults/data/split

# crowd KIND NUMBER: starts data/crowd.c, and sets $job.
crowd() {
	rm -f ready
	background "$HWPMC_BUILD/tests/guest/defaults/data/crowd" "$@"
	wait_until test -e ready
}

# folded_sum FILE REGEX: the counts of the stacks that match.
folded_sum() {
	awk -v pattern="$2" '$0 ~ pattern { sum += $NF }
		END { printf "%.0f\n", sum }' "$1"
}

# percent PART WHOLE
percent() {
	awk -v part="$1" -v whole="$2" 'BEGIN { printf "%.2f\n", 100 * part / whole }'
}

# first_share FILE: the percentage of first() in the two functions of split.
first_share() {
	percent "$(folded_sum "$1" ';first [0-9]+$')" \
		"$(folded_sum "$1" ';(first|second) [0-9]+$')"
}
