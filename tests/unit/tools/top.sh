#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# pmcstat -T: plain frames off a terminal, and every key on one.

# shellcheck source=tests/unit/tools/lib/tools.sh
. "$HWPMC_TOP/tests/unit/tools/lib/tools.sh"

closed_log log <<END
$(start_of "$demo")
sample|70|$heavy|$work|$main
sample|20|$light|$work|$main
sample|6|$(at "$demo" light 4)|$main
sample|3|$main
event|cycles
sample|1|$work|$main
event|branches
sample|100|$work|$main
END
expect_status 0 pmcstat -q -R log -T
expect_file out <<'END'
PMC: [cycles] Samples: 100 (50.0%) , 0 unresolved

%SAMP IMAGE      FUNCTION                       CALLERS
 70.0 heavy_ligh heavy                          work
 26.0 heavy_ligh light                          work:20.0 main:6.0
  3.0 heavy_ligh main
  1.0 heavy_ligh work                           main
---
END
expect_status 0 pmcstat -q -R log -T -f threshold=10 -I
expect_equal "threshold and -I" "$(awk 'NR > 3 { print $3 }' out | xargs)" \
	'heavy+0x0 light+0x0'

command -v tmux >/dev/null || skip "tmux is not installed"
tm() {
	tmux -S "$PWD/tmux" -f /dev/null "$@"
}
trap 'cat screen; tm kill-server 2>/dev/null || :' EXIT
shows() {
	tm capture-pane -p >screen && grep -Eq -e "$1" screen
}
# press KEY REGEX
press() {
	tm send-keys "$1"
	wait_until shows "$2"
}
begin() {
	rm -f status
	tm new-session -d -x 80 -y 24 "$1; echo \$? >status; exec sleep 600"
}
end() {
	tm send-keys q
	wait_until test -s status
	expect_equal "the status after q" "$(cat status)" 0
	wait_until shows '^CONVERSION'
	expect_no_match screen SAMP
	tm kill-session
}

# The log comes on standard input, and the keys from the terminal.
tm start-server \; set -g exit-empty off
begin 'pmcstat -R - -T <log'
wait_until shows ' 26.0 heavy_ligh light +work:20.0 main:6.0'
tm capture-pane -pe >colours
expect_match colours '\[31m.* 70\.0'

expect_match colours '\[32m.*  3\.0'
press I '6.0 heavy_ligh light\+0x4 '
tm capture-pane -pe >colours
expect_match colours '\[33m.*  6\.0'
press A "70.0 heavy_ligh $(printf 0x%x $((heavy - $(bias_of "$demo")))) "
press A '70.0 heavy_ligh heavy '
press p '^PMC: \[branches\] Samples: 100 '
press p '^PMC: \[cycles\]'
press m '^PMC: cycles.0 Samples: 99 '
press p '^PMC: cycles.1 Samples: 1 \(0.5%\)'
press m '^PMC: \[cycles\] Samples: 100 '
press n '^ 70.0 main@heavy_light\(3.0%\) work\(1.0%\) heavy\(70.0%\)'
expect_match screen '^%SAMP CALLTREE'
press p '^100.0 main@heavy_light work\(100.0%\)'
press f '^100.0 \. work@heavy_light\(100.0%\)'
press p cycles
tm resize-window -x 40
wait_until shows '^ 70.0 \.\.\. heavy@heavy_light\(70.0%\)$'
tm resize-window -x 80
press n CALLERS
tm resize-window -x 62 -y 6
wait_until shows 'work:20.0 \.\.\.$'
expect_no_match screen ' 3\.0 '
tm resize-window -x 3 -y 2
tm resize-window -x 80 -y 24
wait_until shows ' 3\.0 '
end

# The log is a stream here, and send() adds samples to it.
first="$(start_of "$demo")
sync"
mkfifo pipe
begin 'pmcstat -R pipe -T -w 1'
exec 3>pipe
script=$first sent=0
send() {
	script="$script
sample|$1|$heavy
sync"
	echo "$script" | mklog
	head -c -16 log >unclosed
	tail -c +$((sent + 1)) unclosed >&3
	sent=$(wc -c <unclosed)
}
wait_until shows SAMP
press c 'Press d'
press a '^Samples accumulate'
send 40
wait_until shows 'Samples: 40 '
send 40
wait_until shows 'Samples: 80 '
press Space Paused
send 40
sleep 2
shows 'Samples: 80 ' || fail "the screen changed during a pause"
press Space 'Samples: 120 '
press c 'Press d'
press d 'Samples: 0 '
end
