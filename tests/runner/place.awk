# SPDX-License-Identifier: BSD-2-Clause
#
# usage: awk -f place.awk TEST...
#
# Print "SET GUEST TEST" for each place where a test runs. Tests of tests/unit run in
# the place "host". Those of tests/guest run where their "lab:" lines say; see
# docs/lab/testing.md. A word of such a line that names no guest is an error.

# Reads the next line of a table that is not a comment into $0.
function next_row(table) {
	while ((getline <("tests/runner/" table)) > 0)
		if (/^[^#]/)
			return 1
	return 0
}

function later(first, second) {
	return rank[first] > rank[second] ? first : second
}

# Records that the test wants the guests that match the glob, in this set at the
# earliest. A guest that is named twice gets the earlier set. Returns the matches.
function want(glob, set,	i, guest, own, found) {
	gsub(/\./, "[.]", glob)
	gsub(/\*/, ".*", glob)
	for (i = 1; i <= nr_guests; i++) {
		guest = guests[i]
		if (guest !~ "^" glob "$")
			continue
		own = later(set, guest_set[guest])
		if (!(guest in wanted) || rank[own] < rank[wanted[guest]])
			wanted[guest] = own
		found++
	}
	return found
}

function want_word(test, word, set,	globs, count, i, found) {
	count = split(word in group ? group[word] : word, globs)
	for (i = 1; i <= count; i++)
		found += want(globs[i], set)
	if (!found)
		complain(test ": '" word "' is not in tests/runner/guests or groups")
}

function complain(message) {
	print message >"/dev/stderr"
	status = 1
}

function place_guest_test(test,	number, set, i, placed) {
	split("", wanted)
	for (number = 1; number <= 15 && (getline <test) > 0; number++) {
		if (!match($0, /^(#| \*|\/\*) lab(-ci|-full)?: /))
			continue
		set = $2 == "lab:" ? "test" : $2 == "lab-ci:" ? "ci" : "full"
		for (i = 3; i <= NF && $i != "*/"; i++)
			want_word(test, $i, set)
		placed = 1
	}
	close(test)
	if (!placed)
		complain(test ": no \"lab:\" line in its first 15 says where it runs")
	for (i = 1; i <= nr_guests; i++)
		if (guests[i] in wanted)
			print wanted[guests[i]], guests[i], test
}

function place_host_test(test,	name) {
	name = test
	gsub(/^tests\/|\.[a-z]*$/, "", name)
	print name in host_ci ? "ci" : "check", "host", test
}

BEGIN {
	split("test ci full native", sets)
	for (i in sets)
		rank[sets[i]] = i + 0
	while (next_row("guests"))
		guest_set[guests[++nr_guests] = $1] = $2
	guest_set[guests[++nr_guests] = "native"] = "native"
	while (next_row("groups"))
		group[$1] = substr($0, length($1) + 1)
	while (next_row("host-ci"))
		host_ci[$1] = 1

	for (i = 1; i < ARGC; i++)
		if (ARGV[i] ~ /^tests\/unit\//)
			place_host_test(ARGV[i])
		else
			place_guest_test(ARGV[i])
	exit status
}
