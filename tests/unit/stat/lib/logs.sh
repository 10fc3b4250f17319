# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=sh
# Helpers for scripts that make a log with data/mklog.c and read it with pmcstat.

# shellcheck source=tests/lib.sh
. "$HWPMC_TOP/tests/lib.sh"

fixtures=$HWPMC_BUILD/tests/names
unset DEBUGINFOD_URLS HWPMC_DEBUG_PATH
export XDG_CACHE_HOME="$PWD/cache"

# mklog [freebsd] <SCRIPT: writes ./log.
# shellcheck disable=SC2120
mklog() {
	"$fixtures/mklog" "$@" >log
}

# bias_of FILE: where these tests load it.
bias_of() {
	if readelf -h "$1" | grep -q 'Type: *DYN'; then
		echo $((0x555500000000))
	else
		echo 0
	fi
}

# at FILE SYMBOL [OFFSET]: a run-time address. OFFSET may use "size".
at() {
	entry=$({ nm -S "$1" && nm -DS "$1"; } 2>/dev/null |
		awk -v name="$2" '$4 ~ "^" name "$" { print $1, $2; exit }')
	[ -n "$entry" ] || fail "no $2 in $1"
	# shellcheck disable=SC2034
	size=$((0x${entry#* }))
	printf '0x%x\n' $(($(bias_of "$1") + 0x${entry% *} + ${3:-0}))
}

# start_of FILE: the first lines of a script in which process 100 runs it.
start_of() {
	printf 'event|cycles\nexec|100|demo\nelf|%s|%s\n' "$1" "$(bias_of "$1")"
}

# one_stack FILE PC...: writes a log of five samples.
one_stack() {
	start_of "$1" >script
	shift
	(IFS='|' && echo "sample|5|$*") >>script
	mklog <script
}

# analyse OPTION...: reads ./log, and leaves all output in ./said.
analyse() {
	timeout 60 pmcstat -R log "$@" >said 2>&1 ||
		fail "pmcstat $*: exit $?: $(cat said)"
}

# expect_stacks WHAT FOLDED [OPTION]...
expect_stacks() {
	what=$1 stacks=$2
	shift 2
	analyse --folded folded "$@"
	expect_equal "$what" "$(cat folded)" "$stacks"
}

# Writes a log of two events and two processes, with the totals 75 + 25 and 40.
mixed_log() {
	program=$fixtures/hot-bfd-pie
	main=$(at "$program" main size)
	mklog <<-END
		$(start_of "$program")
		sample|60|$(at "$program" hot_function 4)|$(at "$program" ends_in_a_call size)|$main
		sample|15|$(at "$program" local_function)|$main
		exec|200|script
		map|0x7000|0x1000|
		symbol|0x7000|0x100|</script><b>
		symbol|0x7100|0x100|semi;colon "quoted" $(printf '\033')[31m
		sample|25|0x7010|0x7110
		event|branches,usr
		symbol|0xffffffff81000000|0x100|do_syscall
		sample|40|0xffffffff81000010|0x7110
		lost|7|0
	END
}
