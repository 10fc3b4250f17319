#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# The tests that damage logs, images and stacks also pass under ASan and UBSan.
# shellcheck source=tests/lib.sh
. "$HWPMC_TOP/tests/lib.sh"

# The fuzzers' test, which may run beside this one, builds in the same folder.
flock "$HWPMC_BUILD" make -s -j "$(nproc)" -C "$HWPMC_TOP" BUILD="$BUILD" sanitized

# libelf loses a section's buffer for some damaged section headers. A
# file that we left open would still show, under elf_begin.
printf 'leak:%s\n' elf_strptr dwelf_elf_gnu_build_id gelf_getchdr >known
export LSAN_OPTIONS=suppressions=known ASAN_OPTIONS=fast_unwind_on_malloc=0

for test in "$HWPMC_BUILD"/sanitized/tests/unit/*/*; do
	"$test" || fail "$test"
done
