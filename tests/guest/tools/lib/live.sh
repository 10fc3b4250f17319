# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=sh
# Helpers for tests that run the tools against the module.

# shellcheck source=tests/lib.sh
. "$HWPMC_TOP/tests/lib.sh"
# shellcheck source=tests/unit/tools/lib/expect.sh
. "$HWPMC_TOP/tests/unit/tools/lib/expect.sh"

# shellcheck disable=SC2034
loop=$workloads/loop100m
busy=$workloads/heavy_light
export XDG_CACHE_HOME="$PWD/cache"

jobs_started=''
# shellcheck disable=SC2016 # expanded at the exit
at_exit 'kill -KILL $jobs_started 2>/dev/null || :'

# change_setting FILE VALUE: the old value comes back when the test ends.
change_setting() {
	[ "$LAB_MACHINE" != native ] || fail 'a native test may not change the system'
	at_exit "echo $(cat "$1") >$1"
	echo "$2" >"$1"
}

# The kernel and the module throttle interrupts when emulation makes them slow.
lift_throttles() {
	change_setting /proc/sys/kernel/perf_event_max_sample_rate 10000000
	change_setting /proc/sys/kernel/perf_cpu_time_max_percent 0
	change_setting /sys/module/hwpmc/parameters/max_sample_percent 75
}

# background COMMAND...: starts it and sets $job. It is killed when the test ends.
background() {
	"$@" &
	job=$!
	jobs_started="$jobs_started $job"
}

has_name() {
	[ "$(cat "/proc/$1/comm")" = "$2" ]
}

# spinner NAME [THREADS]: starts an endless process of that name, and sets $job.
spinner() {
	ln -sf "$busy" "$1"
	background "./$1" 0 "${2:-0}"
	wait_until has_name $job "$1"
}

# column FILE N: prints the sum of that column of pmcstat's counts.
column() {
	awk -v n="$2" '/^ +[0-9]/ { sum += $n } END { printf "%.0f\n", sum }' "$1"
}

# has_rows FILE COUNT
has_rows() {
	[ -e "$1" ] && [ "$(grep -c '^ ' "$1")" -ge "$2" ]
}

# is_waiting PID: pmcstat has started its PMCs, and waits for a signal.
is_waiting() {
	grep -q sigtimedwait "/proc/$1/wchan"
}

# expect_loops WHAT COUNT N: COUNT is that of N runs of loop100m, within 0.01%.
expect_loops() {
	expect_between "$1" "$2" $(($3 * 99990000)) $(($3 * 100010000))
}
