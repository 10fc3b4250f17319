#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Under sudo the invoking user owns the outputs, and no link makes root harm a file.

# shellcheck source=tests/unit/tools/lib/tools.sh
. "$HWPMC_TOP/tests/unit/tools/lib/tools.sh"
# shellcheck source=tests/unit/tools/lib/files.sh
. "$HWPMC_TOP/tests/unit/tools/lib/files.sh"

demo_log log
chown 4001 log 2>/dev/null || skip 'only root can make files for other users'
sudo='env SUDO_UID=4001 SUDO_GID=4101'
# The checkout may lie where other users cannot go.
cp -a "$HWPMC_BUILD/bin" "$HWPMC_BUILD/lib" .
as_user="setpriv --reuid 4001 --regid 4101 --clear-groups env PATH=$PWD/bin"

mkdir here here/system
install -d -o 4001 here/home here/home/sub
install -d -o 4002 here/other
install -d -m 1777 here/tmp
cp -p log here
for file in system/file home/root-s home/mine other/file tmp/other-s; do
	echo precious >here/$file
done
chown 4001 here/home/mine
chown 4002 here/other/file here/tmp/other-s
mknod -m 600 here/system/device c 1 3
mkfifo -m 666 here/tmp/fifo
chown 4002 here/tmp/fifo

# link_as UID TARGET NAME
link_as() {
	ln -s "$2" "here/$3"
	chown -h "$1" "here/$3"
}
link_as 4001 ../system/file home/to-file
link_as 4001 ../system/new home/to-new
link_as 4001 ../system/device home/to-device
link_as 4001 ../system home/cycles
link_as 4001 root-s home/to-root-s
link_as 4001 ../other/file home/to-other
link_as 4002 ../home/mine other/to-home
link_as 4002 ../home/mine tmp/planted
link_as 0 ../home/to-file system/onward

for prefix in "$sudo" ''; do
	for name in home/to-file home/to-new home/to-device home/cycles/file \
		home/cycles/new home/to-root-s home/to-other other/to-home \
		tmp/planted system/onward; do
		expect_untouched 71 'symbolic link' "$prefix pmc filter log $name"
	done
	expect_untouched 71 'symbolic link' "$prefix pmcstat -q -R log -g -D home"
	expect_untouched 71 denied "$prefix pmc filter log tmp/fifo"
done
expect_untouched 71 'symbolic link' "$as_user pmc filter log tmp/planted"
expect_untouched 71 'another user' "$sudo pmc filter log tmp/other-s"
expect_untouched 71 denied "$as_user pmc filter log home/root-s"
expect_untouched 71 denied "$as_user pmcstat -R log -o home/mine -G system/new"
expect_untouched 71 denied "$as_user pmcstat -R log -o home/mine -g -D system"

cd here
# shellcheck disable=SC2086 # commands with their arguments
{
	# The user's own links to the user's own files are followed.
	ln -s sub/new home/to-own
	ln -s /dev/null home/to-null
	chown -h 4001 home/to-own home/to-null
	ln system/file home/hard
	for name in home/new home/root-s home/to-own home/to-null home/hard tmp/new; do
		$sudo pmc filter log $name
	done
	expect_access '600 4001 4101' home/new home/root-s home/sub/new home/hard tmp/new
	expect_access '644 0 0' system/file
	expect_equal 'a file with a hard link' "$(cat system/file)" precious

	$sudo pmc filter log system/file
	expect_access '600 0 0' system/file

	$sudo pmcstat -q -R log -G home/graph -g -D home/sub
	expect_access '644 4001 4101' home/graph home/sub/cycles/*
	expect_access '755 4001 4101' home/sub/cycles
	# It is another user's log, so it shows another user's processes.
	pmcstat -q -R log -G graph
	expect_access '600 0 0' graph

	# A file in a folder that the user cannot change is written in place.
	install -o 4001 -m 644 /dev/null system/fixed
	$as_user pmcstat -q -R log -G system/fixed
	expect_match system/fixed heavy
	$as_user pmcstat -q -R log -i 7 -G system/fixed
	expect_no_match system/fixed heavy
	cd ..
	expect_untouched 71 'others can read' "$as_user pmc filter -j log system/fixed"
	echo precious >here/system/fixed
	chmod 600 here/system/fixed
	expect_untouched 71 'empty it' "$as_user pmc filter log system/fixed"
	expect_untouched 65 'not a' "$as_user pmcstat -R home/mine -o system/fixed"
	: >here/system/fixed
	$as_user pmc filter log here/system/fixed
	cmp here/system/fixed here/home/new
}
