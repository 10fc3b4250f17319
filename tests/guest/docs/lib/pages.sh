# shellcheck shell=sh
# Helpers for tests that run the examples of the documentation.

# commands_of PAGE: prints the page's commands, one a line. Building and
# installing are left out, since they have their own tests. A listing of /usr is
# cut down, since it would take minutes.
commands_of() {
	awk -f "$HWPMC_TOP/tests/guest/docs/data/commands.awk" "$1" |
		grep -Ev '^(sudo )?(apt|apt-get|cd|dkms|git|make)( |$)' |
		sed 's|ls -R /usr[^ ;]*|ls -R /usr/include/linux|'
}
