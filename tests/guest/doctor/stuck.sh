#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# A PMU that counts nothing is an error, for every use of a hardware event.
# lab: stuck stuck-shared
# shellcheck source=tests/guest/access/lib/user.sh
. "$HWPMC_TOP/tests/guest/access/lib/user.sh"

stuck='PMU \(class [A-Z0-9]+\) counts nothing.*; .*CLOCK\.PROF'

let_users_in
expect_error 71 "$stuck" as_user pmcstat -p instructions true
expect_error 71 "$stuck" pmcstat -p instructions true
expect_error 71 "$stuck" pmcstat -s branches true
expect_error 71 "$stuck" pmcstat -P cycles --folded - true
expect_error 71 "$stuck" pmc stat true
expect_status 0 pmcstat -n 1 -P time --folded - "$busy" 30
expect_match out ';heavy [0-9]+$'
