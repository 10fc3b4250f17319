#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# The recorded file and its debug file are found, and any other file is refused.

# shellcheck source=tests/unit/stat/lib/logs.sh
. "$HWPMC_TOP/tests/unit/stat/lib/logs.sh"

named='demo;hot_function 5'

# record FIXTURE: copies it to ./program, and writes a log of the copy.
record() {
	rm -rf program root debug .debug program.debug
	cp "$fixtures/$1" program
	pc=$(at program hot_function)
	one_stack "$PWD/program" "$pc"
}

build_id() {
	readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

for pair in 'hot-bfd-pie new-build' 'hot-no-id new-no-id'; do
	record "${pair% *}"
	mkdir -p "root$PWD"
	cp -p program "root$PWD"
	rm program
	expect_stacks 'a missing file' "demo;$pc 5"
	expect_match said 'cannot read .*/program.*No such file'
	expect_match said '#samples/unknown-object +5$'

	cp "$fixtures/${pair#* }" program
	touch -d '1 hour' program
	expect_stacks 'a replaced file' "demo;$pc 5"
	expect_match said 'program has changed since .*build-id'
	expect_stacks 'the original under -r' "$named" -r root

	# The debug link is checked by build id, or else by checksum.
	record "${pair% *}"
	objcopy --only-keep-debug program program.debug
	objcopy --strip-all --add-gnu-debuglink=program.debug program
	one_stack "$PWD/program" "$pc"
	expect_stacks 'a debug link' "$named"
	mkdir .debug
	mv program.debug .debug
	expect_stacks 'a debug link into .debug' "$named"
	objcopy --only-keep-debug "$fixtures/${pair#* }" .debug/program.debug
	analyse --folded folded
	expect_match folded '^demo;0x[0-9a-f]+ 5$'
done

record hot-bfd-pie
id=$(build_id program)
folder=root/usr/lib/debug/.build-id/$(echo "$id" | cut -c1-2)
mkdir -p "$folder" "server/buildid/$id"
objcopy --only-keep-debug program "server/buildid/$id/debuginfo"
cp "server/buildid/$id/debuginfo" "$folder/${id#??}.debug"
strip program
expect_stacks 'a build-id folder under -r' "$named" -r root
HWPMC_DEBUG_PATH=/nowhere:$PWD/root/usr/lib/debug \
	expect_stacks HWPMC_DEBUG_PATH "$named"
unset HWPMC_DEBUG_PATH

analyse --folded folded
expect_no_match folded hot_function
mv program "server/buildid/$id/executable"
(
	export DEBUGINFOD_URLS="file://$PWD/server"
	export DEBUGINFOD_CACHE_PATH="$PWD/downloads"
	expect_stacks debuginfod "$named"
)

mkfifo program
expect_stacks 'a FIFO' "demo;$pc 5"
expect_match said 'not an ELF program'
rm program
mkdir program
expect_stacks 'a folder' "demo;$pc 5"
rmdir program
head -c 4200 "$fixtures/hot-bfd-pie" >program
analyse --folded folded -F calltree
expect_match folded '^demo;0x[0-9a-f]+ 5$'
