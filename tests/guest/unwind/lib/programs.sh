# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=sh
# Helpers that run real programs for the unwinder, and count their whole stacks.

# shellcheck source=tests/lib.sh
. "$HWPMC_TOP/tests/lib.sh"

fixtures=$HWPMC_BUILD/tests/unwind

# with_program NAME COMMAND...: runs COMMAND, followed by the program's words.
with_program() {
	program=$1
	shift
	case $program in
	python3)
		"$@" /usr/bin/python3 -S -c 'import decimal, json, re, zlib
for i in range(300):
    text = json.dumps({str(n): [n, n / 7] for n in range(20)})
    sorted(json.loads(text), key=lambda k: decimal.Decimal(k).sqrt())
    zlib.compress(re.sub(r"\d+", lambda m: m[0][::-1], text).encode())'
		;;
	xz)
		head -c 400000 /usr/bin/python3 >input
		"$@" xz -T2 -2 --block-size=100000 -kf input
		;;
	sqlite3)
		"$@" sqlite3 :memory: 'create table t as with recursive
			n(i) as (select 1 union all select i + 1 from n limit 15000)
			select i, hex(i * 7919 % 10007) as k from n;
			create index tk on t(k);
			select count(*) from t a join t b using (k) where a.i < b.i'
		;;
	c++)
		"$@" "$fixtures/words" 8000
		;;
	make)
		rm -f ./*.o
		for i in 1 2 3 4 5 6 7 8; do
			echo "int f$i(int n) { int s = 0; while (n--) s += n * $i; return s; }" >"f$i.c"
		done
		echo all: f?.c | sed 's/\.c/.o/g' >Makefile
		"$@" make -s -j2 CC=gcc CFLAGS=-O2
		;;
	esac
}

# count_whole FOLDED: prints how many samples there are, and how many of them
# start at an entry point or a thread's start. A stripped program's _start has no
# name, so it is known by its callee.
count_whole() {
	awk -F';' '{ samples = $NF; sub(/.* /, "", samples); sub(/ [0-9]+$/, "") }
		{ all += samples }
		$2 ~ /^(_start|_dl_start_user|_*(GI___)?clone3?)$/ ||
		$3 ~ /^(__libc_start_main|_dl_start$|_dl_init$)/ { whole += samples }
		END { print all + 0, whole + 0 }' "$1"
}

# percent PART WHOLE: rounded down.
percent() {
	awk -v part="$1" -v all="$2" \
		'BEGIN { printf "%.2f\n", all ? int(10000 * part / all) / 100 : 0 }'
}
