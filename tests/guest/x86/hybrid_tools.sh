#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# pmcstat counts on both types of core of a hybrid, even if one type was offline
# when the module was loaded.
# lab: hybrid hybrid-shared
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

small=/sys/devices/system/cpu/cpu1/online
at_exit "echo 1 >$small"
echo 0 >$small
rmmod hwpmc
insmod "$HWPMC_KO"
echo 1 >$small

# Only the performance cores have dc-misses, and ic-misses has two encodings.
taskset 2 pmcstat -o counts -w 1000 -p ic-misses,usr -p dc-misses,usr "$loop" 2>err
expect_between ic-misses "$(column counts 1)" 799990 800100
expect_equal dc-misses "$(column counts 2)" 0
expect_match err 'dc-misses,usr: a target ran on a type of core that lacks'
expect_no_match err ic-misses
expect_backend

pmcstat -o counts -w 1000 -s dc-misses true 2>err
expect_match counts '^# +s/00/dc-misses $'
expect_match err 'left out on 1 of 2 CPUs'
expect_status 71 pmcstat -c 1 -s dc-misses true
expect_match err 'that type of core lacks the event'
