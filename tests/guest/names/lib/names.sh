# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=sh
# Records a command, and checks the names in its hottest stack.

# shellcheck source=tests/unit/stat/lib/logs.sh
. "$HWPMC_TOP/tests/unit/stat/lib/logs.sh"
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

# Throttling would skew the shares that are checked here.
lift_throttles

# record [OPTION]... COMMAND...: samples it and its children in user mode, into
# ./log.
record() {
	expect_status 0 pmcstat -d -n 50021 -P instructions,usr -O log "$@"
}

# expect_hot WHAT REGEX PERCENT: at least that share of the samples in ./folded
# has a stack that ends in REGEX.
expect_hot() {
	share=$(PATTERN="(^|;)$2 [0-9]+\$" awk '{ all += $NF }
		$0 ~ ENVIRON["PATTERN"] { hot += $NF }
		END { print all ? int(100 * hot / all) : 0 }' folded)
	[ "$share" -ge "$3" ] || fail "$1: $share% of samples end in '$2':
$(awk '{ print $NF, $0 }' folded | sort -nr | head)
$(cat err said)"
	echo "$1: $share%"
}

# read_hot WHAT REGEX PERCENT [OPTION]...
read_hot() {
	what=$1 pattern=$2 percent=$3
	shift 3
	analyse --folded folded "$@"
	expect_hot "$what" "$pattern" "$percent"
}
