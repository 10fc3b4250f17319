#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# At every instruction of whole arm64 programs, the walker gives the true stack.
# lab: arm64-*direct
# shellcheck source=tests/lib.sh
. "$HWPMC_TOP/tests/lib.sh"

cd "$HWPMC_BUILD/tests/arm" || exit
for program in bare bare-no-cfi shapes-signed shapes-static; do
	./stepper "./$program" 1 large allocating in_vdso signalled threaded \
		vforking || fail "$program"
done
