#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# SIGKILL frees every counter: perf works afterwards, and the module unloads.
# lab: amd-and-intel
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

spinner target 2
target=$job
background pmcstat -O log -n 1000000 -P instructions -p branches -s cycles -t $target
wait_until is_waiting $job
expect_backend
pmccontrol -l >rows
expect_match rows "pid $job"
kill -KILL $job
wait $job || :
pmccontrol -l >rows
expect_no_match rows 'pid|THREAD|STANDALONE'

# Its target lives on through the unloading.
rmmod hwpmc
insmod "$HWPMC_KO"
kill $target
expect_loops perf "$(perf_count "$loop")" 1
expect_loops pmcstat "$(our_count "$loop")" 1
expect_backend
