#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# pmcstat prints its counts rightly in each format, and with each option that
# shapes them.
# lab: each-mode

# shellcheck source=tests/guest/tools/lib/live.sh
. "$HWPMC_TOP/tests/guest/tools/lib/live.sh"

expect_status 0 pmcstat -w 1000 -p instructions,usr -p branches,usr "$loop"
expect_equal "the header" "$(head -n 1 err)" '#  p/instructions      p/branches '
expect_match err '^ {8}[0-9]{9} {7,8}[0-9]{8,9} $'
expect_equal "lines" "$(wc -l <err)" 2
expect_loops "instructions" "$(column err 1)" 1

PATH=/absent:$workloads:$PATH pmcstat -v --json -o rows -p instructions,usr loop100m 2>err
expect_match err "^pmcstat: $HWPMC_EXPECT_BACKEND mode: ."
expect_match rows '^\{"time":[0-9.]+,"last":true,"counts":\[\{"event":"instructions,usr","cpu":null,'
expect_loops "JSON, and a search of PATH" "$(json rows 'rows[-1]["counts"][0]["total"]')" 1

# -d and -C hold for the events after them.
rm rows
mkfifo go
background pmcstat -w 0.05 -o rows -p instructions,usr -d -p instructions,usr \
	-C -p instructions,usr sh -c "$loop; $loop; read -r line <go"
wait_until has_rows rows 3
echo >go
wait $job
expect_between "the shell alone" "$(column rows 1)" 10000 5000000
expect_between "with descendants" "$(column rows 2)" 200000000 210000000
expect_equal "the running total" "$(awk 'END { print $3 }' rows)" "$(column rows 2)"

pmcstat --csv -o - -l 0.1 -s instructions,usr -c 1 -s cycles -c 0-1 -s tsc >rows
expect_equal "the CSV header" "$(head -n 1 rows)" \
	'time,"s/00/instructions,usr","s/01/instructions,usr",s/01/cycles,s/00/tsc,s/01/tsc'
expect_match rows '^[0-9.]+(,[0-9]+){3}(,[1-9][0-9]+){2}$'
expect_error 64 'CPU 77' pmcstat -c 77 -s cycles true

background pmcstat -w 0.001 -o many -s tsc
wait_until has_rows many 257
kill $job
expect_equal "the second header's line" "$(grep -n '^#' many | sed -n '2s/:.*//p')" 258

pmcstat -p instructions -d true 2>err
expect_match err 'WARNING: the last -d changed nothing'

# The counts at exit and at each switch appear as text and in a log.
pmcstat -o text -d -E -p instructions,usr sh -c "$loop; true"
expect_loops "-E" "$(awk '$1 == "exitval" { print $4; exit }' text)" 1
has_rows text 1 || fail "no row beside -E"
pmcstat -o rows -W -p instructions,usr -O log sh -c 'sleep 0.01; sleep 0.01'
expect_equal "-W" "$(pmcstat -R log | awk '$1 == "cswval" { n += $4 } END { print n }')" \
	"$(column rows 1)"
