# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=sh
# Small logs for the tools' host tests.

# shellcheck source=tests/unit/stat/lib/logs.sh
. "$HWPMC_TOP/tests/unit/stat/lib/logs.sh"
# shellcheck source=tests/unit/tools/lib/expect.sh
. "$HWPMC_TOP/tests/unit/tools/lib/expect.sh"

demo=$workloads/heavy_light
heavy=$(at "$demo" heavy) light=$(at "$demo" light)
work=$(at "$demo" work 20) main=$(at "$demo" main 20)

# closed_log NAME <SCRIPT
closed_log() {
	mklog
	[ "$1" = log ] || cp log "$1"
}

# The event cycles has 75 samples in heavy and 20 in light. Two seconds later it
# has 5 more in light, called straight from main, on CPU 1 and in thread 101. The
# event branches has 10 samples in another process.
demo_log() {
	closed_log "$1" <<-END
		$(start_of "$demo")
		sample|75|$heavy|$work|$main
		sample|20|$light|$work|$main
		time|2000000000
		samples|1000|0|1|101
		sample|5|$light|$main
		samples|1000|0|0|0
		event|branches,usr
		exec|200|other
		elf|$demo|$(bias_of "$demo")
		sample|10|$work|$main
	END
}

# every_record VERSION: prints a FreeBSD log of that version with every record.
every_record() {
	python3 "$HWPMC_TOP/tests/unit/tools/data/every_record.py" "$1"
}
