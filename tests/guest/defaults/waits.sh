#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# An off-CPU profile includes the waits that were in progress at its start or its
# end, but only the part of each that lies inside the recording.
# lab-ci: amd-6.12-direct arm64-direct
# shellcheck source=tests/guest/defaults/lib/defaults.sh
. "$HWPMC_TOP/tests/guest/defaults/lib/defaults.sh"

# record MILLISECONDS OPTION...: leaves the weights in ./folded.
record() {
	length_ms=$1
	shift
	pmcstat -q "$@" -l "$length_ms"e-3 --folded folded
}

# expect_waits WHAT REGEX THREADS: each of them waited throughout, and no longer.
expect_waits() {
	expect_equal "$1, in ns" "$(folded_sum folded "$2")" $((length_ms * $3 * 1000000))
}

# A deadlock shows, from the thread's function down into the kernel.
crowd stuck 1
record 500 -P sched.switch -t $job
expect_waits 'the deadlocked thread' ';stuck;locked_out;.*futex.*;schedule' 1
record 500 -P sched.switch,usr -t $job
expect_waits 'its user stack' ';stuck;locked_out;' 1
expect_no_match folded schedule
record 500 -S sched.switch
expect_waits 'that thread, among those of the machine' ';stuck;locked_out;' 1

# An older recording is open, and knows when the waits began.
background pmcstat -P sched.switch -O older -t $job
wait_until is_waiting $job
background sleep 1000
wait_until grep -q nanosleep /proc/$job/wchan
sleep 1
record 500 -P sched.switch -t $job
expect_waits 'a sleep that began earlier' 'nanosleep' 1

# The copies of their stacks take several times the room of the rings.
crowd stuck 200
record 500 --ring-size 1M -P sched.switch -t $job
expect_waits 'a crowd of deadlocked threads' ';stuck;locked_out;' 200

# On a busy host the sleep can overrun, but never by more than the whole run did.
began_ms=$(date +%s%3N)
pmcstat -q -P sched.switch --folded folded sleep 0.5
run_ms=$(($(date +%s%3N) - began_ms))
expect_no_match folded '^pmcstat|command_hold'
expect_between 'the sleep, in ms' $(($(folded_sum folded nanosleep) / 1000000)) 490 $run_ms
