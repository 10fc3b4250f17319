#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Samples reach logs, the text dump and every report of a live run.
# lab: each-mode

# shellcheck source=tests/guest/tools/lib/live.sh
. "$HWPMC_TOP/tests/guest/tools/lib/live.sh"
lift_throttles

folded_total() {
	awk -v only="${2-}" '$0 ~ only { n += $NF } END { print n + 0 }' "$1"
}

pmcstat -o rows -p instructions,usr -n 1000000 -P instructions,usr -O log "$loop"
expect_loops "a count beside samples" "$(column rows 1)" 1
expect_between "samples" "$(samples_in log)" 99 101

pmcstat -n 1000000 -P instructions,usr "$loop" 2>dump
expect_equal "the first line of a live dump" "$(head -c 7 dump)" initlog
expect_between "its samples" "$(grep -c '^callchain' dump)" 99 101

# The command's output must not get into a log on standard output.
pmcstat -n 1000000 -P instructions,usr -O - --folded beside \
	sh -c "echo words; exec $loop" 2>err | cat >log
expect_match err '^words$'
expect_between "samples through a pipe" "$(samples_in log)" 99 101
expect_equal "a report beside it" "$(folded_total beside)" "$(samples_in log)"

mkdir gmon
pmcstat -n 100000 -P instructions,usr -o text -G graph -F tree -g -D gmon \
	--folded - --pprof pprof --flamegraph page "$busy" 10 >folded 2>err
all=$(folded_total folded)
expect_between "heavy's share" $((100 * $(folded_total folded 'main;work;heavy ') / all)) 70 78
expect_match graph "^@ instructions \[$all samples\]"
expect_match tree "^summary: $all$"
expect_match text "#samples/total +$all$"
expect_match page heavy
test -s pprof && test -s gmon/instructions/heavy_light.gmon

deepest() {
	pmcstat -R log | awk '$1 == "callchain" && $5 > most { most = $5 } END { print most }'
}
pmcstat -N -P instructions -O log -G graph -q "$busy" 2
expect_equal "-N" "$(deepest)" 1
expect_match graph "^@ instructions \[$(samples_in log) samples\]"
pmcstat --stack-depth 2 -P instructions -O log "$busy" 2
expect_equal "--stack-depth" "$(deepest)" 2

pmcstat -n 1 -P instructions,usr -O log true 2>err
expect_match err 'WARNING: instructions,usr was sampled with -n 1000,'

pmcstat -P instructions,usr --freq 200 -O log "$busy" 20
pmc summary -f log >out
expect_match out 'rate: 200$'
expect_between "samples by frequency" "$(samples_in log)" 1 1e5

# Kernel samples have their user callers, but in FreeBSD's formats only with -U.
user_frames() {
	pmcstat -R log | awk '$1 == "callchain" { mode = $6 }
		$1 == "..." && mode == "s" && length($2) < 18 { n++ } END { print n + 0 }'
}
calls='dd if=/dev/zero of=/dev/null bs=1 count=3000 status=none'
# shellcheck disable=SC2086 # the command is split into its words
pmcstat -n 20000 -P instructions,os -O log --folded folded -q $calls
expect_equal "user frames without -U" "$(user_frames)" 0
expect_match folded '^dd;(.*;)?(__GI_)?_*(libc_)?(read|write);.*do_syscall_64'
# shellcheck disable=SC2086
pmcstat -U -n 20000 -P instructions,os -O log $calls
expect_between "user frames with -U" "$(user_frames)" 10 1e6

# shellcheck disable=SC2016 # the command stops its parent, which reads the rings
pmcstat --ring-size 4k -n 100000 -d -P instructions,usr -O log \
	sh -c 'kill -STOP $PPID; "$0"; kill -CONT $PPID' "$loop" 2>err
expect_match err '^pmcstat: WARNING: [0-9]+ of [0-9]+ samples were lost; raise --ring-size'
expect_equal "kept and lost" $(($(samples_in log) + $(awk '/lost/ { print $3 }' err))) \
	"$(awk '/lost/ { print $5 }' err)"

pmcstat -T -w 0.1 -P instructions,usr -O log "$busy" 20 >frames 2>err
expect_match frames '^ *[0-9.]+ heavy_ligh heavy +work$'
expect_equal "samples in the frames of -T" \
	"$(awk '$1 == "PMC:" { n += $4 } END { print n }' frames)" "$(samples_in log)"
