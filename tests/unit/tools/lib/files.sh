# shellcheck shell=sh
# Assertions on files, for the tools' tests on the host and in guests.

unset SUDO_UID SUDO_GID
umask 022

# Prints what the folder "here" holds: names, inodes, modes, owners and contents.
snapshot() {
	find here -mindepth 1 -printf '%p %i %m %U %l\n' | sort
	find here -type f -exec cksum {} + | sort
}

# expect_untouched STATUS REGEX COMMAND: runs a shell command in "here", which must
# fail as for expect_error and leave the folder as it was.
expect_untouched() {
	snapshot >before
	expect_error "$1" "$2" sh -c "cd here && $3"
	snapshot | diff before - >&2 || fail "$3: files have changed"
}

# expect_access 'MODE [UID GID]' FILE...
expect_access() {
	access=$1 format=%a
	shift
	[ "${access% *}" = "$access" ] || format='%a %u %g'
	for file; do
		expect_equal "$file" "$(stat -c "$format" "$file")" "$access"
	done
}
