#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Logs that FreeBSD wrote give the expected sections and totals, even though their
# images are missing.

# shellcheck source=tests/unit/stat/lib/logs.sh
. "$HWPMC_TOP/tests/unit/stat/lib/logs.sh"

[ "${HWPMC_RECORDINGS-}" ] || skip 'HWPMC_RECORDINGS names no folder of recordings'
logs=$HWPMC_RECORDINGS/freebsd-logs
[ -d "$logs" ] || fail "there is no $logs"

totals() {
	sed -n 's/^@ .* \[\([0-9]*\) samples\]$/\1/p' "$1" | xargs
}

# Every sample is under one root, and every line has FreeBSD's layout.
check() {
	ln -sf "$logs/$1-forwarding.pmclog" log
	analyse -G graph
	expect_equal "$1's samples under roots" \
		"$(awk '/^[0-9]/ { sum += substr($2, 2) } END { print sum }' graph)" "$2"
	expect_match said "#samples/total +$2\$"
	expect_match graph '^[0-9.]+%  \[[0-9]+\] +0xffffffff8[0-9a-f]+ @ (/boot/kernel/)?kernel$'
	check_layout graph
}

check_layout() {
	awk '/^@|^$/ { next }
		{ depth = match($0, /[0-9]/) - 1 }
		substr($0, depth + 6, 4) != "%  [" ||
		substr($0, 2 * depth + 19, 2) !~ /^ [^ ]/ { print; exit 1 }' "$1" ||
		fail "the layout of $1"
}

check_layout "$logs/v10-forwarding.graph"
check v10 5118
expect_equal 'the sections of version 10' "$(totals graph)" \
	"$(totals "$logs/v10-forwarding.graph")"
check v3 17362
expect_equal 'the sections of version 3' \
	"$(totals graph | xargs -n1 | sort | xargs)" '4314 4338 4343 4367'
