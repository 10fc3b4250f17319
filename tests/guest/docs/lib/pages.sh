# shellcheck shell=sh
# For tests that run the examples of the documentation.

# commands_of PAGE: one a line. Building and installing have their own tests,
# and all of /usr would take minutes.
commands_of() {
	awk -f "$HWPMC_TOP/tests/guest/docs/data/commands.awk" "$1" |
		grep -Ev '^(sudo )?(apt|apt-get|cd|dkms|git|make)( |$)' |
		sed 's|ls -R /usr[^ ;]*|ls -R /usr/include/linux|'
}
