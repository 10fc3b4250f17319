# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=sh
# Reads the counts out of reports, on the host and in guests.

# sum_of FOLDED REGEX: adds up the counts of the lines that match.
sum_of() {
	awk -v pattern="$2" '$0 ~ pattern { sum += $NF }
		END { printf "%.0f\n", sum }' "$1"
}

# collapse GRAPH: turns a -G report into folded stacks. As in FreeBSD's scripts,
# the counts come from the brackets, and all sections are added up. It fails if
# the callers of a function have more samples than the function itself.
collapse() {
	awk 'function leave(to,   i, names) {
			for (; open > to; open--) {
				names = name[open]
				for (i = open - 1; i; i--)
					names = names ";" name[i]
				if (own[open] < 0)
					bad = 1
				if (own[open])
					print names, own[open]
			}
		}
		/^ *[0-9.]+%  \[/ {
			leave(match($0, /[0-9]/) - 1)
			own[open++] -= substr($2, 2)
			own[open] = substr($2, 2) + 0
			name[open] = $3
		}
		END { leave(0); exit bad }' "$1"
}
