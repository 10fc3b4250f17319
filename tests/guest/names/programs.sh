#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Samples get the right names in programs from each linker and language, and in
# programs that live for only a millisecond.
# lab-ci: amd-6.12-direct
# lab-full: intel-6.1-shared

# shellcheck source=tests/guest/names/lib/names.sh
. "$HWPMC_TOP/tests/guest/names/lib/names.sh"

programs=$(cd "$fixtures" && echo hot-bfd-* hot-lld-* hot-mold-* hot-dynsym)
# shellcheck disable=SC2016,SC2086
record sh -c 'cd "$0" && for program; do "./$program" 300000; done' \
	"$fixtures" $programs
analyse --folded folded
for program in $programs; do
	expect_hot "$program" "$program;.*main;ends_in_a_call;hot_function" 4
done

# shellcheck disable=SC2016
record sh -c '"$0/mangled-c++"; "$0/mangled-rust"; "$0/inlined-gcc"' "$fixtures"
read_hot C++ 'shapes::Box<long>::shake\(long, char const\*\) const' 20 --inline
expect_hot Rust mangled::shapes::shake 10
expect_hot inlining 'main;outer;middle;inner' 20

# shellcheck disable=SC2016
record sh -c 'for _ in $(seq 15); do "$0" 100000; done' "$fixtures/hot-bfd-static"
read_hot 'short lives' 'main;ends_in_a_call;hot_function' 70
expect_no_match said 'in no mapping'
