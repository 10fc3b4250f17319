#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
#
# usage: ioctls.sh [-n OPERATIONS] [-s SEED] [-m MODE] [-- OPTION...]
#
# Fuzz /dev/pmc in direct and then in shared mode, with that many operations in
# each, while allocations fail. Every kind of operation must succeed, every
# allocation site must fail, and no file or cgroup may stay referenced. To
# replay a round:  ioctls.sh -s SEED -m MODE -- -v -r ROUND
# lab: fuzz
# shellcheck source=tests/lib.sh
. "$HWPMC_TOP/tests/lib.sh"

operations=4000 seed=1 modes='direct shared'
while getopts n:s:m: option; do
	case $option in
	n) operations=$OPTARG ;;
	s) seed=$OPTARG ;;
	m) modes=$OPTARG ;;
	*) exit 64 ;;
	esac
done
shift $((OPTIND - 1))

# The kernel kills a thread if it fails to write to its rseq area.
export GLIBC_TUNABLES=glibc.pthread.rseq=0
injector=/sys/module/hwpmc_fail/parameters
cgroup=/sys/fs/cgroup/fuzz
folder=$(mktemp -d)

# load FILE [PARAMETER]...: retries, since each allocation site fails at first.
load() {
	for _ in $(seq 40); do
		! insmod "$@" 2>"$folder.err" || return 0
		expect_match "$folder.err" 'Cannot allocate memory'
	done
	fail "$1 does not load"
}

rdpmc_setting() {
	for file in /sys/bus/event_source/devices/cpu*/rdpmc; do
		[ ! -e "$file" ] || echo "$1" >"$file"
	done
}

restore() {
	cd /
	rdpmc_setting 1
	rmmod hwpmc_test hwpmc hwpmc_fail || :
	insmod "$HWPMC_KO"
}

# fuzz MODE [OPTION]...
fuzz() {
	echo "$1" >/sys/module/hwpmc/parameters/mode
	echo "In $1 mode:"
	[ "$1" = direct ] || set -- "$@" -x RDPMC
	shift
	./fuzz64 -s "$seed" -n "$operations" "$@" $cgroup/inner
}

# Prints the allocation sites that this machine has to reach, but that never
# failed.
spared_sites() {
	paste $injector/sites sites | awk -v here="$LAB_MACHINE" '
		{ machine = "amd" }
		$2 ~ /core_types/ { machine = "hybrid" }
		$2 ~ /uncore|perf_bus|perf_dummy/ { machine = "nehalem" }
		!$1 && machine == here'
}

none_dying() {
	grep -qx 'nr_dying_descendants 0' $cgroup/cgroup.stat
}

# A file of this mount that the module kept would make it busy.
mount -t tmpfs -o mode=755 fuzz "$folder"
cd "$folder"
cp "$HWPMC_BUILD"/tests/fuzz/ioctl/fuzz* .
install -m 4755 fuzz64 fuzz-setuid
mkdir -p $cgroup/inner
chmod 666 $cgroup/cgroup.procs $cgroup/inner/cgroup.procs

"$HWPMC_BUILD/tests/guest/fuzz/data/calls" "$HWPMC_KO" >calls
awk -f "$HWPMC_TOP/tests/guest/fuzz/data/sites.awk" calls >sites
expect_between 'allocation sites' "$(wc -l <sites)" 30 128
insmod "$HWPMC_TEST_KMODS/hwpmc_fail.ko" seed="$seed"
at_exit restore
while read -r site; do
	echo "$site" >$injector/sites
done <sites
for verbose in /sys/kernel/debug/fail*/verbose; do
	[ ! -e "$verbose" ] || echo 0 >"$verbose"
done
for ignore in /sys/kernel/debug/fail*/ignore-gfp-*; do
	[ ! -e "$ignore" ] || echo N >"$ignore"
done

# With this driver, the module asks it for the uncore's counters.
[ "$LAB_MACHINE" != nehalem ] || modprobe intel_uncore
rmmod hwpmc
# An emulated CPU could not keep up with several clocks at the default rate.
load "$HWPMC_KO" profhz=500 hashsize=16 threadfreelist_max=2
load "$HWPMC_TEST_KMODS/hwpmc_test.ko"
chmod 666 /dev/pmc
rdpmc_setting 2
echo 200 >$injector/one_in

for mode in $modes; do
	fuzz "$mode" "$@"
done
awk '{ sites += $1 > 0; times += $1 }
	END { print sites " of " NR " sites failed, " times " times" }' $injector/sites
[ $# != 0 ] || expect_equal 'sites that never failed' "$(spared_sites)" ''

cd /
wait_until umount "$folder"
rmdir $cgroup/inner
wait_until none_dying
rmdir $cgroup
