#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# pmcstat -G and --folded: the layout, the options, and weights.

# shellcheck source=tests/unit/stat/lib/logs.sh
. "$HWPMC_TOP/tests/unit/stat/lib/logs.sh"

mixed_log
analyse -G graph
cat >expected <<END
@ branches [40 samples]

100.0%  [40]       do_syscall @ [kernel]
 100.0%  [40]        semi;colon "quoted" ?[31m @ [jit]

@ cycles [100 samples]

60.00%  [60]       hot_function @ $program
 100.0%  [60]        ends_in_a_call
  100.0%  [60]         main

25.00%  [25]       </script><b> @ [jit]
 100.0%  [25]        semi;colon "quoted" ?[31m

15.00%  [15]       local_function @ $program
 100.0%  [15]        main

END
diff expected graph || fail 'the callgraph differs'
expect_match said '7 samples were lost'
expect_match said '#samples/total +140$'
analyse -G graph -z 2 -I
expect_match graph ' hot_function\+0x4 @ '
expect_no_match graph '^  '

# With -G as the only report, fewer frames are kept. The output must be the same.
analyse -G alone -z 2
analyse -G together -z 2 --folded folded
cmp alone together

expect_stacks 'two events' 'branches,usr;script;semi:colon "quoted" ?[31m;do_syscall 40
cycles;demo;main;ends_in_a_call;hot_function 60
cycles;demo;main;local_function 15
cycles;script;semi:colon "quoted" ?[31m;</script><b> 25' -z 1

# Addresses in one function are merged, but two functions with one caller are not.
mklog <<END
event|cycles
exec|100|demo
symbol|0x7000|0x100|first
symbol|0x7100|0x100|second
symbol|0x7200|0x100|caller
sample|1|0x7010|0x7210
sample|3|0x7110|0x7210
sample|28|0x7020|0x7210
END
analyse -G graph
expect_match graph '^90.62%  \[29\] +first @'
expect_match graph '^09.38%  \[3\] +second @'

# Handles start again in each of several joined logs.
mklog <<END
event|dc-misses
exec|300|later
symbol|0x7000|0x100|afterwards
sample|3|0x7010
END
mv log second
mixed_log
cat second >>log
analyse --folded folded
expect_match folded '^dc-misses;later;afterwards 3$'
expect_match folded '^cycles;demo;main;local_function 15$'

for option in -G -F --folded --pprof --flamegraph; do
	if pmcstat -R log "$option" /dev/full 2>said; then
		fail "$option to a full disk succeeded"
	fi
	expect_match said 'No space left'
done

mklog <<END
event|cycles|frequency|userstack
exec|100|demo
symbol|0x7000|0x100|light
symbol|0x7100|0x100|heavy
symbol|0xffffffff81000000|0x100|kernel_entry
samples|10|0|0
sample|9|0xffffffff81000010|0x7010
time|2000000000
samples|910|6|1|101
sample|1|0x7110|0x1234|0x7010
status|2|30
END
analyse -G graph
expect_match graph '^91.00%  \[9\] +heavy'
expect_match graph '^ 100.0%  \[9\] +light$'
expect_no_match graph '\[1\] +light'
expect_match said '1 of 10 stacks were cut short'
expect_match said '1 of 10 stacks could not be followed'
expect_no_match said skipped
expect_match said 'samples of cycles are incomplete'
expect_stacks weights 'demo;light;[unknown];heavy 910
demo;light;kernel_entry 90' --weights
for filter in '-c 1' '-i 101' '--time 1,3'; do
	# shellcheck disable=SC2086
	expect_stacks "$filter" 'demo;light;[unknown];heavy 1' $filter
done
expect_stacks 'the first second' 'demo;light;kernel_entry 9' --time 0,1
