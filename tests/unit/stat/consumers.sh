#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# gprof, callgrind_annotate and pprof read our files, and get our totals.

# shellcheck source=tests/unit/stat/lib/logs.sh
. "$HWPMC_TOP/tests/unit/stat/lib/logs.sh"

mixed_log
mkdir gmon
analyse -g -D gmon -M map -F calltree --pprof profile.gz

expect_match map "^ \"$program\" => \"hot-bfd-pie.gmon\" cycles/75\$"
expect_match said '25 samples are in no gmon file'
gprof -b "$program" gmon/cycles/hot-bfd-pie.gmon >gprof.out
# With no rate in the file, gprof takes a sample for a hundredth of a second.
expect_equal "gprof's total" \
	"$(awk '/Call graph/ { exit } $1 ~ /^[0-9]/ { sum += $3 }
		END { printf "%.0f", 100 * sum }' gprof.out)" 75
expect_match gprof.out ' 0\.60 +60 .* hot_function$'
expect_match gprof.out ' 60/60 +ends_in_a_call '

callgrind_annotate --auto=no --threshold=100 calltree >self 2>warnings
callgrind_annotate --auto=no --threshold=100 --inclusive=yes calltree >inclusive
[ ! -s warnings ] || fail "callgrind_annotate: $(cat warnings)"
expect_match self '^100 \(100.0%\) +40 \(100.0%\) +PROGRAM TOTALS'
expect_match self '^ *60 \(60.00%\) .*hot.c:hot_function '
expect_match self ' 40 \(100.0%\) .*:do_syscall '
expect_match inclusive '^ *75 \(75.00%\) .*hot.c:main '

pprof() {
	HOME=$PWD "$(go env GOTOOLDIR)/pprof" "$@" profile.gz >pprof.out
}
pprof -top
expect_match pprof.out '100% of 100 total'
expect_match pprof.out '^ +60 +60.00% .* hot_function$'
expect_match pprof.out '^ +0 +0% .* 75 +75.00% +main$'
pprof -top -sample_index=branches,usr
expect_match pprof.out '100% of 40000 total'
pprof -top -lines -tagfocus=process=demo
expect_match pprof.out 'accounting for 75, '
expect_match pprof.out 'hot_function .*/hot.c:[0-9]+$'

# Images have equal names or names with "..", and a bucket overflows.
mkdir other
cp "$fixtures/new-build" other/hot-bfd-pie
mklog <<END
event|../cycles
exec|100|demo
elf|$program|$(bias_of "$program")
sample|70000|$(at "$program" hot_function 4)
elf|$PWD/other/hot-bfd-pie|$(bias_of "$program")
sample|1|$(at other/hot-bfd-pie new_function 4)
END
rm -r gmon/*
analyse -g -D gmon
expect_equal 'gmon files' "$(find gmon -type f | LC_ALL=C sort | xargs)" \
	'gmon/_._cycles/hot-bfd-pie.gmon gmon/_._cycles/hot-bfd-pie~001.gmon'
expect_match said '4465 samples did not fit'
analyse -g -e -D gmon
expect_no_match said 'did not fit'
od -An -tu8 -v -j40 gmon/_._cycles/hot-bfd-pie.gmon >buckets
expect_match buckets ' 70000( |$)'

echo 'event|cycles' | mklog
analyse -F calltree --pprof profile.gz
callgrind_annotate calltree >self || fail 'an empty calltree was refused'
pprof -top || fail 'an empty pprof profile was refused'
