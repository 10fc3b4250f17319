#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Stacks of known shapes come out exactly, and those that cannot be are marked.
# lab-ci: each-mode
# shellcheck source=tests/guest/unwind/lib/folded.sh
. "$HWPMC_TOP/tests/guest/unwind/lib/folded.sh"

shapes=$fixtures/shapes
main='^[^;]*;_start;__libc_start_main[^;]*;__libc_start_call_main;main'

known_shapes() {
	rounds=$1
	shift
	record "$@" "$shapes" "$rounds" allocating signalled threaded forking \
		jitted moving in_vdso large deep
	expect_only ';leaf$' \
		"$main;deep$(printf ';descend%.0s' $(seq 200));leaf\$" \
		"$main;large;leaf\$" \
		"$main;allocating;realigned;leaf\$" \
		"$main;signalled;.*raise;.*;handler;leaf\$" \
		'^[^;]*;[_A-Z]*clone3?;start_thread;in_thread;leaf$' \
		"$main;forking;leaf\$" \
		"$main;jitted;[^;]*;leaf\$" \
		"$main;moving;[^;]*;leaf\$"
	expect_some "$main;in_vdso;[_a-z]*time\$"
	echo "$*: $(samples ';leaf$') stacks are exact"
}

known_shapes 5000000 -n 300007 -P instructions,usr
known_shapes 60000000 -n 32 -P CLOCK.PROF,usr

record -U -n 50021 -P instructions "$shapes" 500000 in_syscall in_fault
expect_some "$main;in_syscall;[_A-Z]*getppid;entry_SYSCALL_64" 10
expect_some "$main;in_fault;asm_exc_page_fault;" 3

record -n 100003 -P instructions,usr "$shapes" 10000000 allocating garbage
lost=$(samples '^[^;]*;spin_with_stack$')
expect_between 'stacks with a garbage pointer' "$lost" 350 450
expect_between 'marked stacks' "$(marked)" "$lost" $((lost + 5))

# Each exec puts other code at the same addresses, or the same code elsewhere.
set -- 1000000 allocating moving
for _ in 1 2 3; do
	set -- 1000000 moving exec "$shapes-static" 1000000 moving \
		exec "$shapes-lld" "$@"
done
record -U -n 50021 -P instructions setarch -R "$shapes" "$@"
expect_only ';leaf$' "$main;moving;[^;]*;leaf\$" \
	"$main;allocating;realigned;leaf\$"
expect_between 'marked stacks around execs' "$(marked)" \
	"$(samples '^[^;]*;[_A-Z]*execve;entry_SYSCALL')" $(($(samples .) / 4))
