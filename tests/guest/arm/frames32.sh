#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# The stacks of 32-bit Arm programs are walked by each compiler's frame pointers,
# under a 32-bit or a 64-bit kernel. Without frame pointers, no frame is made up.
# lab: arm64-*direct arm32-direct
# shellcheck source=tests/guest/unwind/lib/folded.sh
. "$HWPMC_TOP/tests/guest/unwind/lib/folded.sh"

# shellcheck disable=SC2016
record -n 100000 -P instructions,usr sh -c 'for program; do "$program"; done' \
	sh "$HWPMC_BUILD"/tests/arm/chain-*
for kind in gcc apcs clang; do
	expect_only "^chain-$kind;.*inner\$" '^[^;]*;_start;outer;middle;inner$'
	expect_between "$kind: samples" "$(samples "^chain-$kind;.*inner\$")" 99 101
done
for kind in thumb omitted; do
	expect_only "^chain-$kind;.*inner\$" '^[^;]*;inner$'
done
unknown=$(samples '^[^;]*;inner$')
expect_between 'samples without frame pointers' "$unknown" 198 202
expect_between 'marked stacks' "$(marked)" "$unknown" "$(samples .)"
