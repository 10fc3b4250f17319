#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Several PMCs of one event: no report doubles their samples, or drops them.

# shellcheck source=tests/unit/tools/lib/tools.sh
. "$HWPMC_TOP/tests/unit/tools/lib/tools.sh"
# shellcheck source=tests/unit/tools/lib/shares.sh
. "$HWPMC_TOP/tests/unit/tools/lib/shares.sh"

process() {
	printf 'exec|%d|demo\nelf|%s|%s\n' "$1" "$demo" "$(bias_of "$demo")"
}

# expect_once WHAT SAMPLES EVENTS: checks the totals of ./log in each report.
expect_once() {
	analyse -G graph --folded folded -F tree -T
	collapse graph >collapsed
	expect_equal "$1: --folded" "$(sum_of folded '^demo;')" "$2"
	expect_equal "$1: -G" "$(sum_of collapsed .)" "$2"
	expect_equal "$1: -F" "$(($(sed -n '/^summary:/ { s/[^ ]*/0/; s/ /+/gp; }' tree)))" "$2"
	expect_match said "^PMC: \\[cycles\\] Samples: $2 "
	expect_status 0 pmc summary log
	expect_equal "$1: summary" "$(sum_of out demo)" "$3"
	expect_status 0 pmc diff log log
	expect_match out " $3 +$3  \\(total\\)"
	for format in linux freebsd; do
		pmc filter --format $format log copy
		pmcstat -q -R copy --folded copied
		expect_equal "$1: as $format" "$(sum_of copied .)" "$2"
	done
}

mklog <<END
event|cycles|count
$(process 100)
attach|0|100
event|cycles
attach|0|100
sample|40|$heavy
pmc|1
total|40123
END
expect_once '-p and -P' 40 40000
expect_no_match said WARNING
pmcstat -R log >dump
expect_match dump '^exitval .* 40123$'

# Two samplers take turns, and then run together.
mklog <<END
event|cycles
$(process 100)
attach|0|100
event|cycles
attach|0|100
start
sample|10|$heavy
stop
pmc|1
start
sample|10|$heavy
stop
pmc|2
start
sample|10|$light
pmc|1
start
sample|10|$heavy
pmc|2
sample|10|$heavy
END
expect_once 'in turns' 40 40000

# -S has only CPU 0, so the samples of -P on CPU 1 are needed.
mklog <<END
event|cycles
attach|0|100
event|cycles|system
$(process 100)
sample|30|$heavy
pmc|1
sample|30|$heavy
samples|1000|0|1|0
sample|10|$light
END
expect_once '-P and -S' 40 40000
expect_equal "heavy" "$(sum_of folded heavy)" 30
expect_match said '30 samples of cycles are left out'
cp log first
cat first >>log
analyse --folded folded
expect_equal "joined logs" "$(sum_of folded .)" 80

mklog <<END
event|cycles|system
event|cycles|system
$(process 100)
sample|40|$heavy
pmc|1
sample|40|$heavy
END
expect_once '-S twice' 40 40000

# twice FIRST SECOND TARGET: samples at two periods, in a process and in its child.
twice() {
	mklog <<-END
		event|cycles|$1
		attach|$3
		event|cycles|$2
		attach|$3
		$(process 100)
		samples|4000|0|0|0
		sample|10|$heavy
		pmc|1
		samples|1000|0|0|0
		sample|40|$heavy
		$(process 101)
		sample|$([ "$1" = alone ] && echo 0 || echo 20)|$light
		pmc|2
		samples|4000|0|0|0
		sample|5|$light
	END
}
twice descendants descendants '0|100'
expect_once '-P twice' 60 60000
twice alone descendants '0|100'
expect_once '-d for the second' 15 60000
twice cgroup cgroup '2|0|/sys/fs/cgroup/web'
expect_once 'a cgroup' 60 60000

# One PMC for each thread, a later PMC, and a target that was detached.
mklog <<END
$(process 100)
event|cycles
attach|1|100
sample|1|$heavy
event|cycles
attach|1|101
samples|1000|0|0|101
sample|2|$heavy
status|0|0
event|cycles
attach|1|101
sample|4|$heavy
detach|1|101
event|cycles
attach|1|101
sample|8|$heavy
END
expect_once 'PMCs that do not overlap' 15 15000
expect_no_match said 'left out'

# Other qualifiers make another event, and FreeBSD's logs do not give them.
mklog <<END
event|cycles,usr|system
$(process 100)
sample|3|$heavy
event|cycles|system
sample|4|$heavy
event|IAP#106|system
sample|5|$heavy
event|IAP#106|system
sample|5|$heavy
END
expect_stacks 'distinct events' 'IAP#106;demo;heavy 10
cycles;demo;heavy 4
cycles,usr;demo;heavy 3'

mklog <<END
event|branch-misses
event|cycles
$(process 100)
sample|40|$heavy
END
analyse -T
expect_match said '^PMC: \[cycles\] Samples: 40 '
