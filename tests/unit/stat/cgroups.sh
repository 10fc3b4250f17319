#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# A system PMC that has a cgroup overlaps only with PMCs that see that cgroup.

# shellcheck source=tests/unit/stat/lib/logs.sh
. "$HWPMC_TOP/tests/unit/stat/lib/logs.sh"

web='attach|2|0|/sys/fs/cgroup/web'
db='attach|2|0|/sys/fs/cgroup/db'

# expect_samples WHAT SAMPLES PMC PMC: the first takes 1 sample, the second 10.
expect_samples() {
	mklog <<-END
		exec|100|demo
		$3
		start
		$4
		start
		sample|10|0x7000
		pmc|1
		sample|1|0x7000
	END
	analyse --folded folded
	expect_equal "$1" "$(awk '{ sum += $NF } END { print sum }' folded)" "$2"
}

system() {
	printf '%s\n' 'event|cycles|system' "$@"
}

process() {
	printf '%s\n' 'event|cycles' "$@"
}

expect_samples 'two cgroups' 11 "$(system "$web")" "$(system "$db")"
expect_samples 'one cgroup twice' 1 "$(system "$web")" "$(system "$web")"
expect_samples 'a cgroup, then all' 10 "$(system "$web")" "$(system)"
expect_samples 'a cgroup that was given up' 1 \
	"$(system "$web" 'detach|2|0|/sys/fs/cgroup/web')" "$(system "$db")"
expect_samples '-P and -S of one cgroup' 10 "$(process "$web")" "$(system "$web")"
expect_samples '-P of another cgroup' 11 "$(process "$db")" "$(system "$web")"
expect_samples '-P of a process' 11 "$(process 'attach|0|100')" "$(system "$web")"
