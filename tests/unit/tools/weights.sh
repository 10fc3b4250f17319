#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Where weights differ, each report takes its shares by weight, with no option.

# shellcheck source=tests/unit/tools/lib/tools.sh
. "$HWPMC_TOP/tests/unit/tools/lib/tools.sh"
# shellcheck source=tests/unit/tools/lib/shares.sh
. "$HWPMC_TOP/tests/unit/tools/lib/shares.sh"

# phases WORD LIGHT_SAMPLES WEIGHT HEAVY_SAMPLES WEIGHT [LINE]...: writes ./log.
phases() {
	mklog <<-END
		event|cycles|$1
		exec|100|demo
		elf|$demo|$(bias_of "$demo")
		samples|$3|0|0|0
		sample|$2|$light|$work|$main
		samples|$5|0|0|0
		sample|$4|$heavy|$work|$main
		$(shift 5 && printf '%s\n' "$@" sync)
	END
}

# light has 90% of the samples and 30% of the events.
for kind in period frequency; do
	phases $kind 90 1000 10 21000 'throttle|200|0'
	rm -rf gmon && mkdir gmon
	expect_status 0 pmcstat -R log -G graph -F tree --folded folded -T \
		--pprof pprof --flamegraph page -g -D gmon
	if [ $kind = period ]; then
		expect_match err '200 samples of cycles were skipped'
	else
		expect_file err </dev/null
	fi
	expect_file folded <<-END
		demo;main;work;heavy 70
		demo;main;work;light 30
	END
	expect_match graph '^@ cycles \[100 samples\]$'
	expect_match graph '^70.00%  \[70\] +heavy'
	collapse graph >collapsed
	expect_equal "-G" "$(xargs <collapsed)" 'main;work;heavy 70 main;work;light 30'
	expect_match out '^ 70.0 heavy_ligh heavy '
	expect_match page '"events":\["cycles",1,0\]'
	expect_match tree '^summary: 100$'
	callgrind_annotate --auto=no tree >self
	expect_match self '^70 \(70.00%\) .*:heavy '
	gprof -b -p "$demo" gmon/cycles/heavy_light.gmon >flat
	expect_match flat '^ *70.00 .* heavy$'
	HOME=$PWD "$(go env GOTOOLDIR)/pprof" -top pprof >top
	expect_match top '^ +210000 +70.00% .* heavy$'
	expect_status 0 pmcannotate log "$demo"
	expect_match out 'heavy\(\) \[70.00%\]'
	pmc filter --format freebsd - - <log >exported
	pmcstat -q -R exported --folded - | cmp - folded
	expect_stacks --weights 'demo;main;work;heavy 210000
demo;main;work;light 90000' --weights
done

# Each CPU's weights are equal, but not the event's.
mklog <<END
$(start_of "$demo" | sed '1s/$/|system/')
sample|50|$light|$main
samples|9000|0|1|0
event|cycles|system
exec|200|other
elf|$demo|$(bias_of "$demo")
sample|50|$heavy|$main
END
analyse -G graph
collapse graph >collapsed
expect_equal "two CPUs" "$(xargs <collapsed)" 'main;heavy 90 main;light 10'
expect_status 0 pmc summary -f log
expect_equal "summary -f" "$(sed 1d out | xargs)" 'other: 90 demo: 10'
expect_status 0 pmc summary log
expect_equal "summary" "$(xargs <out)" 'cycles: other: 450000 demo: 50000'

# One wait of 2 s is as long as twenty of 0.1 s.
mklog <<END
$(start_of "$demo" | sed 1s/cycles/sched.switch/)
samples|100000000|64|0|0
sample|20|$light|$main
samples|2000000000|64|0|0
sample|1|$heavy|$main
END
analyse -G graph --folded folded -T
expect_match graph '^50.00%  \[1[01]\] +heavy'
expect_match said '^ 50.0 heavy_ligh heavy '
expect_file folded <<END
demo;main;heavy 2000000000
demo;main;light 2000000000
END

