#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# The commands that the README and the manual pages show all work, in order.
# lab-ci: amd-6.12-direct

# shellcheck source=tests/guest/tools/lib/live.sh
. "$HWPMC_TOP/tests/guest/tools/lib/live.sh"
# shellcheck source=tests/guest/docs/lib/pages.sh
. "$HWPMC_TOP/tests/guest/docs/lib/pages.sh"

mkdir bin
printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
chmod +x bin/sudo
PATH=$PWD/bin:$PATH
at_exit "pmccontrol -e '*'"
pmcstat -P instructions -O props.log "$busy" 5

# Creates the files that the examples take for granted. Add what a new one needs.
set_props() {
	for program in old new bench; do
		[ -e $program ] || cp "$loop" $program
	done
	rm -f file.xz big.txt.gz
	seq 3000 | tee file >big.txt
	[ -e build.log ] || cp ../props.log build.log
	printf 'all:\n\t@true\n' >Makefile
}

# Runs an example of -T, which goes on until it is stopped, beside one busy
# process.
run_top() {
	spinner postgres
	target=$job
	: >out
	background sh -c "exec $1 >out 2>err" </dev/null
	wait_until test -s out
	kill $job
	wait $job || fail "$1: exit $?: $(cat err)"
	kill $target
}

run_page() {
	commands_of "$1" >commands
	while IFS= read -r command <&3; do
		echo "${1##*/}: $command" | tee -a ../ran
		set_props
		case $command in
		*pmcstat*' -T '*) run_top "$command" ;;
		*) expect_status 0 bash -e -o pipefail -c "$command" ;;
		esac
		expect_no_match err ERROR
	done 3<commands
}

for page in "$HWPMC_TOP"/README.md "$HWPMC_TOP"/docs/man/*; do
	mkdir "${page##*/}"
	cd "${page##*/}"
	run_page "$page"
	cd ..
done

for page in README.md pmcstat.8 pmc.8 pmccontrol.8 pmcannotate.8; do
	expect_match ran "^$page: "
done
