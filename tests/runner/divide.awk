# SPDX-License-Identifier: BSD-2-Clause
#
# usage: awk -f divide.awk DURATIONS PLAN
#
# Divide the plan's lines "SET GUEST TEST" into shards, and print a line
# "PHASE SECONDS GUEST TEST..." for each. Each host test is a shard of phase 1. A
# guest's tests are of phase 2, in as many boots as keep each near SHARD_SECONDS.
# The tests on the real PMU stay in one shard, since they compete for its counters.

BEGIN {
	SHARD_SECONDS = 120
	USUAL_SECONDS = 2
}

NR == FNR {
	if (/^[^#]/)
		duration[$1, $3] = $2
	next
}

{
	name = $3
	gsub(/^tests\/|\.[a-z]*$/, "", name)
	seconds = USUAL_SECONDS
	if ((name, $2) in duration)
		seconds = duration[name, $2]
	else if ((name, "") in duration)
		seconds = duration[name, ""]

	if ($2 == "host") {
		print 1, seconds, $2, $3
		next
	}
	tests[$2, ++nr_tests[$2]] = $3
	cost[$2, nr_tests[$2]] = seconds + 0
	total[$2] += seconds
}

# Gives the longest remaining test to the lightest shard, until none remains. Within
# a shard, the tests keep the order of their paths.
function divide(guest, nr_shards,	load, shard_of, left, longest, lightest, i, line) {
	for (left = nr_tests[guest]; left; left--) {
		longest = 0
		for (i = 1; i <= nr_tests[guest]; i++)
			if (!shard_of[i] && (!longest || cost[guest, i] > cost[guest, longest]))
				longest = i
		lightest = 1
		for (i = 2; i <= nr_shards; i++)
			if (load[i] < load[lightest])
				lightest = i
		shard_of[longest] = lightest
		load[lightest] += cost[guest, longest]
	}
	for (i = 1; i <= nr_tests[guest]; i++)
		line[shard_of[i]] = line[shard_of[i]] " " tests[guest, i]
	for (i in line)
		print 2, load[i], guest line[i]
}

END {
	for (guest in nr_tests)
		divide(guest, guest == "native" ? 1 : int(total[guest] / SHARD_SECONDS) + 1)
}
