# SPDX-License-Identifier: BSD-2-Clause
#
# usage: awk -v times=TEXT -f report.awk OUTPUT...
#
# Sum up the shards' outputs: the slowest tests and guests, each failure with the line
# that says what failed, and the counts. Exits with 1 unless a test passed and none
# failed.

# Prints the entries with the most seconds. The array maps a number to "SECONDS NAME".
function print_slowest(title, entries, limit,	shown, i, slowest, seconds) {
	for (shown = 0; shown < limit; shown++) {
		slowest = ""
		for (i in entries)
			if (slowest == "" || entries[i] + 0 > entries[slowest] + 0)
				slowest = i
		seconds = slowest == "" ? 0 : entries[slowest] + 0
		if (seconds < 5)
			return
		if (!shown)
			print "\n" title
		sub(/^[0-9]+ /, "", entries[slowest])
		printf "  %4d s  %s\n", seconds, entries[slowest]
		delete entries[slowest]
	}
}

# The words between the line's first word and its closing "N s".
function subject(	text) {
	text = $0
	gsub(/^[A-Z]+ | [0-9]+ s$/, "", text)
	return text
}

FNR == 1 || /^[A-Z]+ / { wants_cause = 0 }
/^PASS / { tests[++passed] = $(NF - 1) " " subject() }
/^SKIP / { skipped++ }
/^DONE / { guests[++nr_guests] = $(NF - 1) " " subject() }
/^FAIL / {
	failures[++failed] = substr($0, 6)
	wants_cause = 1
}
wants_cause && /^    / && (/FAILED|ERROR +\] ---|^    lab: /) {
	failures[failed] = failures[failed] "\n" $0
	wants_cause = 0
}

END {
	print_slowest("Slowest tests:", tests, 10)
	print_slowest("Slowest guests, boot included:", guests, 5)
	if (failed)
		print "\nFailures:"
	for (i = 1; i <= failed; i++)
		print "  " failures[i]
	print "\n" times
	if (!passed && !failed)
		print skipped ? "Every test was skipped." : "No test was chosen."
	printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
	exit failed || !passed
}
