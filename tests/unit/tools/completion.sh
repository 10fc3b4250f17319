#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Types Tab at real shells, which load the installed completions by themselves.

# shellcheck source=tests/lib.sh
. "$HWPMC_TOP/tests/lib.sh"

MAKEFLAGS='' make -s -C "$HWPMC_TOP" BUILD="$HWPMC_BUILD" -o tools \
	PREFIX=/usr/local DESTDIR="$PWD/root" install-tools
share=$PWD/root/usr/local/share
mkdir work work/outputs
touch work/one.log work/out.txt
ln -s "$HWPMC_BUILD/bin/pmcstat" work/uniquely-named

# Control-T appends the line to a file, and clears it.
cat >bashrc <<END
XDG_DATA_DIRS=$share
. /usr/share/bash-completion/bash_completion
bind -x '"\\C-t": echo "\$READLINE_LINE" >>../lines; READLINE_LINE='
PS1='ready '
END
cat >.zshrc <<END
fpath=($share/zsh/site-functions \$fpath)
autoload -U compinit && compinit -u -D
note() { print -r -- \$BUFFER >>../lines; BUFFER= }
zle -N note
bindkey -e '^T' note
PS1='ready '
END

terminal() {
	tmux -f /dev/null -S "$PWD/socket" "$@"
}
at_exit 'terminal kill-server 2>/dev/null || :'

is_ready() {
	terminal capture-pane -t "$shell" -p | grep -q '^ready'
}

# completes TYPED [RESULT]: without RESULT, expects Tab to add nothing.
completes() {
	rm -f lines
	terminal send-keys -t "$shell" -l "$1" \; send-keys -t "$shell" Tab C-t
	wait_until test -s lines
	expect_equal "$shell: $1" "$(sed 's/ $//' lines)" "${2:-${1% }}"
}

for shell in 'bash --rcfile ../bashrc' 'zsh -d'; do
	terminal new-session -d -x 200 -s "${shell%% *}" -c "$PWD/work" \
		"env HOME=$PWD ZDOTDIR=$PWD PATH=$PATH:$PWD/work $shell"
	shell=${shell%% *}:
	wait_until is_ready

	completes 'pmcstat --flame' 'pmcstat --flamegraph'
	completes 'pmcstat -P clock.pr' 'pmcstat -P CLOCK.PROF'
	completes 'pmcstat -dp PAGE_FAULT.W' 'pmcstat -dp PAGE_FAULT.WRITE'
	completes 'pmcstat -p cycles,us' 'pmcstat -p cycles,usr'
	completes 'pmcstat -p cycles,cm' 'pmcstat -p cycles,cmask='
	completes 'pmcstat -R on' 'pmcstat -R one.log'
	completes 'pmcstat --folded=on' 'pmcstat --folded=one.log'
	completes 'pmcstat -g -D ou' 'pmcstat -g -D outputs/'
	completes 'pmcstat -n on'
	completes 'pmcstat -p cycles uniquely-n' 'pmcstat -p cycles uniquely-named'
	completes 'pmcstat -p a,cmask=1 pmc doc' 'pmcstat -p a,cmask=1 pmc doctor'
	completes 'pmc list' 'pmc list-events'
	completes 'pmc list-events sched.sw' 'pmc list-events SCHED.SWITCH'
	completes 'pmc doctor --s' 'pmc doctor --selftest'
	completes 'pmc doctor on'
	completes 'pmc stat -j TSC,clock.h' 'pmc stat -j TSC,CLOCK.HARD'
	completes 'pmc stat -r 5 uniquely-n' 'pmc stat -r 5 uniquely-named'
	completes 'pmc filter --format fr' 'pmc filter --format freebsd'
	completes 'pmc diff -k 3 on' 'pmc diff -k 3 one.log'
	completes 'pmccontrol --v' 'pmccontrol --version'
	completes 'pmcannotate -e clock.pr' 'pmcannotate -e CLOCK.PROF'
	completes 'pmcannotate -a on' 'pmcannotate -a one.log'
done
