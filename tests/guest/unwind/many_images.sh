#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# After more images than the module has slots, an ordinary user's recording still
# has names and stacks: in the oldest image, in the newest, and in a new program.
# lab: amd-6.12-shared
# shellcheck source=tests/guest/unwind/lib/folded.sh
. "$HWPMC_TOP/tests/guest/unwind/lib/folded.sh"

at_exit "chmod $(stat -c %a /dev/pmc) /dev/pmc"
chmod 666 /dev/pmc
chmod 777 .
mkdir bin lib
cp "$HWPMC_BUILD/bin/pmcstat" "$fixtures/many_libraries" "$fixtures"/plugin-*.so bin
cp "$HWPMC_BUILD"/lib/*.so* lib

# A deleted program is known only through the slot that it gets.
expect_status 0 setpriv --reuid 65534 --regid 65534 --clear-groups \
	prlimit --nofile=1024 bin/pmcstat -d -n 100003 -P instructions,usr \
	--ring-size 8M -O log \
	sh -c 'bin/many_libraries 4500 5000 bin/plugin-narrow.so bin/plugin-wide.so &&
		mkdir late && cd late && cp ../bin/many_libraries . &&
		exec 3<many_libraries && rm many_libraries &&
		/dev/fd/3 1 1 ../bin/plugin-wide.so ../bin/plugin-narrow.so'
expect_no_match err WARNING
expect_status 0 pmcstat -R log --folded folded

main='_start;__libc_start_main;[^;]*;main'
expect_some "^many_libraries;$main;run_oldest;narrow_work;narrow_spin\$" 50
expect_some "^many_libraries;$main;run_newest;wide_work;wide_spin\$" 50
expect_some "^(3|many_libraries);$main;run_oldest;wide_work;wide_spin\$" 50
expect_only '_spin$' "^[^;]*;$main;run_[a-z]*;narrow_work;narrow_spin\$" \
	"^[^;]*;$main;run_[a-z]*;wide_work;wide_spin\$"
expect_some ';run_passing;.*_spin$' 300
