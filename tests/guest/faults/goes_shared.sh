#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# The mode "auto" chooses shared mode and counts when KVM is loaded, when the
# firmware uses a counter, or when perf cannot be locked out of the PMU. In the
# last two cases, the mode "direct" is refused.
# lab-ci: amd-6.*-direct firmware version6
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

mode=/sys/module/hwpmc/parameters/mode
trap 'echo auto >$mode' EXIT

# The reasons are those of enum hwpmc_backend_reason.
if [ "$LAB_MACHINE" = amd ]; then
	modprobe -nq kvm_amd || skip "this kernel has no KVM"
	trap 'modprobe -r kvm_amd kvm' EXIT
	# PREEMPT_RT wants a constant TSC for it, and then loads only kvm.
	modprobe kvm_amd || [ "$LAB_KERNEL" = rt ]
	reason=6
elif [ "$(cat /proc/sys/kernel/nmi_watchdog)" = 1 ]; then
	reason=4
else
	reason=5
fi
expect_loops instructions "$(our_count "$loop")" 1
expect_backend shared $reason

if [ $reason != 6 ]; then
	echo direct >$mode
	expect_status 71 pmcstat -p instructions true
fi
