#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# The manual's examples print what they should.
# lab: each-mode
# lab-full: amd-and-intel
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"
lift_throttles

examples=$HWPMC_BUILD/tests/examples
figure() {
	awk -v label="$1" '$2 == label { print $1 }' out
}

ldd "$examples/uapi_only" >libraries
expect_no_match libraries libpmc
expect_status 0 "$examples/uapi_only"
expect_between "faults" "$(figure faults)" 1000 1020
expect_between "samples" "$(figure samples)" 100 102
expect_equal "lost" "$(figure lost)" 0

expect_status 0 "$examples/ring_reader" "$workloads/loop100m"
expect_between "samples" "$(figure samples)" 99 101
expect_equal "lost" "$(figure lost)" 0
expect_match out 'mapped .*/loop100m$'
