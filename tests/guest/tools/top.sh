#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# The screen of "pmcstat -T" follows a command, and the key q ends both.
# lab-ci: amd-6.12-direct
# lab-full: intel-6.1-shared

# shellcheck source=tests/guest/tools/lib/live.sh
. "$HWPMC_TOP/tests/guest/tools/lib/live.sh"
lift_throttles

command -v tmux >/dev/null || skip "tmux is not installed"
export LC_ALL=C.UTF-8
tmux -S tmux -f /dev/null new-session -d "pmcstat -T -w 0.5 -P instructions,usr \
	--exit-status $busy 0; echo \$? >status"
jobs_started=$(tmux -S tmux display -p '#{pid}')
shows_heavy() {
	tmux -S tmux capture-pane -p | grep -Eq '^ *[0-9.]+ heavy_ligh heavy +work'
}
wait_until shows_heavy
tmux -S tmux send-keys q
wait_until test -s status
expect_equal "the command's status" "$(cat status)" 130
