#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# The test runner places, shards and counts tests rightly, and fails when it should.
# It runs here on a tree of made-up tests, with a script in place of the emulator.

# shellcheck source=tests/lib.sh
. "$HWPMC_TOP/tests/lib.sh"

mkdir -p tree/tests/{vm,unit/{a,log},guest/a} tree/.ci bin
cp -r "$HWPMC_TOP"/tests/{run,runner} tree/tests
cp -r "$HWPMC_TOP"/tests/vm/{lib,kernels,machines,architectures} tree/tests/vm
cp "$HWPMC_TOP/.ci/run" tree/.ci
unset HWPMC_RECORDINGS
export BUILD=build BOOTS=$PWD/boots

# script FILE LINE...
script() {
	printf '%s\n' '#!/bin/sh' "${@:2}" >"$1"
	chmod +x "$1"
}

# shellcheck disable=SC2016 # for the script
script tree/tests/vm/run 'echo $* >>"$BOOTS"' \
	'for command; do :; done' 'eval "${BEFORE-}"' 'sh -c "$command"' 'eval "${AFTER-}"'

# expect_run STATUS COUNTS OPTION...
expect_run() {
	: >boots
	expect_status "$1" tree/tests/run -n "${@:3}"
	expect_equal "the last line of ${*:3}" "$(tail -n 1 out)" "$2"
}

script tree/tests/unit/a/passes.sh true
script tree/tests/unit/a/skips.sh 'echo no reason' 'exit 77'
script tree/tests/unit/a/fails.sh 'echo FAILED: the cause' 'seq 100' 'exit 1'
script tree/tests/unit/log/freebsd_real.sh 'echo no recordings' 'exit 77'

expect_run 0 '1 passed, 0 failed, 0 skipped' passes
expect_run 1 '0 passed, 0 failed, 0 skipped' absent

# A failure's cause shows, under the test and in the summary, though it came early.
expect_run 1 '1 passed, 1 failed, 0 skipped' passes fails
expect_equal 'lines with the cause' "$(grep -c '^    FAILED: the cause$' out)" 2

expect_run 1 '1 passed, 1 failed, 0 skipped' passes skips
expect_match out '^FAIL unit/a/skips \[host\]: unexpected skip: no reason$'
expect_run 0 '1 passed, 0 failed, 1 skipped' passes freebsd_real
HWPMC_RECORDINGS=. expect_run 1 '1 passed, 1 failed, 0 skipped' passes freebsd_real
expect_run 1 '0 passed, 0 failed, 1 skipped' freebsd_real
expect_match out 'Every test was skipped'

# A run is in the later of its guest's set and its line's.
script tree/tests/guest/a/placed.sh '# lab: amd-6.12-direct k8' \
	'# lab-ci: each-mode p5-*' '# lab-full: zen4'
expect_equal 'the places' \
	"$(tree/tests/run -l -g '*' placed | cut -d ' ' -f 1,2 | sort | xargs)" \
	'ci intel-6.1-shared ci k8 full p5-direct full zen4 test amd-6.12-direct'
expect_run 0 '1 passed, 0 failed, 0 skipped' -s test
expect_match boots '--machine amd --kernel 6.12 -- .*HWPMC_EXPECT_BACKEND=direct'
expect_run 0 '1 passed, 0 failed, 0 skipped' -k rt -g 'intel-*'
expect_match boots '--watchdog --kernel rt -- .*HWPMC_EXPECT_BACKEND=shared'

script tree/tests/guest/a/lost.sh '# lab: k8 nowhere'
expect_status 1 tree/tests/run -n lost
expect_match err "lost.sh: 'nowhere' is not in"
script tree/tests/guest/a/lost.sh true
expect_status 1 tree/tests/run -n lost
expect_match err 'lost.sh: no "lab:" line'
rm tree/tests/guest/a/*

# Long tests are spread over shards, each test runs once, and the longest starts first.
for name in one two three four; do
	script tree/tests/guest/a/$name.sh '# lab: k8'
done
printf 'guest/a/%s\n' 'one 60' 'two 100' 'three 30' >tree/tests/runner/durations
expect_run 0 '4 passed, 0 failed, 0 skipped' -j 1 guest/
expect_equal 'the shards' "$(sed "s/.*'k8' //; s|tests/guest/a/||g" boots | paste -sd '|')" \
	'two.sh|four.sh one.sh three.sh'

# A shard fails if its guest does, even after every test has passed, and also if it
# ends well without running its tests. The other shard still runs.
# shellcheck disable=SC2016 # for the script
AFTER='case $command in *two*) echo lab: kernel warning; exit 125; esac' \
	expect_run 1 '4 passed, 1 failed, 0 skipped' guest/
expect_match out '^  the shard of k8: exit 125 after 1 of 1 tests$'
expect_match out '^    lab: kernel warning$'
# shellcheck disable=SC2016 # for the script
BEFORE='case $command in *one*) exit 0; esac' \
	expect_run 1 '1 passed, 1 failed, 0 skipped' guest/
expect_match out 'exit 0 after 0 of 3 tests'

# CI adds up its steps, and counts a failed lint or build as a failure.
script tree/tests/setup true
script tree/tests/vm/prepare true
# shellcheck disable=SC2016 # for the script
script bin/make 'case $1 in' 'lint) exit $LINT ;;' 'test) tests/run -n $FIRST ;;' \
	'test-ci) tests/run -n guest/ ;;' 'esac'
# expect_ci STATUS COUNTS
expect_ci() {
	PATH=$PWD/bin:$PATH expect_status "$1" tree/.ci/run
	expect_equal "CI's last line" "$(tail -n 1 out)" "$2"
}
LINT=0 FIRST='passes freebsd_real' expect_ci 0 '5 passed, 0 failed, 1 skipped'
LINT=2 FIRST=passes expect_ci 1 '5 passed, 1 failed, 0 skipped'
LINT=0 FIRST=fails expect_ci 1 '4 passed, 1 failed, 0 skipped'
LINT=0 FIRST=freebsd_real expect_ci 1 '4 passed, 1 failed, 1 skipped'
