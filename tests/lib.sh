# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=sh
# The assertions and helpers that test scripts source, on the host and in guests.

set -eu

# shellcheck disable=SC2034
workloads=$HWPMC_BUILD/tests/workloads

fail() {
	printf 'FAILED: %s\n' "$*" >&2
	exit 1
}

# at_exit COMMAND: runs COMMAND however the test ends. The latest one runs first.
at_exit() {
	exit_commands="$1; ${exit_commands-}"
	# shellcheck disable=SC2064 # the commands so far
	trap "$exit_commands" EXIT
}

skip() {
	printf '%s\n' "$*"
	exit 77
}

# expect_equal WHAT ACTUAL EXPECTED
expect_equal() {
	[ "$2" = "$3" ] || fail "$1: got '$2', expected '$3'"
}

# expect_between WHAT ACTUAL LOW HIGH
expect_between() {
	awk -v x="$2" -v low="$3" -v high="$4" \
		'BEGIN { exit !(x ~ /^-?[0-9.]+$/ && x >= low && x <= high) }' ||
		fail "$1: got '$2', expected $3 to $4"
	echo "$1: $2"
}

# expect_match FILE REGEX
expect_match() {
	grep -Eq -e "$2" "$1" || fail "no '$2' in $1:
$(head -n 40 "$1")"
}

# expect_no_match FILE REGEX
expect_no_match() {
	[ -e "$1" ] || fail "there is no $1"
	! grep -E -e "$2" "$1" >&2 || fail "'$2' is in $1"
}

# expect_status STATUS COMMAND...: its output is left in ./out and ./err.
expect_status() {
	expected_status=$1 actual_status=0
	shift
	"$@" >out 2>err || actual_status=$?
	[ "$actual_status" = "$expected_status" ] ||
		fail "$*: exit $actual_status, expected $expected_status:
$(head -n 20 err)"
}

# wait_until COMMAND...: try for up to a minute.
wait_until() {
	tries_left=600
	until "$@"; do
		[ $((tries_left -= 1)) -gt 0 ] || fail "timed out waiting for: $*"
		sleep 0.1
	done
}
