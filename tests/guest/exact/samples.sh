#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# 100 million instructions at a period of 100,000 give 1,000 samples.
# lab: amd-and-intel k8 zen4 late-nmi foreign
# lab: hybrid hybrid-shared nehalem
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

lift_throttles
pmcstat -n 100000 -P instructions,usr -O log "$loop"
expect_backend
pmcstat -R log >records
expect_between samples "$(grep -c '^callchain' records)" 999 1001
