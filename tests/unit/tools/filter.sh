#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# pmc filter keeps the samples that match, and converts logs.

# shellcheck source=tests/unit/tools/lib/tools.sh
. "$HWPMC_TOP/tests/unit/tools/lib/tools.sh"

demo_log log

kept() {
	pmc filter "$@" copy 2>err
	samples_in copy
}
expect_equal "no filter" "$(kept log)" 110
pmcstat -R log >dump
pmc filter - - <log | pmcstat -R - | cmp - dump
expect_equal "-e" "$(kept -e cycles log)" 100
expect_equal "-e, as typed" "$(kept --events ' Branches ,x' log)" 10
expect_equal "-p" "$(kept -p 200 log)" 10
expect_equal "-p list" "$(kept --pids 100,200 log)" 110
expect_equal "-t" "$(kept --lwps 101 log)" 5
expect_equal "-P" "$(kept -P the log)" 10
expect_equal "-x" "$(kept -x -P the log)" 100
expect_equal "two lists" "$(kept -P demo -t 100,200 log)" 95
pmcstat -R copy | grep -v '^callchain\|^\.' >others
grep -v '^callchain\|^\.' dump | cmp - others
expect_equal "no match" "$(kept -e cycle log)" 0
expect_match err 'none of the 110 samples matches'

# A name counts from its time, even if its record comes after the sample.
every_record 10 >v10
expect_equal "-T" "$(kept --threads 'late w' v10)" 1
closed_log log2 <<END
event|cycles
exec|100|shell
time|900
sample|3|0x1000
time|100
sample|2|0x1000
time|500
exec|100|compiler
END
expect_equal "before an exec" "$(kept -P shell log2)" 2
expect_equal "after an exec" "$(kept -P compiler log2)" 3
pmc filter -P shell,compiler log2 copy
pmc filter log2 - | cmp - copy

demo_log log
expect_equal "FreeBSD's format" "$(kept --format freebsd log)" 110
pmcstat -R copy >out
expect_match out '^initlog   0xa000000 '
pmcstat -R copy --folded - >out 2>/dev/null
expect_match out 'main;work;heavy 75$'
pmc filter --format freebsd v10 copy
pmcstat -R v10 >dump
pmcstat -R copy | cmp - dump

pmc filter -j v10 lines
expect_equal "types" "$(json lines 'len({row["type"] for row in rows})')" 18
expect_equal "a sample" "$(json lines '[rows[7][k] for k in ("type", "tsc", "tid", "pc")]')" \
	"['callchain', '9', '100813', ['0x0000000000401a2c', '0x0000000000401b90']]"
expect_equal "a hostile path" "$(json lines 'ascii(rows[5]["pathname"])')" \
	"'/lib/a \"b\"\\n\\x1b[2J\\ufffd.so'"
pmc filter -j -t 101 log - >lines
expect_equal "filtered JSON" "$(grep -c '"callchain"' lines)" 5
