#compdef pmc pmcannotate pmccontrol pmcstat
# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash disable=SC2154 # the shells set their variables
#
# Completion for bash and for zsh. It learns the options, and what each takes,
# from the tool's --help.

# _hwpmc_options TOOL...: prints each option, with the name of its value.
_hwpmc_options() {
	"$@" --help 2>/dev/null | awk '
	BEGIN { print "--help"; print "--version" }
	/^  -/ {
		sub(/^  /, ""); sub(/  .*/, ""); gsub(/[][]|, /, " ")
		for (i = 1; i <= NF; i++) {
			if ($i !~ /^-/)
				continue
			# In "-k, --topk N", both take the value.
			value = $i ~ /^-[^-]/ && $(i + 1) ~ /^--/ ? $(i + 2) : $(i + 1)
			if (value ~ /^-/)
				value = ""
			else if (value == "LIST" && /--events/)
				value = "EVENTS"
			print $i, value
		}
	}'
}

# _hwpmc_expected TOOL... -- WORD...: prints what kind of word the last one is.
# The kind is the name of an option's value, OPTION, SUBCOMMAND, TEXT, FILE or
# COMMAND. COMMAND is followed by the index of the word at which it starts.
_hwpmc_expected() {
	local -a tool

	while [[ $1 != -- ]]; do
		tool+=("$1")
		shift
	done
	_hwpmc_options "${tool[@]}" | awk -v name="${tool[*]##*/}" '
	BEGIN {
		for (i = 2; i < ARGC; i++)
			word[++words] = ARGV[i]
		ARGC = 1
	}
	{ takes[$1] = $2 }
	function left_open(text,	i) {
		if (text ~ /^--/)
			return takes[text]
		for (i = 2; i <= length(text); i++)
			if (takes["-" substr(text, i, 1)] != "")
				return i == length(text) ? takes["-" substr(text, i)] : ""
	}
	END {
		runs = name ~ /^(pmcstat|pmc stat.*)$/
		for (i = 1; i < words; i++) {
			if (value != "")
				value = ""
			else if (word[i] ~ /^-./)
				value = left_open(word[i])
			else if (runs)
				break
		}
		if (value != "")
			print value
		else if (i == words && match(word[i], /^--[^=]*=/))
			print takes[substr(word[i], 1, RLENGTH - 1)]
		else if (i == words && word[i] ~ /^-/)
			print "OPTION"
		else if (runs)
			print "COMMAND", i
		else if (name == "pmc")
			print "SUBCOMMAND"
		else if (name == "pmc list-events")
			print "TEXT"
		else if (name !~ /^(pmccontrol|pmc doctor)$/)
			print "FILE"
	}' "$@"
}

_hwpmc_events() {
	case $1 in
	*pmc) "$1" list-events ;;
	*) "${1%pmc*}pmcstat" -L ;;
	esac 2>/dev/null | tr -d '\t'
}

# _hwpmc_choices KIND WORD TOOL...: prints the completions, one on each line.
_hwpmc_choices() {
	local kind=$1 word=$2

	shift 2
	case $kind:$word in
	OPTION:*) _hwpmc_options "$@" | cut -d ' ' -f 1 ;;
	SUBCOMMAND:*) "$1" --help | sed -n '/^Examples/q; s/^  \([a-z-]*\) .*/\1/p' ;;
	EVENT:*,* | EVENTS:*,*)
		printf '%s\n' usr os precise irqoff edge inv cmask= umask=
		[[ $kind == EVENT ]] || _hwpmc_events "$1"
		;;
	EVENT:* | EVENTS:* | TEXT:*) _hwpmc_events "$1" ;;
	FORMAT:*) printf '%s\n' linux freebsd ;;
	PID*:* | TID:*) (cd /proc && printf '%s\n' [0-9]*) ;;
	esac
}

# _hwpmc_parse WORD...: takes the words up to the cursor, and sets the variables
# tool, kind and command_at.
_hwpmc_parse() {
	tool=("${1/#\~\//$HOME/}")
	shift
	if [[ ${tool[*]##*/} == pmc && $# -gt 1 ]]; then
		tool+=("$1")
		shift
	fi
	read -r kind command_at <<<"$(_hwpmc_expected "${tool[@]}" -- "$@")"
	command_at=$((command_at + ${#tool[@]} - 1))
}

_hwpmc_bash() {
	# shellcheck disable=SC2034 # _init_completion sets them all
	local cur prev words cword tool kind command_at start='' choice

	_init_completion -n =: || return
	_hwpmc_parse "${words[@]:0:cword}" "$cur"
	# Readline starts a new word after these, but not after a comma.
	[[ $kind == COMMAND ]] || cur=${cur##*[=:]}
	case $kind in
	COMMAND)
		for ((start = command_at; start < COMP_CWORD; start++)); do
			[[ ${COMP_WORDS[start]} != "${words[command_at]}" ]] || break
		done
		_command_offset "$start"
		;;
	FILE | LOG) _filedir ;;
	DIR | PATH) _filedir -d ;;
	*)
		[[ $cur != *,* ]] || start=${cur%,*},
		while read -r choice; do
			[[ ${start,,}${choice,,} != "${cur,,}"* ]] ||
				[[ $kind == OPTION && $choice != "$cur"* ]] ||
				COMPREPLY+=("$start$choice")
		done < <(_hwpmc_choices "$kind" "${words[cword]}" "${tool[@]}")
		[[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
		;;
	esac
}

_hwpmc_zsh() {
	local tool kind command_at choice
	local -a choices open blind

	_hwpmc_parse "${words[@]:0:$((CURRENT - 1))}" "$PREFIX"
	[[ $kind == COMMAND ]] || compset -P 1 '--[^=]#='
	case $kind in
	COMMAND)
		compset -n $((command_at + 1))
		_normal
		;;
	FILE | LOG) _files ;;
	DIR | PATH) _files -/ ;;
	*)
		while read -r choice; do
			case $choice in
			*=) open+=("$choice") ;;
			*) choices+=("$choice") ;;
			esac
		done < <(_hwpmc_choices "$kind" "$PREFIX" "${tool[@]}")
		compset -P '*,'
		[[ $kind == OPTION ]] || blind=(-M 'm:{a-zA-Z}={A-Za-z}')
		compadd -S '' -- "${open[@]}"
		compadd "${blind[@]}" -- "${choices[@]}"
		((compstate[nmatches]))
		;;
	esac
}

if [[ ${ZSH_VERSION-} ]]; then
	compdef _hwpmc_zsh pmc pmcannotate pmccontrol pmcstat
	_hwpmc_zsh
else
	complete -F _hwpmc_bash pmc pmcannotate pmccontrol pmcstat
fi
