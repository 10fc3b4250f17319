#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# --help, --version and the lists of events, which need no module.

# shellcheck source=tests/unit/tools/lib/tools.sh
. "$HWPMC_TOP/tests/unit/tools/lib/tools.sh"

for tool in pmcstat pmccontrol pmcannotate pmc 'pmc stat' 'pmc stat-system' \
	'pmc list-events' 'pmc filter' 'pmc summary' 'pmc diff' 'pmc doctor'; do
	# shellcheck disable=SC2086 # a tool may be two words
	expect_status 0 $tool --help
	expect_match out "^(usage:|      ) $tool"
	expect_match out '^Examples:'
	expect_no_match out '.{81}'
	grep -Eo -e '--[a-z-]+' out | cut -c2- | while read -r option; do
		expect_match "$HWPMC_TOP/docs/man/${tool% *}.8" "Fl $option( |$)"
	done
	# shellcheck disable=SC2086
	expect_status 0 $tool --version
	expect_match out "^${tool% *} \(hwpmc\) [0-9]"
done

tab=$(printf '\t')
amd=AuthenticAMD-25-11-1
expect_status 0 pmcstat -L --cpuid $amd
expect_match out "^${tab}instructions$"
expect_no_match out "^[^$tab]"
mv out listed
expect_status 0 pmc list-events --cpuid $amd
cmp out listed
expect_status 0 pmcstat --cpuid $amd -u BRANCH_MISP
expect_match out "^branch-mispredicts:$tab."
expect_no_match out '^instructions'
expect_status 0 pmc list-events --cpuid $amd -U mispredicts
expect_match out '^branch-mispredicts:$'
expect_status 0 pmc list-events --cpuid $amd --full instructions
expect_match out '^name: instructions$'
expect_match out '^event: event=0xc0'
expect_status 0 pmcstat -u no-such-thing
expect_match err 'no event has "no-such-thing"'
expect_status 0 pmccontrol -L
expect_match out "^${tab}CLOCK.PROF$"

# A counting run must not pay for loading these libraries.
for tool in pmcstat pmc; do
	ldd "$HWPMC_BUILD/bin/$tool" >libraries
	expect_no_match libraries 'libdw|libelf|curses|libpmcstat'
done
