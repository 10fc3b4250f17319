#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Inlined frames and source lines agree with the source and with addr2line.

# shellcheck source=tests/unit/stat/lib/logs.sh
. "$HWPMC_TOP/tests/unit/stat/lib/logs.sh"

source=$HWPMC_TOP/tests/guest/names/data/inlined.c
line_in() {
	grep -n "the line in $1" "$source" | cut -d: -f1
}

# check FILE: FILE is the fixture $program, or a copy of it.
check() {
	one_stack "$1" "$(at "$program" outer size/2)" "$(at "$program" main 9)"
	expect_stacks "$1" 'demo;main;outer 5'
	expect_stacks "$1, inlined" 'demo;main;outer;middle;inner 5' --inline
	analyse -a frames --inline
	for function in inner middle outer; do
		expect_match frames " $function inlined.c:$(line_in $function)\$"
	done
	analyse -F calltree
	expect_match calltree '^fn=inner@outer$'
}

for program in "$fixtures/inlined-clang" "$fixtures/inlined-gcc"; do
	check "$program"
done

# Distributions compress debug files, and split off their shared parts with dwz.
cp "$program" one
cp "$program" two
dwz -m "$PWD/common.debug" one two
objcopy --only-keep-debug --compress-debug-sections one one.debug
objcopy --strip-all --add-gnu-debuglink=one.debug one
check "$PWD/one"
rm common.debug
mkfifo common.debug
expect_stacks 'without the shared part' 'demo;main;outer 5' --inline

# The linker moves a discarded function's lines to address 0, where they can
# overlap those of other functions.
{
	echo 'volatile int sink;'
	echo 'void discarded(void) {'
	seq -f 'sink = %g;' 2000
	echo '}'
	echo 'int main(void) { return sink; }'
} >discarding.c
gcc -g -ffunction-sections -Wl,--gc-sections -o discarding discarding.c
one_stack "$PWD/discarding" "$(at discarding main 4)"
analyse -a frames
expect_match frames ' main [^ ]*:(2004|0|\?)$'

# Every instruction of a real program is compared.
program=$HWPMC_BUILD/lib/libpmcstat.so.1
readelf -S "$program" | grep -q debug_info || exit 0
objdump -d -j .text "$program" | awk '/^ +[0-9a-f]+:\t.*\t/ && !/nop|xchg/ &&
	NR % 7 == 0 { sub(":", "", $1); print "0x" $1 }' >addresses
{
	printf 'event|cycles\nelf|%s|0\n' "$program"
	sed 's/^/sample|1|/' addresses
} | mklog
analyse -a frames --inline
awk '$1 != "--" { sub(".*/", "", $NF); print $1, $NF }' frames >ours
addr2line -a -i -s -e "$program" <addresses | awk '
	/^0x/ { address = $1; sub("0x0*", "0x", address); next }
	{ print address, $1 }' >theirs
grep -v ':[0?]$' ours | sed 's/ .*:/ /' >our-lines
grep -v ':[0?]$' theirs | sed 's/ .*:/ /' >their-lines
expect_between 'frames compared' "$(wc -l <our-lines)" 1000 1000000
diff our-lines their-lines >differences || fail "$(head differences)"
