#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# A run's counters cover the same time, however long they take to get ready, and
# descendants that are left out are reported.
# lab-ci: each-mode
# shellcheck source=tests/guest/defaults/lib/defaults.sh
. "$HWPMC_TOP/tests/guest/defaults/lib/defaults.sh"

# The emulated CPU takes 1.5 cycles for each instruction.
# The threads wait until pmcstat has been loaded, which would take long beside them.
crowd busy 64
target=$job
background pmcstat --json -w 0.4 -p instructions,usr -p cycles,usr --delay 1000 -l 1 \
	-t $target -o rows
wait_until is_waiting $job
kill -USR1 $target
kill -USR2 $job
wait $job
job=$target
kill $job
cat rows
for pick in min max; do
	expect_between "the $pick of the rows' cycles an instruction" \
		"$(json rows "$pick(r['counts'][1]['value'] / r['counts'][0]['value']
			for r in rows if r['counts'][0]['value'] > 1e6)")" 1.49 1.51
done
# A busy host can make the run longer, so length.sh checks the upper bound.
expect_equal 'a run of a second at least' "$(json rows 'rows[-1]["time"] >= 1')" True

unmeasured='child process(es)? ran unmeasured; put -d before the events'
expect_status 0 pmcstat -p instructions sh -c '/bin/true; /bin/true; :'
expect_match err " 2 $unmeasured"
expect_status 0 pmcstat -d -p instructions sh -c '/bin/true; /bin/true; :'
expect_no_match err unmeasured
expect_status 0 pmcstat -p instructions "$busy" 1 2
expect_no_match err unmeasured

# Of the descendants that are there already, only the busy one has run.
mkfifo never
background sh -c "cat never & echo \$! >pids; '$busy' 0 & echo \$! >>pids; wait"
wait_until awk 'END { exit NR != 2 }' pids
jobs_started="$jobs_started $(cat pids)"
wait_until grep -Eq 'fifo_open|wait_for_partner' "/proc/$(head -n 1 pids)/wchan"
expect_status 0 pmcstat -p instructions -l 0.3 -t $job
expect_match err " 1 $unmeasured"
