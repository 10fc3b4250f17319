#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# A sound machine passes every check of "pmc doctor --selftest". In a guest the clock
# has to follow the instructions, or a busy host could get the samples throttled.
# lab: icount icount-shared native

# shellcheck source=tests/guest/doctor/lib/doctor.sh
. "$HWPMC_TOP/tests/guest/doctor/lib/doctor.sh"

expect_status 0 pmc doctor --selftest
cat out
expect_match out "^hwpmc [0-9.]+ on Linux $(uname -r | cut -d . -f 1,2)\."
expect_match out '^hwpmc works'
for topic in module counters counting 'page faults' loop wrap threads child \
	neighbour 'each CPU' 'each counter' losses addresses; do
	expect_finding "ok +$topic "
done
expect_finding 'ok +samples +(99|100|101) of 100'
[ "$LAB_MACHINE" != native ] || exit 0

# These depend on the lab's machine, its event tables, and being root.
expect_match out '^2 x (AuthenticAMD|GenuineIntel)-'
for topic in access events 'whole CPU'; do
	expect_finding "ok +$topic "
done
expect_finding 'ok +loop +20000000 of 20000000'
expect_finding 'ok +each CPU .* worst of 2$'
expect_finding 'ok +each counter .* worst of [3-9]$'
