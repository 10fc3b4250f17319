# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=sh
# Helpers that record a program and check its folded stacks.

# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"
# shellcheck source=tests/guest/unwind/lib/programs.sh
. "$HWPMC_TOP/tests/guest/unwind/lib/programs.sh"
lift_throttles

# Captures may fill five eighths of a ring, and "shapes large deep" can make 26 MB
# of them before a slow host has run the reader at all. A 32-bit kernel has
# addresses for 240 MB of rings in all.
record() {
	ring_size=128M
	[ "$LAB_MACHINE" != arm32 ] || ring_size=32M
	expect_status 0 pmcstat -d --ring-size $ring_size -O log "$@"
	expect_status 0 pmcstat -R log --folded folded
}

# samples REGEX: prints how many samples of ./folded have a stack that matches.
samples() {
	PATTERN=$1 awk '{ n = $NF; sub(/ [0-9]+$/, "") }
		$0 ~ ENVIRON["PATTERN"] { sum += n } END { print sum + 0 }' folded
}

# expect_some REGEX [LEAST]: at least so many stacks match, or else three.
expect_some() {
	matching=$(samples "$1")
	[ "$matching" -ge "${2:-3}" ] ||
		fail "only $matching stacks match '$1':
$(cut -c -300 folded | head -n 30)"
	echo "$matching stacks match '$1'"
}

# expect_only WHICH REGEX...: each REGEX occurs, and every stack that matches
# WHICH also matches one of them.
expect_only() {
	sed 's/ [0-9]*$//' folded | grep -E "$1" >others
	shift
	for pattern; do
		expect_some "$pattern"
		grep -Ev "$pattern" others >rest || :
		mv rest others
	done
	[ ! -s others ] || fail "unexpected stacks: $(cut -c -300 others; cat err)"
}

# Prints how many stacks the report calls unfinished.
marked() {
	sed -n 's/.* \([0-9]*\) of [0-9]* stacks could not be followed.*/\1/p' \
		err | grep . || echo 0
}
