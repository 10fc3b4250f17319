#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# While two users run "pmc stat", root and perf still get a counter.
# lab: intel-6.1-shared intel-6.12-direct amd-6.12-shared hybrid-shared arm64-direct
# shellcheck source=tests/guest/access/lib/user.sh
. "$HWPMC_TOP/tests/guest/access/lib/user.sh"

# stat_as NAME PREFIX: counts a run of the loop, which waits for NAME.gate.
stat_as() {
	mkfifo -m 666 "$1.gate"
	# shellcheck disable=SC2086 # a command with its arguments
	background $2 pmc stat --csv -o "$1.csv" sh -c \
		": >$1.ready; read -r _ <$1.gate; exec $loop" 2>"$1.err"
	wait_until test -e "$1.ready"
}

# expect_stat NAME PID
expect_stat() {
	wait "$2"
	for event in cycles instructions branches branch-misses; do
		expect_match "$1.csv" "^$event,[1-9][0-9]*,.*,true$"
	done
	expect_between "the instructions of the $1 user" \
		"$(awk -F , '$1 == "instructions" { print $2 }' "$1.csv")" \
		100000000 102000000
}

let_users_in
stat_as first "$user"
first=$job
stat_as second "$other_user"
second=$job

expect_status 0 pmcstat -n 10000000 -S cycles --folded - "$loop"
expect_match out '^loop100m.* [1-9][0-9]*$'
expect_loops "perf's count" "$(perf_count "$loop")" 1

# The users' counts stay whole beside a counter of root's on every CPU.
background pmcstat -s cycles -o cycles -w 1000
wait_until is_waiting $job
echo >first.gate
echo >second.gate
expect_stat first $first
expect_stat second $second
kill $job
wait $job || :

# shellcheck disable=SC2046 # eight options
expect_error 71 'but the last, which is kept for root' \
	as_user pmcstat $(seq 8 | sed 's/.*/-p branches/') true
