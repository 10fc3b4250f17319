#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# The kernel's and its modules' names are in the log, and agree with kallsyms.
# lab: each-mode

# shellcheck source=tests/guest/names/lib/names.sh
. "$HWPMC_TOP/tests/guest/names/lib/names.sh"

expect_status 0 pmcstat -n 50021 -P instructions,os -O log \
	dd if=/dev/urandom of=/dev/null bs=64k count=32
# The share of interrupts depends on the host's speed.
analyse --folded all
grep -v sysvec_ all >folded
expect_hot 'random numbers' 'vfs_read;.*chacha[a-z_]*' 50

# The host's files come through 9p, which only Debian's kernels have as modules.
if grep -q '^9p ' /proc/modules; then
	set -- dd if="$fixtures/hot-bfd-static" of=/dev/null iflag=direct bs=4k count=20
	in_module='(v9fs|p9)_[a-z_0-9.]+ @ \[(9p|9pnet)\]'
else
	set -- pmcstat -p instructions true
	in_module='pmc_[a-z_0-9.]+ @ \[hwpmc\]'
fi
expect_status 0 pmcstat -n 2003 -P instructions,os -O log "$@"
analyse -G graph -z 64
expect_match graph " $in_module\$"

analyse -m leaves
awk '$1 ~ /^0xffff/ { print substr($3, 3), $2 }' leaves | sort -u >ours
expect_between 'kernel functions' "$(wc -l <ours)" 20 100000
cut -d ' ' -f 1 ours | LC_ALL=C grep -F -f - /proc/kallsyms >theirs
awk 'NR == FNR { wanted[$0]; next } { delete wanted[$1 " " $3] }
	END { for (line in wanted) print line }' ours theirs >strangers
[ ! -s strangers ] || fail "not so in kallsyms: $(head strangers)"
