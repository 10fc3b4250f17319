#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# However a run of pmcstat ends, its command ends rightly too, and the exit status
# says what happened.
# lab-ci: each-mode

# shellcheck source=tests/guest/tools/lib/live.sh
. "$HWPMC_TOP/tests/guest/tools/lib/live.sh"
lift_throttles

expect_status 0 pmcstat -p instructions false
expect_status 3 pmcstat --exit-status -p instructions sh -c 'exit 3'
expect_status 137 pmcstat --exit-status -p instructions sh -c 'kill -KILL $$'

echo precious >log
expect_error 71 'cannot execute "absent"' pmcstat -P instructions -O log absent
expect_equal "a log, after a mistake" "$(cat log)" precious
expect_error 127 'No such file' pmcstat --exit-status -p instructions ./absent
expect_error 71 'Permission denied' pmcstat -p instructions ./log
printf '#!/absent\n' >orphan
echo "echo \$1" >bare
printf '\177ELF\0\0' >foreign
chmod +x orphan bare foreign
expect_error 71 'interpreter' pmcstat -P instructions ./orphan
expect_error 71 'Exec format' pmcstat -p instructions ./foreign
expect_equal "a script without #!" "$(pmcstat -o rows -p instructions ./bare ok)" ok

# The command inherits nothing of ours.
state='grep ^Sig[BI] /proc/self/status; ls /proc/self/fd'
expect_equal "signals and descriptors" \
	"$(pmcstat -o rows -p instructions -P cycles -O log sh -c "$state")" "$(sh -c "$state")"

expect_status 143 pmcstat --exit-status -l 0.2 -p instructions "$busy" 0
expect_between "a last row at -l" "$(column err 1)" 1 1e12

background env --default-signal=INT pmcstat --exit-status -o rows \
	-p instructions sleep 600
wait_until is_waiting $job
kill -INT $job
expect_status 130 wait $job
has_rows rows 1 || fail "no last row after SIGINT"

# Paused, nothing is counted; --delay starts that way.
spinner spin
background pmcstat -w 0.05 --delay 600 -o rows -p instructions -t $job
wait_until is_waiting $job
counted() {
	tail -n 1 rows | grep -q '[1-9]'
}
idle() {
	[ "$(tail -n 3 rows | xargs)" = '0 0 0' ]
}
kill -USR2 $job
wait_until counted
kill -USR1 $job
wait_until idle
kill -USR2 $job
wait_until counted
kill -TERM $job
wait $job
pmcstat --delay 600 -o rows -p instructions true
expect_equal "before the delay" "$(column rows 1)" 0
pmcstat --delay 0.1 -l 0.5 -o rows -p instructions -t '^spin$'
expect_between "after it" "$(column rows 1)" 1 1e12

expect_error 74 'No space' pmcstat -w 0.01 -o /dev/full -s instructions
expect_status 74 pmcstat -S instructions -O /dev/full
expect_match err 'ERROR: cannot write "/dev/full": No space'
{ pmcstat -S instructions -O - 2>err || echo $? >status; } | head -c 1 >/dev/null
expect_equal "a closed pipe" "$(cat status)" 74
expect_match err 'ERROR: cannot write to standard output: Broken pipe'

# A reader that never comes, or never reads, cannot make us unkillable.
mkfifo unread
background pmcstat -S instructions -O unread
wait_until grep -q wait_for_partner /proc/$job/wchan
kill $job
expect_status 143 wait $job
exec 3<>unread
head -c 65536 /dev/zero >&3
background pmcstat -P instructions -O unread touch ran
wait_until test -e ran
is_gone() {
	! kill "$job" 2>/dev/null || grep -qs '^State:.Z' "/proc/$job/status"
}
wait_until is_gone
expect_status 143 wait $job

mkdir small
mount -t tmpfs -o size=64k none small
expect_status 74 pmcstat -n 100003 -S instructions -O small/log
cp small/log log
umount small
expect_match err 'ERROR: cannot write "small/log": No space'
expect_between "samples before the disk filled" "$(samples_in log)" 1 1e6
