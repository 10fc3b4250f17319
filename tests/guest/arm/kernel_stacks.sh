#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Kernel stacks lead from the system call's entry to the sampled function.
# lab: arm64-*direct arm32-*
# shellcheck source=tests/guest/unwind/lib/folded.sh
. "$HWPMC_TOP/tests/guest/unwind/lib/folded.sh"

# Starting dd can bring on the throttle, so the reads have to outlast that.
record -n 50021 -P instructions,os dd if=/dev/urandom of=/dev/null bs=4k count=2000
all=$(samples 'chacha_permute$')
[ "$all" -ge 30 ] || fail "only $all samples: $(cut -c -300 folded | head -n 30)"
entry=';(el0t_64_sync|ret_fast_syscall|__sys_trace_return|__entry_text_start);'
expect_between "whole stacks of $all" \
	"$(samples "$entry.*vfs_read;.*get_random_bytes_user;.*chacha_permute\$")" \
	$((all * 9 / 10)) "$all"
