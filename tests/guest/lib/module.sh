# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=sh
# Helpers for scripts that test the module through the tools.

# shellcheck source=tests/guest/tools/lib/live.sh
. "$HWPMC_TOP/tests/guest/tools/lib/live.sh"

# expect_backend [BACKEND [REASON]]: checks the backend that the module last
# chose.
# shellcheck disable=SC2120
expect_backend() {
	"$HWPMC_BUILD/tests/guest/exact/data/backend" >backend
	expect_match backend "^${1:-$HWPMC_EXPECT_BACKEND} ${2:-}"
}

# our_count [OPTION]... COMMAND...: prints pmcstat's count of user instructions.
our_count() {
	pmcstat -o counts -w 1000 -d -p instructions,usr "$@"
	column counts 1
}

# Prints perf's name for user instructions. On a big.LITTLE machine, perf needs an
# event for each type of core.
perf_instructions() {
	if [ "$LAB_MACHINE" = big-little ]; then
		echo armv8_cortex_a53/inst_retired/u,armv8_cortex_a72/inst_retired/u
	else
		echo instructions:u
	fi
}

# perf_count COMMAND...: prints perf's count of user instructions, or what perf
# says in place of a count.
perf_count() {
	case $LAB_MACHINE in big-little | hybrid | native) set -- --no-scale "$@" ;; esac
	perf stat -x , -o perf.csv -e "$(perf_instructions)" "$@"
	awk -F , '$3 ~ /inst/ { if ($1 ~ /^[0-9]/) sum += $1; else word = $1 }
		END { if (sum == "") print word; else printf "%.0f\n", sum }' perf.csv
}

# expect_shares GRAPH POINTS: in the call graph of heavy_light, heavy() has 75%
# and light() 25%, give or take POINTS, and each is under its callers.
expect_shares() {
	for share in heavy:75 light:25; do
		awk -v name="${share%:*}" '/^[0-9]/ { ours = $3 == name } ours' "$1" >tree
		expect_between "${share%:*}, in percent" "$(sed -n '1s/%.*//p' tree)" \
			$((${share#*:} - $2)) $((${share#*:} + $2))
		# The module walks no stacks on POWER.
		[ "$LAB_ARCH" != ppc64el ] || continue
		expect_equal "its callers" "$(awk 'NR == 2 || NR == 3 { printf "%s ", $3 }' tree)" 'work main '
		expect_between "the share of work" "$(sed -n '2s/ *\(.*\)%.*/\1/p' tree)" 99 100
	done
}
