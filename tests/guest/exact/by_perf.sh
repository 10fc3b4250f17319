#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Linux's own driver gets the same results from the emulated PMU that the other
# tests expect of the module.
# lab: arm64-direct
# lab-full: big-little-direct arm32-direct ppc64-shared k7-direct p6-direct
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

lift_throttles
expect_equal instructions "$(perf_count "$loop")" 100000000

perf record --no-buildid-cache --no-bpf-event --synth=no --per-thread \
	-c 100000 -e "$(perf_instructions)" -o perf.data "$loop" 2>summary
expect_between samples "$(sed -n 's/.*(\([0-9]*\) samples).*/\1/p' summary)" 999 1001
