#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Owners are killed amid forks, execs and hotplug, in a kernel that poisons freed
# memory. Afterwards every counter is free and exact, and the module unloads.
# lab: four-cpus four-cpus-shared
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

cpu=/sys/devices/system/cpu/cpu3/online
churn='while [ ! -e stop ]; do /bin/true & /bin/true; wait; done'
at_exit "touch stop; wait; echo 1 >$cpu"

background sh -c "while [ ! -e stop ]; do echo 0 >$cpu; echo 1 >$cpu; sleep 1; done"
background sh -c "$churn"
churner=$job

has_stacks() {
	[ "$(pmcstat -q -R "$1" --folded - 2>/dev/null | wc -l)" -ge 100 ]
}

# measure_and_die ROUND OPTION...
measure_and_die() {
	round=$1
	shift
	rm -f "log$round"
	pmcstat "$@" -O "log$round" 2>>said &
	victim=$!
	wait_until sh -c "test -s log$round"
	[ "$round" != 5 ] || wait_until has_stacks "log$round"
	sleep "0.$((round * 37 % 100))"
	kill -KILL $victim
	wait $victim || :
	pmcstat -q -R "log$round" --folded - >>stacks 2>/dev/null
}

for round in 1 2 3 4 5; do
	measure_and_die "$round" -d -n 20011 -P instructions -n 1 -P sched.switch \
		-P page_fault.all -E -p branches -t $churner &
	first=$!
	measure_and_die "1$round" -c 0-2 -n 200003 -S cycles -n 8 -S clock.prof
	wait $first
done
touch stop
wait
echo 1 >$cpu

expect_between 'stacks recorded' "$(wc -l <stacks)" 100 1e9
expect_no_match said ERROR
expect_backend
pmccontrol -l >rows
expect_no_match rows 'pid|THREAD|STANDALONE'
expect_between 'the loop' "$(our_count "$loop")" 99990000 100010000
rmmod hwpmc
insmod "$HWPMC_KO"
