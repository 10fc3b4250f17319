#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# A machine without a PMU profiles by the clock. The guest's clock follows the
# instructions, so the shares do not depend on the host's load.
# lab: nopmu
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

pmcstat -n 2 -P CLOCK.PROF,usr -O log "$busy" 200
expect_backend
pmcstat -R log -G graph
expect_shares graph 6
