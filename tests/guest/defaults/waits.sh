#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# An off-CPU profile has the waits that its start and end cut through, and no more
# of them than lies inside it.
# lab: single arm64-direct
# shellcheck source=tests/guest/defaults/lib/defaults.sh
. "$HWPMC_TOP/tests/guest/defaults/lib/defaults.sh"

# record SECONDS OPTION...: sets $length_ms, and leaves the weights in ./folded.
record() {
	seconds=$1
	shift
	pmcstat -q -p CLOCK.PROF "$@" -l "$seconds" --csv -o rows -O log
	pmcstat -q -R log --weights --folded folded
	length_ms=$(awk -F , 'END { printf "%.0f\n", 1000 * $1 }' rows)
}

# expect_waits WHAT REGEX THREADS: each of them waited throughout.
expect_waits() {
	expect_between "$1, in percent of the recording" \
		"$(percent "$(folded_sum folded "$2")" $((length_ms * $3 * 1000000)))" 99 100.2
}

# A deadlock shows, from the thread's function down into the kernel.
crowd stuck 1
record 1 -P sched.switch -t $job
expect_waits 'the deadlocked thread' ';stuck;locked_out;.*futex.*;schedule' 1
record 1 -P sched.switch,usr -t $job
expect_waits 'its user stack' ';stuck;locked_out;' 1
expect_no_match folded schedule
record 1 -S sched.switch -t $job
expect_waits 'that thread, among those of the machine' ';stuck;locked_out;' 1

# An older recording is open, and knows when the waits began.
background pmcstat -P sched.switch -O older -t $job
wait_until is_waiting $job
sleep 1
background sleep 1000
wait_until grep -q nanosleep /proc/$job/wchan
sleep 1
record 1 -P sched.switch -t $job
expect_waits 'a sleep that began earlier' 'nanosleep' 1

# The copies of their stacks take several times the room of the rings.
crowd stuck 200
record 0.5 --ring-size 1M -P sched.switch -t $job
expect_waits 'a crowd of deadlocked threads' ';stuck;locked_out;' 200

pmcstat -q -P sched.switch --weights --folded folded sleep 0.5
expect_no_match folded '^pmcstat|command_hold'
expect_between 'the sleep, in ms' $(($(folded_sum folded nanosleep) / 1000000)) 490 900
