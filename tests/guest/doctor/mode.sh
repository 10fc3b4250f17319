#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# "pmc doctor" tells which mode the module is in, why, and how to get the other.
# lab: each-mode

# shellcheck source=tests/guest/doctor/lib/doctor.sh
. "$HWPMC_TOP/tests/guest/doctor/lib/doctor.sh"

expect_status 0 pmc doctor
cat out
expect_match out '^hwpmc works'

if [ "$HWPMC_EXPECT_BACKEND" = shared ]; then
	expect_finding 'note +mode +shared.*watchdog' 'sysctl kernel.nmi_watchdog=0'
	expect_finding 'note +RDPMC .*direct mode'
	set_for_test /sys/module/hwpmc/parameters/mode direct
	expect_failure 'counting .*mode=direct.*watchdog' mode=auto
	echo auto >/sys/module/hwpmc/parameters/mode
	set_for_test /proc/sys/kernel/nmi_watchdog 0
	expect_status 0 pmc doctor
	expect_finding 'ok +mode +direct'
	exit
fi

expect_finding 'ok +mode +direct'
expect_finding 'note +RDPMC' 'write 2 to /sys/bus/event_source/devices/cpu/rdpmc'
set_for_test /sys/bus/event_source/devices/cpu/rdpmc 2
expect_status 0 env HWPMC_EVENTS=/nowhere pmc doctor
expect_finding 'ok +RDPMC'
expect_finding 'note +events +no event tables' 'linux-source'

expect_status 0 perf stat -e instructions pmc doctor
expect_finding 'note +mode +shared' "end the programs that use perf"

# The lab's own kernels have no KVM.
if modprobe -nq kvm; then
	modprobe kvm
	at_exit 'rmmod kvm'
	expect_status 0 pmc doctor
	expect_finding 'note +mode +shared.*KVM' 'unload KVM'
fi

set_for_test /sys/module/hwpmc/parameters/mode shared
expect_status 0 pmc doctor
expect_finding 'note +mode +shared.*parameter' 'echo auto'
