# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=sh
# Assertions for the tools' tests, on the host and in guests.

# expect_error STATUS REGEX COMMAND...: the command must fail with this status,
# and print one line that matches REGEX and nothing else.
expect_error() {
	error_status=$1 error_text=$2
	shift 2
	expect_status "$error_status" "$@"
	expect_match err "^pmc[a-z]*: ERROR: .*$error_text"
	expect_equal "lines from $*" "$(cat out err | wc -l)" 1
}

# expect_file FILE <TEXT: compares, ignoring blanks at the ends of lines.
expect_file() {
	cat >expected
	sed 's/ *$//' "$1" | diff -u expected - >&2 || fail "$1 is not as expected"
}

# samples_in LOG [OPTION]...
samples_in() {
	pmcstat -R "$@" 2>/dev/null | grep -c '^callchain' || :
}

# json FILE EXPRESSION: prints a Python expression, in which rows is the list of
# the objects on FILE's lines.
json() {
	python3 -c 'import json, sys
rows = [json.loads(line) for line in open(sys.argv[1], encoding="utf-8")]
print(eval(sys.argv[2]))' "$@"
}
