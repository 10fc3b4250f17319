#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# A failure changes no file, no output lands on another file of the run, and
# what shows samples or the kernel is private.

# shellcheck source=tests/unit/tools/lib/tools.sh
. "$HWPMC_TOP/tests/unit/tools/lib/tools.sh"
# shellcheck source=tests/unit/tools/lib/files.sh
. "$HWPMC_TOP/tests/unit/tools/lib/files.sh"

mixed_log
mv log kernel.log
demo_log log
mkdir here here/sub here/cycles
cp log "$demo" here
echo precious >here/old
echo 'this is no log at all' >here/junk
printf '#!/bin/sh\n' >here/script
chmod +x here/script
ln here/log here/log.hard
ln here/old here/old.hard
ln -s log here/log.soft
ln -s new here/dangling
ln -s ../dangling here/sub/further
ln -s loop here/loop
ln -s . here/self
ln here/log here/cycles/heavy_light.gmon

for option in -o -G -F --folded --pprof --flamegraph -m -a -M; do
	for file in old new; do
		expect_untouched 71 'cannot open' "pmcstat -R nosuch $option $file"
		expect_untouched 65 junk "pmcstat -R junk $option $file"
	done
	expect_untouched 64 'log being read' "pmcstat -R log $option log.hard"
	expect_untouched 64 'a program' "pmcstat -R log $option heavy_light"
done

while IFS='|' read -r status reason line; do
	expect_untouched "$status" "$reason" "$line"
done <<'END'
65|junk|pmcstat -R junk -o old -G new -g -D sub
65|junk|pmcstat -R junk -o old -T
65|no record|pmcstat -R /dev/null -o old
65|no record|pmcstat -R /dev/null -o new -G old
65|no record|pmc filter - old </dev/null
65|no record|pmc filter -j - old </dev/null
71|No such file|pmcstat -R log -o old -G new --flamegraph absent/page
71|No such file|pmcstat -R log -m old -a new -o absent/text
71|Is a directory|pmcstat -R log -G old -F sub
71|Not a directory|pmcstat -R log -G old/
71|Too many levels|pmcstat -R log -G loop
71|cannot open|pmc filter nosuch old
65|junk|pmc filter junk old
65|junk|pmc filter junk new
65|junk|pmc filter -j junk old
65|junk|pmc filter -j -p 1 junk old
71|temporary file|TMPDIR=absent pmc filter --format freebsd log old
74|too large|ulimit -f 1 && pmc filter --format freebsd log old
74|too large|ulimit -f 1 && pmc filter -j -p 100 log old
64|two outputs|pmcstat -R log -G new -F ./new
64|two outputs|pmcstat -R log -G new -F sub/../new
64|two outputs|pmcstat -R log -G new -F self/self/new
64|two outputs|pmcstat -R log -G new -F sub/further
64|two outputs|pmcstat -R log -G old -o old.hard
64|also standard output|pmcstat -R log -G old -F - >>old.hard
64|two outputs|pmcstat -R log -G /dev/fd/3 -F old 3>>old
64|two outputs|pmcstat -S cycles -O ./new -G new
64|two outputs|pmcstat -S time -O time -g
64|for a folder|pmcstat -S old -g
64|share standard output|pmcstat -S cycles -O /dev/stdout -G -
64|also standard output|pmcstat -R log -G old >>old
64|also standard input|pmcstat -p cycles -o old cat <old
64|also standard input|pmc stat -o old cat <old
64|log being read|pmcstat -R log.soft -G log
64|log being read|pmcstat -R - -o log.soft <log
64|log being read|pmcstat -R log >>log
64|log being read|pmc filter log log.hard
64|log being read|pmc filter log - >>log
64|log being read|pmc summary log >>log
64|log being read|pmc diff ../log log >>log
64|log being read|pmcannotate log heavy_light >>log
64|program to list|pmcannotate log heavy_light >>heavy_light
64|a program|pmc filter log script
64|a program|pmcstat -P cycles -O ./heavy_light ./heavy_light
64|a program|pmc stat -o script ./script
END
expect_status 71 pmcstat -R here/log -g -D here
expect_match err 'heavy_light.gmon": it is the log'
cmp log here/log
expect_status 64 sh -c 'pmcstat -R log -G said 2>said'
expect_match said 'also standard error'
expect_status 64 sh -c 'pmcstat -S cycles -O - >said 2>&1'
expect_match said 'standard error goes into the log'

# Without /proc, as on NFS, a file cannot be made without a name.
if unshare -rm true 2>/dev/null; then
	no_proc="LD_LIBRARY_PATH=$HWPMC_BUILD/lib unshare -rm sh -c \
		'mount -t tmpfs none /proc && \"\$@\"' -"
	expect_untouched 65 junk "$no_proc pmcstat -R junk -o old -G new"
	expect_status 0 sh -c "$no_proc pmc filter log here/sub/copy"
	expect_equal 'what a copy leaves' "$(find here/sub -type f)" here/sub/copy
fi

# reports LOG: makes every report, in a new folder of that name.
reports() {
	mkdir "$1.d"
	expect_status 0 pmcstat -R "$1" -G "$1.d/G" -F "$1.d/F" -g -D "$1.d" \
		-M "$1.d/M" --folded "$1.d/folded" --pprof "$1.d/pprof" \
		--flamegraph "$1.d/page"
}
reports log
expect_access 644 log.d/[GFMfp]* log.d/cycles/*
expect_access 755 log.d/cycles
reports kernel.log
expect_access 600 kernel.log.d/[GFMfp]* kernel.log.d/cycles/*
expect_access 700 kernel.log.d/cycles
chmod 640 log.d/G
expect_status 0 pmcstat -R log -G log.d/G
expect_access 640 log.d/G

# Whoever has the old file open, or another name for it, sees nothing new.
for line in 'pmc filter log' 'pmc filter -j log' 'pmcstat -R log -o' \
	'pmcstat -R log -m' 'pmcstat -R log -a' 'pmcstat -R kernel.log -G'; do
	rm -f wide
	echo precious >wide
	exec 3<wide
	# shellcheck disable=SC2086 # the line is split into its words
	expect_status 0 $line wide
	expect_access 600 wide
	expect_equal "the old file, after $line" "$(cat <&3)" precious
	expect_no_match wide precious
done

# A special file is written to and not replaced, and a link stays a link.
pmc filter log copy
expect_status 0 pmcstat -R log -o /dev/null -G /dev/null -F /dev/null
expect_status 0 pmc filter log here/sub/further
cmp copy here/new
test -L here/dangling
pmc filter log /dev/stdout | cmp copy
pmc filter log /dev/fd/3 3>&1 | cmp copy
pmc filter log - >redirected
pmc filter log /dev/fd/3 3>opened
cmp copy redirected
cmp copy opened
expect_access 600 redirected opened
echo first >appended
pmcstat -q -R log --folded /dev/stdout >>appended
pmcstat -q -R log --folded /dev/stderr 2>>appended
echo first | cat - log.d/folded log.d/folded | cmp appended
mkfifo in.fifo out.fifo
expect_error 64 'two outputs' pmcstat -R log -G out.fifo -F ./out.fifo
timeout 60 pmcstat -q -R in.fifo --folded out.fifo &
cat log >in.fifo
cmp out.fifo log.d/folded
wait $!
test -p out.fifo

# A report that cannot be finished leaves the old one as it was.
cp log.d/page page
expect_status 74 sh -c 'ulimit -f 1 && pmcstat -R kernel.log --flamegraph page'
cmp page log.d/page
