#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# An event that needs a pair of counters, and so shared mode, can be given after
# events that would choose direct mode.
# lab: zen4
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

pmcstat -o counts -w 1000 -p dc-misses,usr -p ic-misses,usr \
	-p event=0x003,umask=0x1f,usr "$loop"
expect_between dc-misses "$(column counts 1)" 1999990 2000200
expect_between ic-misses "$(column counts 2)" 799990 800100
expect_between FLOPs "$(column counts 3)" 3200000000 3200320000
expect_backend shared
