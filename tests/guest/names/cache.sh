#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# The image cache keeps only those of a container's programs that were sampled,
# and stays within its size limit.
# lab: amd-6.12-shared

# shellcheck source=tests/guest/names/lib/names.sh
. "$HWPMC_TOP/tests/guest/names/lib/names.sh"

hot='main;ends_in_a_call;hot_function'

# Make twenty builds of a program of 1 MB. With the argument 00, one ends at once.
id=$(readelf -n "$fixtures/hot-bfd-pie" | awk '/Build ID/ { print $3 }')
offset=$(readelf -SW "$fixtures/hot-bfd-pie" |
	sed -n 's/.*\.note\.gnu\.build-id *NOTE *[0-9a-f]* \([0-9a-f]*\).*/\1/p')
mkdir builds box
for n in $(seq 10 29); do
	cp "$fixtures/hot-bfd-pie" "builds/$n"
	printf %s "$n" | dd of="builds/$n" bs=1 seek=$((0x$offset + 16)) conv=notrunc status=none
	truncate -s 1M "builds/$n"
done

# in_box LINE: samples the machine while a short-lived container runs the line. It
# stays on one CPU, so that a program that runs longer than a period is sampled.
in_box() {
	expect_status 0 pmcstat -n 5000011 -S instructions,usr -O log \
		taskset 1 unshare --mount sh -c "mount -t tmpfs none box && cp builds/* box &&
		cd box && $1"
}

saved() {
	find cache/hwpmc/images -name "????${id#????}" | wc -l
}

# shellcheck disable=SC2016 # for the container's shell
in_box 'for n in *; do ./$n 00; done; ./10 20000000; ./29 20000000'
read_hot 'the two that work' "$hot" 20
expect_equal 'those two' "$(grep -Ec "^(10|29);.*$hot " folded)" 2
expect_between 'saved images' "$(saved)" 2 6
analyse -G graph
expect_equal 'images in stacks' "$(grep -o '/box/[0-9]*$' graph | sort -u | wc -l)" "$(saved)"

export HWPMC_CACHE_MB=8
# shellcheck disable=SC2016
in_box 'for n in *; do ./$n 3000000; done'
expect_between 'saved images' "$(saved)" 5 8
analyse --folded folded
expect_match folded "^29;.*$hot "
