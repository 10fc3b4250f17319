#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Split over migrating threads or over children, the count agrees with perf's.
# lab: amd-and-intel k8 zen4 late-nmi foreign
# lab: hybrid hybrid-shared nehalem native
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

[ "$LAB_MACHINE" != native ] || perf stat -e instructions:u true 2>/dev/null ||
	skip 'perf is not installed, or may not count here'

for workers in threads children; do
	theirs=$(perf_count "$workloads/split100m" $workers)
	expect_between "perf, $workers" "$theirs" 100000000 101000000
	expect_between "pmcstat, $workers" \
		"$(our_count "$workloads/split100m" $workers)" \
		$((theirs - theirs / 10000)) $((theirs + theirs / 10000))
	expect_backend
done
