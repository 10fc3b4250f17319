#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Functions that take 75% and 25% show so within 2 points, under their callers.
# lab: each-mode late-nmi arm64-*
# lab-full: amd-and-intel k8 zen4 hybrid hybrid-shared nehalem foreign
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

lift_throttles
pmcstat -n 50021 -P instructions,usr -O log "$busy" 25
expect_backend
pmcstat -R log -G graph
expect_shares graph 2
