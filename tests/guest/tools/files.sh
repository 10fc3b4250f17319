#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# A live run that cannot start changes no file, and its log is private.
# lab: amd-6.12-shared

# shellcheck source=tests/guest/tools/lib/live.sh
. "$HWPMC_TOP/tests/guest/tools/lib/live.sh"
# shellcheck source=tests/unit/tools/lib/files.sh
. "$HWPMC_TOP/tests/unit/tools/lib/files.sh"

mkdir here here/bin here/sealed
echo precious | tee here/old.log here/old.txt >here/old.graph
: >here/empty
printf '#!/absent\n' >here/orphan
echo 'touch ran' | tee here/bin/bare >here/script
cp /bin/true here/prog
chmod +x here/orphan here/bin/bare
at_exit "umount '$PWD/here/sealed'"
mount -t tmpfs -o ro none here/sealed

all='-p instructions -P cycles -O old.log -o old.txt -G old.graph -F new -g'
while IFS='|' read -r status reason line; do
	expect_untouched "$status" "$reason" "$line"
done <<END
65|99999|pmcstat $all -t 99999
65|99999|pmcstat $all --tid 99999
65|no cgroup|pmcstat $all --cgroup absent
71|interpreter|pmcstat $all ./orphan
71|interpreter|pmcstat -P cycles -O new.log -o new.txt ./orphan
71|interpreter|pmcstat -P cycles -O /dev/fd/3 ./orphan 3>>empty
71|interpreter|pmc stat -o old.txt ./orphan
71|Read-only|pmcstat $all --pprof sealed/new touch ran
71|Read-only|pmcstat $all -D sealed touch ran
71|Read-only|pmc stat -o sealed/new touch ran
71|cannot connect|pmcstat -P cycles -o old.txt -O 127.0.0.1:1 touch ran
64|HWPMC_CACHE_MB|HWPMC_CACHE_MB=2G pmcstat $all touch ran
64|two outputs|pmcstat -P cycles -O ./new.log -G new.log true
64|a program|pmcstat -P cycles -O ./prog ./prog
64|is the command|PATH=\$PWD/bin:\$PATH pmcstat -P cycles -O bin/bare bare
64|is the command|pmcstat -P cycles -O - bin/bare >>bin/bare
64|an argument|pmc stat -o ./script sh script
END

cd here
# The start is refused after the delay, because the CPU has gone meanwhile.
online=/sys/devices/system/cpu/cpu1/online
at_exit "echo 1 >$online"
background pmcstat --delay 600 -c 1 -s instructions -S cycles -o old.txt -O old.log
wait_until is_waiting $job
echo 0 >$online
kill -USR2 $job
expect_status 71 wait $job
echo 1 >$online
expect_equal 'the files after a late failure' "$(cat old.log old.txt | xargs)" \
	'precious precious'

exec 3<old.log
# An idle machine may give no sample, so dd keeps both the kernel and user mode busy.
expect_status 0 pmcstat -s instructions -o old.txt -n 500009 -S cycles -O old.log \
	-G old.graph -g dd if=/dev/zero of=/dev/null bs=1 count=50000 status=none
expect_access 600 old.log old.graph cycles/*
expect_access 644 old.txt
expect_equal 'the old log, for its reader' "$(cat <&3)" precious
expect_match old.graph '\[kernel\]'

# A recording that is killed keeps what it has written, under its name.
has_samples() {
	[ "$(samples_in "$1")" -gt 0 ]
}
background pmcstat -S cycles -O killed.log -G old.graph
wait_until has_samples killed.log
kill -KILL $job
expect_status 137 wait $job
has_samples killed.log || fail 'the samples went with the recorder'
expect_match old.graph '\[kernel\]'
expect_equal 'hidden files' "$(find . -name '.?*')" ''
