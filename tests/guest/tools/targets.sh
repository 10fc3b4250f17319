#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# -t, --tid and --cgroup measure what they name, and nothing else.
# lab: each-mode

# shellcheck source=tests/guest/tools/lib/live.sh
. "$HWPMC_TOP/tests/guest/tools/lib/live.sh"

expect_error 65 'no process matches' pmcstat -p instructions -t '^pmcstat$' true
expect_error 65 'not a regular expression' pmcstat -p instructions -t '(' true
expect_error 65 '4000000' pmcstat -p instructions -t 4000000
expect_error 65 '4000000' pmcstat -p instructions --tid 4000000
expect_error 65 'no cgroup' pmcstat -p instructions --cgroup absent

# Three processes that each run the loop when told; the run ends with the last.
for name in first second third; do
	mkfifo $name.go
	ln -s /bin/sh $name
	background ./$name -c "read -r go <$name.go; exec $loop"
	wait_until grep -q 'wait_for_partner\|fifo_open' /proc/$job/wchan
done
background pmcstat -o rows -p instructions,usr -t '^fir' -t 'cond$' -t "$job" -t "$job"
wait_until is_waiting $job
for name in first second third; do
	echo >$name.go
done
wait $job
expect_loops "every -t" "$(column rows 1)" 3

spinner threads 1
spinning=$job
has_worker() {
	worker=$(find "/proc/$spinning/task" -mindepth 1 -maxdepth 1 \
		! -name "$spinning" -printf %f)
	[ -n "$worker" ]
}
wait_until has_worker
pmcstat -o rows -p instructions,usr --tid "$worker" sleep 0.3
expect_between "a busy thread" "$(column rows 1)" 100000 1e12
pmcstat -o rows -p instructions,usr --tid "$spinning" sleep 0.1
expect_equal "its idle parent" "$(column rows 1)" 0

grep -q ' /sys/fs/cgroup cgroup2' /proc/mounts || mount -t cgroup2 none /sys/fs/cgroup
group=/sys/fs/cgroup/tools.$$
mkdir $group
join="echo \$\$ >$group/cgroup.procs; exec $loop"
pmcstat -o rows --cgroup $group -p instructions,usr sh -c "$join"
expect_loops "a cgroup" "$(column rows 1)" 1
pmcstat -o rows --cgroup /tools.$$ -s instructions,usr sh -c "$join"
expect_loops "a cgroup on each CPU" $(($(column rows 1) + $(column rows 2))) 1
rmdir $group

# A child that the command starts during --delay is missed like any other.
background pmcstat -o rows -p instructions --delay 1000 -l 0.3 \
	sh -c "'$busy' 0 & echo \$! >child; wait" 2>err
wait_until test -s child
jobs_started="$jobs_started $(cat child)"
wait_until is_waiting $job
kill -USR2 $job
wait $job
expect_match err ' 1 child process ran unmeasured'
