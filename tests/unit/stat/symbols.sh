#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Functions are named from symbol tables, and never by a guess.

# shellcheck source=tests/unit/stat/lib/logs.sh
. "$HWPMC_TOP/tests/unit/stat/lib/logs.sh"

# objdump gives the expected address of a stub.
stub_at() {
	address=$(objdump -d "$1" | awk -v name="$2" \
		'$2 ~ "^<" name "[@$]plt>:" { print $1; exit }')
	[ -n "$address" ] || fail "no stub for $2 in $1"
	echo $(($(bias_of "$1") + 0x$address))
}

for program in "$fixtures"/hot-bfd-* "$fixtures"/hot-lld-* \
	"$fixtures"/hot-mold-* "$fixtures/hot-ibt"; do
	one_stack "$program" "$(at "$program" hot_function)" \
		"$(at "$program" ends_in_a_call size)" "$(at "$program" main size)"
	expect_stacks "$program" 'demo;main;ends_in_a_call;hot_function 5'
	case $program in *-static) continue ;; esac
	one_stack "$program" "$(stub_at "$program" strtol)"
	expect_stacks "a stub of $program" 'demo;strtol@plt 5'
done

# A static program calls the string functions through stubs too.
program=$fixtures/hot-bfd-static
one_stack "$program" "$(objdump -d --disassemble=local_function "$program" |
	awk '/call/ { print "0x" $(NF - 1); exit }')"
expect_stacks 'a stub for an indirect function' 'demo;strlen@plt 5'

program=$fixtures/hot-bfd-no-pie
past=$(at "$program" _start size)
one_stack "$program" "$past"
expect_stacks 'the padding after a function' "demo;$past 5"

program=$fixtures/hot-dynsym
one_stack "$program" "$(at "$program" hot_function 4)"
expect_stacks .dynsym 'demo;hot_function 5'

program=$fixtures/hot-bfd-no-pie
strip -o stripped "$program"
mklog <<END
$(start_of "$PWD/stripped")
sample|2|$(at "$program" hot_function 1)
sample|3|$(at "$program" hot_function size-1)
END
expect_stacks 'a stripped function' "demo;$(at "$program" hot_function) 5"
expect_match said '5 samples in .*/stripped have no symbol'
expect_match said '#samples/unknown-function +5$'

for case in 'c++ .*shake.* shapes::Box<long>::shake(long, char const*) const' \
	'rust .*6shapes5shake.* mangled::shapes::shake' \
	'rust-v0 _R.*6shapes5shake.* mangled::shapes::shake'; do
	program=$fixtures/mangled-${case%% *} case=${case#* }
	one_stack "$program" "$(at "$program" "${case%% *}")"
	expect_stacks "$program" "demo;${case#* } 5"
done

mklog <<END
event|cycles
exec|100|demo
symbol|0xffffffffc0000000|0x100|old_driver|old
sample|1|0xffffffffc0000010
unload|old
sample|2|0xffffffffc0000010
symbol|0xffffffffc0000000|0x100|new_driver|new
sample|3|0xffffffffc0000010
END
expect_stacks 'modules at one address' 'demo;0xffffffffc0000010 2
demo;new_driver 3
demo;old_driver 1'

mklog <<END
event|cycles
exec|100|demo
map|0x7000|0x1000|
sample|1|0x7010
sample|2|0x7810
sync
time|3
symbol|0x7000|0x100|told_late
END
expect_stacks 'a name that comes after its samples' 'demo;0x7810 2
demo;told_late 1'

for program in "$fixtures/hot-bfd-pie" "$fixtures/hot-bfd-no-pie"; do
	{ start_of "$program" && echo "sample|5|$(at "$program" hot_function)"; } |
		mklog freebsd
	expect_stacks "$program in FreeBSD's format" 'demo;hot_function 5'
done
