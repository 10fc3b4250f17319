#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# "pmc stat" and "pmc stat-system" print the right counts, ratios, means and
# deviations.
# lab-ci: each-mode

# shellcheck source=tests/guest/tools/lib/live.sh
. "$HWPMC_TOP/tests/guest/tools/lib/live.sh"

tab=$(printf '\t')
value() {
	awk -v name="$1" '$2 == name { print $1 }' err
}

expect_status 0 pmc stat sh -c "$loop; exit 3"
# This counts the kernel too, and the debug kernel's checks take 50 million.
most=150000000
[ "$LAB_KERNEL" != debug ] || most=300000000
expect_between "instructions" "$(value instructions)" 100000000 $most
expect_match err "^ {7}[0-9]{9}  instructions$tab$tab#$tab$(awk -v i="$(value instructions)" \
	-v c="$(value cycles)" 'BEGIN { printf "%.3f", i / c }') inst/cycle$"
expect_match err "  page faults$tab$tab#${tab}[0-9]+\.[0-9]{3} M/sec$"
expect_match err "  branch-misses$tab$tab#${tab}[0-9]+\.[0-9]{3}%$"
expect_match err '^ {12}[0-9]\.[0-9]{2}  real$|^ {11}[0-9]{2}\.[0-9]{2}  real$'
expect_match err "  user$tab$tab$tab#${tab}[0-9]+\.[0-9]{2}% cpu$"
for label in cache-references cache-misses; do
	expect_match err "^ +[0-9]+  $label|WARNING: .*$label.* left out: ."
done

expect_status 0 pmc stat --repeat 3 -j instructions,usr,tsc "$loop"
expect_loops "the mean" "$(value instructions,usr)" 1
expect_match err "  instructions,usr$tab#$tab\(\+- 0\.00%\)$"
expect_match err '^# the mean of 3 runs'
expect_no_match err cache-

# Runs of one, two and three loops: the mean is two, the deviation one.
: >runs
pmc stat -r 3 --csv -o - -j instructions,usr sh -c \
	"echo $loop >>runs; . ./runs" >table 2>err
expect_equal "the CSV header" "$(head -n 1 table)" \
	event,value,stddev,ratio,ratio_unit,complete
expect_between "the mean" "$(awk -F, '/usr/ { print $3 }' table)" 2e8 2.1e8
expect_between "the deviation" "$(awk -F, '/usr/ { print $4 }' table)" 0.99e8 1.01e8

expect_status 3 pmc stat-system -d --json -o report --exit-status \
	-j instructions,usr sh -c "$loop; until [ -s report ]; do sleep 0.1; done; exit 3"
expect_equal "reports each second, and all CPUs" "$(json report 'len(rows) > 1 and [
	c["value"] > 1e8 for c in rows[-1]["counts"] if c["event"] == "instructions,usr"]')" '[True]'

expect_error 71 nonsense pmc stat -j nonsense true
expect_error 71 'cannot execute' pmc stat absent