# many_stacks CALLERS FRAME: 400 stacks through light have a quota of 0.3 each,
# and 400 through heavy of 1.7. They have the same callers, or each its own.
many_stacks() {
	awk -v callers="$1" -v frame="$2" 'BEGIN {
		print "event|cycles|frequency\nexec|100|demo"
		print "symbol|256|16|light\nsymbol|512|16|heavy\nsymbol|768|16|leaf"
		for (i = 0; i < 800; i++) {
			caller = 4096 + 16 * (callers == "same" ? int(i / 2) : i)
			printf "symbol|%d|16|f%d\n", caller, caller
			printf "samples|%d|0|0|0\n", i % 2 ? 1700 : 300
			printf "sample|1|%s%d|%d\n", frame == "inner" ? "772|" : "",
				i % 2 ? 516 : 260, caller + 4
		}
	}' | mklog
}
for shape in 'same leaf' 'own leaf' 'same inner' 'own inner'; do
	# shellcheck disable=SC2086
	many_stacks $shape
	analyse -G graph --folded folded -F tree
	collapse graph >collapsed
	pmc filter --format freebsd log exported
	for report in folded collapsed; do
		expect_equal "$shape: $report in all" "$(sum_of $report .)" 800
		expect_between "$shape: light in $report" "$(sum_of $report light)" 118 122
	done
	expect_no_match folded ' 0$'
	expect_match tree '^summary: 800$'
	callgrind_annotate --auto=no --inclusive=yes --threshold=100 tree >inclusive
	expect_between "$shape: light in -F" \
		"$(awk '/:light / { print $1 }' inclusive)" 118 122
	pmcstat -R exported >dump
	expect_equal "$shape: exported" "$(grep -c '^callchain' dump)" 800
	expect_between "$shape: light, exported" "$(grep -c ' 0x104$' dump)" 115 125
done

# Weights whose sum wraps are no reason to crash, or to invent samples.
phases period 3 0xffffffffffffffff 2 0x8000000000000000
analyse -G graph --folded folded -F tree
expect_between "wrapped weights" "$(sum_of folded .)" 0 5

# expect_swap MARK: 30/70 in ./before has become 70/30 in ./log.
expect_swap() {
	expect_status 0 pmc diff before log
	expect_match out "^ +\\+400000 +\\+133.3%$1 +300000 +700000  light"
	expect_match out "^ +-400000 +-57.1%$1 +700000 +300000  heavy"
}
phases period 300 1000 700 1000 && mv log before
phases period 700 1000 30 10000 'throttle|270|0'
expect_swap ' '
for kind in period frequency; do
	phases $kind 3 100000 7 100000 'throttle|990|0' && mv log before
	phases $kind 7 100000 3 100000 'throttle|990|0'
	expect_swap '\?'
	expect_match out '^\? marks .* throttled'
done

# One heavy sample among many light ones is no evidence of a change.
phases frequency 100 1000 100 1000 && mv log before
phases frequency 100 1000 100 1000 'samples|100000|0|0|0' "sample|1|$heavy"
expect_status 0 pmc diff before log
expect_match out '\+100000 +\+100.0%~ .* heavy'

# The kernel stopped the counter so much that light seems not to have changed.
phases frequency 300 1000 700 1000 && mv log before
phases frequency 300 1000 129 1000 'throttle|0|571000000' 'status|0|0|429'
expect_status 0 pmc diff before log
expect_no_match out '~'
expect_match out '^ +\+39.9 points +30.0% +69.9%  light'
expect_match err 'log: the kernel stopped cycles for up to 571.000 ms in all \(about 57.1% of the time\), .* missing'

phases system 1 1000 1 1000 'throttle|0|500000000' 'time|2000000000' 'status|0|0'
analyse -G graph
expect_match said '500.000 ms in all \(up to 25.0% of the time, on CPU 0\)'
phases period 1 1000 1 1000 'throttle|0|4000000' 'status|0|0|2'
analyse -G graph
expect_match said '4.000 ms in all, and the events of that time are missing'
