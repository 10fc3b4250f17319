#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Names from /tmp/perf-PID.map are kept in the log, if the process wrote it.
# lab-ci: amd-6.12-direct
# lab-full: intel-6.1-shared

# shellcheck source=tests/guest/names/lib/names.sh
. "$HWPMC_TOP/tests/guest/names/lib/names.sh"

for mode in jit late-jit; do
	record "$fixtures/elsewhere" $mode 'LazyCompile:*loop app.js:1' </dev/null
	rm /tmp/perf-*.map
	read_hot $mode 'LazyCompile:\*loop app.js:1' 80
done

# In the container, the JIT is process 1, with a /tmp that ends when it does.
cp "$fixtures/elsewhere" .
wait_until grep -q contained log |
	record unshare --mount --pid --fork sh -c \
		'mount -t tmpfs none /tmp && exec ./elsewhere jit contained'
read_hot 'a JIT in a container' contained 60

# shellcheck disable=SC2016
record sh -c 'map=/tmp/perf-$$.map && touch $map && chown 1234 $map &&
	sysctl -q fs.protected_regular=0 && exec ./elsewhere jit planted' </dev/null
rm /tmp/perf-*.map
expect_match err 'JIT map .* belongs to another user'
analyse --folded folded
expect_no_match folded planted
expect_match said 'samples in \[anon\] have no symbol'
