#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# arm64 stacks of known shapes come out exactly, without frame pointers and with
# signed return addresses, and Debian's programs are whole.
# lab: arm64-direct
# shellcheck source=tests/guest/unwind/lib/folded.sh
. "$HWPMC_TOP/tests/guest/unwind/lib/folded.sh"

shapes=$HWPMC_BUILD/tests/arm/shapes
# The C library is stripped, so its own functions have no names.
main='^[^;]*;_start;__libc_start_main[^;]*;[^;]*;main'
grep -qw paca /proc/cpuinfo || fail "this CPU does not sign addresses"

for kind in signed clang; do
	record -n 200003 -P instructions,usr "$shapes-$kind" 1000000 allocating \
		signalled threaded forking jitted in_vdso large deep
	expect_only ';leaf$' \
		"$main;deep$(printf ';descend%.0s' $(seq 200));leaf\$" \
		"$main;large;leaf\$" \
		"$main;allocating;realigned;leaf\$" \
		"$main;signalled;.*raise;.*;handler;leaf\$" \
		'^[^;]*;[^;]*;[^;]*;in_thread;leaf$' \
		"$main;forking;leaf\$" \
		'^[^;]*;jitted;[^;]*;leaf$'
	expect_some "$main;in_vdso;[_a-z]*clock_gettime;__kernel_clock_gettime"
	# A JIT's frame does not tell where its caller's frame is.
	expect_between "$kind: marked stacks" "$(marked)" "$(samples ';jitted;')" \
		$(($(samples ';jitted;') + 2))
	echo "$kind: $(samples ';leaf$') stacks are exact"
done

# A PLT stub or a page fault gets few of the samples, so these two take many.
record -n 20011 -P instructions,usr "$shapes-framed" 3000000 in_vdso
expect_some "$main;in_vdso;clock_gettime@plt\$"
record -U -n 20011 -P instructions "$shapes-signed" 3000000 in_fault
expect_some "$main;in_fault;el0t_64_sync;.*;do_page_fault"

record -n 20011 -P instructions,usr "$shapes-framed" 500000 jitted moving
expect_only ';leaf$' "$main;jitted;[^;]*;leaf\$" "$main;moving;[^;]*;leaf\$"

record -U -n 20011 -P instructions "$shapes-signed" 600000 in_syscall
expect_some "$main;in_syscall;[_A-Z]*getppid;el0t_64_sync;" 10

record -n 50021 -P instructions,usr "$shapes-signed" 1250000 garbage
lost=$(samples '^[^;]*;spin_with_stack$')
expect_between 'stacks with a garbage pointer' "$lost" 95 105
expect_between 'marked stacks' "$(marked)" "$lost" $((lost + 5))

# shellcheck disable=SC2016
record -n 50021 -P instructions,usr bash -c 'for i in 1 2 3; do
	seq 4000 | sed s/1/22/ | sort -r | awk "{ s += \$1 }"; done'
count_whole folded >counts
read -r all whole <counts
[ "$all" -ge 500 ] || fail "only $all samples"
expect_between "% of $all unmarked" "$(percent $((all - $(marked))) "$all")" 99.5 100
# The others begin in the dynamic linker, whose entry point has no name.
expect_between "% of $all from a program's entry" "$(percent "$whole" "$all")" 90 100
