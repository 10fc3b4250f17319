#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# libdwfl finds the same frames as the recorder, and as the module by itself.
# lab-ci: amd-6.12-direct
# lab-full: intel-6.1-shared
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"
# shellcheck source=tests/guest/unwind/lib/programs.sh
. "$HWPMC_TOP/tests/guest/unwind/lib/programs.sh"
lift_throttles

measure() {
	set -- instructions,usr 200003 "$fixtures/floor.so"
	for name in python3 c++; do
		with_program "$name" "$fixtures/compare_libdw" "$@"
	done
	"$fixtures/compare_libdw" "$@" "$fixtures/shapes" 10000000 allocating signalled \
		threaded in_vdso
	"$fixtures/compare_libdw" CLOCK.PROF,usr 8 "$fixtures/floor.so" \
		"$fixtures/words" 4000
}

# A program can end before its tables are ready, and leave the module little to do.
for _ in 1 2 3 4; do
	measure >>counts
	awk '{ for (i = 1; i <= 4; i++) sum[i] += $i }
		END { print sum[1], sum[2], sum[3], sum[4] }' counts >sums
	read -r all agreed walked walked_agreed <sums
	[ "$walked" -lt 1000 ] || break
done
[ "$walked" -ge 1000 ] || fail "the module walked only $walked of $all stacks"
expect_between "% of $all finished alike" "$(percent "$agreed" "$all")" 99.9 100
expect_between "% of $walked walked alike" \
	"$(percent "$walked_agreed" "$walked")" 99.9 100
