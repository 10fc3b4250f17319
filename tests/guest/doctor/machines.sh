#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# "pmc doctor" recognises a PMU that is missing, counts zero, or is partly in the
# firmware's use.
# lab: nopmu firmware stuck stuck-shared

# shellcheck source=tests/guest/doctor/lib/doctor.sh
. "$HWPMC_TOP/tests/guest/doctor/lib/doctor.sh"

if [ "$LAB_PMU" = ,firmware-counter=3 ]; then
	expect_status 0 pmc doctor
	expect_finding 'note +mode +shared.*firmware' "firmware's"
	exit
fi

expect_status 69 pmc doctor --selftest
if [ "$LAB_MACHINE" = nopmu ]; then
	expect_finding 'FAIL +counters +this virtual machine has no PMU' hypervisor
else
	expect_finding 'FAIL +counting +the PMU counts zero' hypervisor
fi
expect_finding 'ok +page faults +1000 of 1000'
expect_finding 'skip +loop'
expect_match out '^Only software events work'
