#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# pmcstat -R: where each report goes, its filters, and what follows it.

# shellcheck source=tests/unit/tools/lib/tools.sh
. "$HWPMC_TOP/tests/unit/tools/lib/tools.sh"

demo_log log

expect_status 0 pmcstat -R log -z 2 -G -
expect_file out <<END
@ branches [10 samples]

100.0%  [10]       work @ $demo
 100.0%  [10]        main

@ cycles [100 samples]

75.00%  [75]       heavy @ $demo
 100.0%  [75]        work

25.00%  [25]       light @ $demo
 80.00%  [20]        work
 20.00%  [5]         main

CONVERSION STATISTICS:
 #exec/elf                                2
 #samples/total                           110
END
expect_file err </dev/null
expect_status 0 pmcstat -v -R log -G graph
expect_equal "statistics with -v" "$(grep -c '^ #' out)" 9
expect_status 0 pmcstat -q -R log -G graph
expect_file out </dev/null

# Every report at once, beside -o.
mkdir gmon
expect_status 0 pmcstat -R log -o text -G all.graph -F tree --folded folded \
	--pprof pprof --flamegraph page -g -D gmon -M map
cmp graph all.graph
expect_match text '^CONVERSION'
expect_match tree '^fn=.*heavy'
expect_match folded '^demo;main;work;heavy 75$|;demo;main;work;heavy 75$'
expect_match page '<html'
expect_match map '=> "heavy_light.gmon"'
gzip -t <pprof
test -s gmon/cycles/heavy_light.gmon

# Nothing else spoils a format on standard output.
expect_status 0 pmcstat -R log --folded -
cmp out folded
expect_status 0 pmcstat -R log -F -
cmp out tree
expect_match err '^CONVERSION'

total() {
	pmcstat -R log --folded - "$@" 2>/dev/null |
		awk '{ sum += $NF } END { print sum + 0 }'
}
expect_equal "-c" "$(total -c '1, 3')" 5
expect_equal "-i" "$(total -i 101)" 5
expect_equal "--tid" "$(total --tid 101)" 5
expect_equal "--time" "$(total --time 0,1.5)" 95
expect_equal "--time" "$(total --time 1.5,)" 15
expect_equal "--weights" "$(total --weights)" 110000
expect_status 0 pmcstat -R log -i 7 -G graph
expect_match err 'no samples to report'
expect_status 0 pmcstat -R log -I -G -
expect_match out ' heavy\+0x0 @'

start=$(printf '0x%x' $((heavy - $(bias_of "$demo"))))
end=$(printf '0x%x' $(($(at "$demo" heavy size) - $(bias_of "$demo"))))
expect_status 0 pmcstat -R log -m -
expect_equal "-m" "$(grep -c "^$heavy heavy $start $end$" out)" 75
expect_equal "-m lines" "$(wc -l <out)" 110
test ! -e ./-
expect_status 0 pmcstat -R log -a frames
line=$(grep -n 'void heavy' "$HWPMC_TOP/tests/workloads/heavy_light.c")
expect_equal "-a" "$(head -n 1 frames)" "$heavy heavy heavy_light.c:$((${line%%:*} + 1))"
expect_equal "-a samples" "$(grep -c '^--$' frames)" 110
expect_equal "-a frames" "$(grep -c '^0x' frames)" $((95 * 3 + 15 * 2))

# A program that has moved causes a warning, until -r finds it.
mkdir -p "root$PWD"
cp "$demo" moved
closed_log log <<END
$(start_of "$PWD/moved")
sample|3|$heavy
lost|7|0
END
mv moved "root$PWD"
expect_status 0 pmcstat -R log -a - -k /boot
expect_match out "^$heavy <unknown> \?\?:0$"
expect_match err 'WARNING: .*moved.*-r'
expect_match err 'WARNING: 7 .*lost'
expect_match err 'WARNING: -k is ignored'
expect_status 0 pmcstat -R log -r root -m -
expect_equal "-r" "$(grep -c ' heavy ' out)" 3

# The user's frames under a kernel sample, recorded without -U.
closed_log log <<END
event|cycles|userstack
exec|100|demo
elf|$demo|$(bias_of "$demo")
symbol|0xffffffff81000000|0x100|do_syscall
sample|4|0xffffffff81000010|$heavy|$main
END
expect_status 0 pmcstat -R log --folded folded -G graph -T
expect_match folded 'main;heavy;do_syscall.* 4$'
expect_no_match graph heavy
expect_no_match out heavy
