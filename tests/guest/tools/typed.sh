#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# FreeBSD's usual command lines run as they are typed.
# lab-ci: each-mode

# shellcheck source=tests/guest/tools/lib/live.sh
. "$HWPMC_TOP/tests/guest/tools/lib/live.sh"
lift_throttles

ln -s /bin/sh emacs
mkfifo go
background ./emacs -c "read -r go <go; exec $loop"
wait_until has_name $job emacs
background pmcstat -t '^emacs$' -p instructions sleep 10 2>rows
counting=$job
wait_until is_waiting $job
echo >go

spinner editor
PID=$job
background pmcstat -P ic-misses -t $PID -O FILE
wait_until is_waiting $job
kill $PID
wait $job
pmcstat -R FILE >dump
expect_match dump '^allocate .* "ic-misses" '
expect_match dump "^attach .* $PID "


# sample_until_interrupted COMMAND...
sample_until_interrupted() {
	background "$@"
	wait_until is_waiting $job
	"$busy" 50
	kill -INT $job
	wait $job
}

sample_until_interrupted pmcstat -N -S instructions -O FILE
expect_between "-N -S" "$(samples_in FILE)" 50 1e6
pmcstat -R FILE -g >text 2>err
test -s instructions/heavy_light.gmon

# The lab's own kernels have no TCP.
if [ -e /proc/net/tcp ]; then
	PORT=7070
	background nc -l 127.0.0.1 $PORT >received
	listener=$job
	wait_until grep -qi ":$(printf %04x $PORT) " /proc/net/tcp /proc/net/tcp6
	sample_until_interrupted pmcstat -S instructions -O localhost:$PORT
	wait $listener
	expect_status 0 pmcstat -R received --folded -
	expect_match out '^heavy_light;.*;heavy [0-9]+$'
	expect_no_match err 'cut short:|close record'
fi

wait $counting
expect_equal "the header" "$(head -n 1 rows)" '#  p/instructions '
has_rows rows 2 || fail "fewer than two rows in ten seconds"
# The kernel's share depends on the kernel, and on the host's speed.
expect_status 0 pmcstat -p instructions sh -c "exec $loop"
expect_between "emacs and sleep" "$(column rows 1)" 1e8 $(($(column err 1) * 7 / 5))
