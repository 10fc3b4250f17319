#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# A loop of exactly 100 million user instructions counts within 0.01%.
# lab: amd-and-intel k8 zen4 late-nmi foreign p5-direct
# lab: hybrid hybrid-shared nehalem native
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

pmcstat -o counts -w 1000 -p instructions,usr "$loop"
expect_loops instructions "$(column counts 1)" 1
expect_backend
