#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The README's commands work for a user who has sudo, and for a member of pmc.
# Root leaves nothing in that user's home, and the user can still name its images.
# lab: amd-6.12-shared

[ "${1-}" ] || exec unshare --mount bash "$0" unshared

# shellcheck source=tests/guest/tools/lib/live.sh
. "$HWPMC_TOP/tests/guest/tools/lib/live.sh"
# shellcheck source=tests/guest/docs/lib/pages.sh
. "$HWPMC_TOP/tests/guest/docs/lib/pages.sh"
# shellcheck source=tests/unit/tools/lib/files.sh
. "$HWPMC_TOP/tests/unit/tools/lib/files.sh"

unset XDG_CACHE_HOME
top=$PWD
# The checkout may lie where other users cannot go.
cp -a "$HWPMC_BUILD"/{bin,lib,share} "$HWPMC_BUILD/tests/names/hot-bfd-pie" .
PATH=$top/bin:/usr/bin:/usr/sbin
mkdir root-home
printf '%s\n' "root:x:0:0::$top/root-home:/bin/sh" >passwd
printf '%s\n' root:x:0: pmc:x:4242: >group
mount --bind passwd /etc/passwd
mount --bind group /etc/group
mount -t tmpfs -o mode=755 none /var/cache
at_exit "chgrp $(stat -c %g /dev/pmc) /dev/pmc; chmod $(stat -c %a /dev/pmc) /dev/pmc"
chgrp 4242 /dev/pmc
chmod 660 /dev/pmc

# This stand-in changes the identity and the environment as sudo does. With -E it
# keeps HOME.
install -m 4750 -g 4001 "$(command -v setpriv)" become
cat >bin/sudo <<END
#!/bin/sh
[ "\$1" = -E ] && shift || HOME=$top/root-home
exec $top/become --reuid 0 --regid 0 --clear-groups env -i PATH="\$PATH" \\
	HOME="\$HOME" SUDO_UID=\$(id -u) SUDO_GID=\$(id -g) SUDO_USER=user "\$@"
END
chmod +x bin/sudo

# as UID GROUP LINE: runs the line as that user, in that user's home.
as() {
	install -d -o "$1" -g "$1" "home$1"
	expect_status 0 setpriv --reuid "$1" --regid "$1" --groups "$2" \
		env -C "home$1" HOME="$top/home$1" bash -e -o pipefail -c "$3"
	expect_no_match err ERROR
}

# One listing is too short to be sure of a sample in any one function, so the
# recording is of five.
commands_of "$HWPMC_TOP/README.md" |
	sed 's|ls -R /usr/include/linux|&{,,,,}|' >commands
expect_match commands '^sudo pmcstat .* -O ls.pmclog ls -R '
while IFS= read -r command <&3; do
	as 4002 4242 "${command#sudo }"
	# It rightly tells a user outside the group to join it.
	[ "$command" = 'pmc doctor' ] || as 4001 4001 "$command"
done 3<commands
expect_access '600 4001 4001' home4001/ls.pmclog home4001/ls.html
expect_access '600 4002 4002' home4002/ls.pmclog
expect_access '644 4002 4002' home4002/ls.html
# Each stack below main() has the C library's first frames, and ls spends much of its
# time in the kernel, where only root may look.
expect_match home4001/ls.html __libc_start_main
expect_match home4002/ls.html __libc_start_main
expect_match home4001/ls.html do_syscall_64
expect_no_match home4002/ls.html do_syscall_64

# The image is in a container, so only root's copy can name it.
mkdir box
as 4001 4001 "sudo -E pmcstat -d -P cycles,usr -O box.log unshare --mount sh -c \
	'mount -t tmpfs none $top/box && cp $top/hot-bfd-pie $top/box/p && exec $top/box/p'"
as 4001 4001 'pmcstat -R box.log --folded -'
expect_match out 'main;ends_in_a_call;hot_function [0-9]+$'
as 4002 4242 '! ls /var/cache/hwpmc/4001 && test -d /var/cache/hwpmc/4001'
as 4001 4001 '! touch /var/cache/hwpmc/4001/images/new'

# Root leaves nothing in the user's home without sudo either, whether it records,
# fetches from debuginfod or builds.
rm -r /var/cache/hwpmc
id=$(readelf -n hot-bfd-pie | awk '/Build ID/ { print $3 }')
install -D hot-bfd-pie "server/buildid/$id/executable"
HOME=$top/home4001 DEBUGINFOD_URLS=file://$top/server \
	expect_status 0 pmcstat -R home4001/box.log --folded -
expect_match out 'hot_function [0-9]+$'
HOME=$top/home4001 expect_status 0 pmcstat -P cycles,usr -O log ./hot-bfd-pie
mkdir -p linux/tools/perf/pmu-events/arch
tar -cf linux.tar linux
HOME=$top/home4001 expect_status 0 "$HWPMC_TOP/libpmc/event/find-tables" linux.tar
test -d root-home/.cache/hwpmc/pmu-events
test -d root-home/.cache/debuginfod_client
test -d root-home/.cache/hwpmc/unwind
expect_equal "what root has left in the user's home" \
	"$(find home4001 -mindepth 1 \( -type d -o ! -uid 4001 \))" ''
