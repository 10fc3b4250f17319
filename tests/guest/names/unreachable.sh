#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Samples get the right names in programs that are in a container, in a memfd or
# deleted. A program that was replaced never lends them its new names.
# lab-ci: amd-6.12-direct

# shellcheck source=tests/guest/names/lib/names.sh
. "$HWPMC_TOP/tests/guest/names/lib/names.sh"

hot='main;ends_in_a_call;hot_function'

# The container's file has the path of another on the host.
mkdir box
cp "$fixtures/new-build" box/program
for program in hot-bfd-pie hot-no-id; do
	# shellcheck disable=SC2016
	record unshare --mount --pid --fork sh -c 'mount -t tmpfs none box &&
		cp "$0" box/program && exec box/program' "$fixtures/$program"
	read_hot "$program in a container" "$hot" 60
done

record "$fixtures/elsewhere" memfd "$fixtures/hot-lld-pie"
read_hot memfd "$hot" 80

# It is running, and its file is gone, before the recording starts.
cp "$fixtures/hot-mold-pie" deleted
./deleted 100000000000 &
wait_until grep -q deleted "/proc/$!/comm"
rm deleted
expect_status 0 pmcstat -n 100003 -P instructions,usr -O log -t $! sleep 1
kill $!
read_hot 'a deleted program' "$hot" 60

for pair in 'hot-bfd-no-pie new-build' 'hot-no-id new-no-id'; do
	cp "$fixtures/${pair% *}" program
	record ./program
	read_hot "${pair% *}" "$hot" 80
	cp "$fixtures/${pair#* }" program
	analyse --folded folded
	expect_no_match folded new_function
	if [ "$LAB_KERNEL" = rt ]; then
		# Its path lacked the mount point, so a copy was kept.
		expect_hot 'its copy' "$hot" 80
	else
		expect_match said 'program has changed since .*build-id'
	fi
done
