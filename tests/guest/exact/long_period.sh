#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# At a period too long for any throttle, even on a fast CPU, there is a sample for
# each period, and functions that take 75% and 25% show so under their callers.
# lab: native

# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

# The samples of this period fall evenly over a round of the program, whether a step
# of its loops compiles to 3 instructions or to 14.
period=2099277
pmcstat -o counts -w 1000 -p instructions,usr -n $period -P instructions,usr \
	-O log "$busy" 150
expect_backend
due=$(($(column counts 1) / period))
# Each type of core of a hybrid may end in the middle of a period.
expect_between samples "$(samples_in log)" $((due - 2)) $((due + 2))
pmcstat -R log -G graph
expect_shares graph 5
