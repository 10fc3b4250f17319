#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Functions that take 75% and 25% show so within 2 points, under their callers.
# lab: amd-and-intel k8 zen4 late-nmi foreign
# lab: hybrid hybrid-shared nehalem
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

lift_throttles
pmcstat -n 50021 -P instructions,usr -O log "$busy" 25
expect_backend
pmcstat -R log -G graph
expect_shares graph 2
