#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# A second owner counts instructions on a process whose fixed counter is taken.
# lab: intel-6.12-direct intel-6.1-shared hybrid-shared
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

mkfifo gate
background sh -c "read -r _ <gate; exec $loop"
target=$job
background pmcstat -o first -w 1000 -p instructions,usr -t $target
first=$job
wait_until is_waiting $first
background pmcstat -o second -w 1000 -p instructions,usr -t $target
wait_until is_waiting $job
echo >gate
wait $first
wait $job
for owner in first second; do
	expect_between "the $owner count" "$(column $owner 1)" 100000000 101000000
done
