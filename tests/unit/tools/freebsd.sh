#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Logs that FreeBSD wrote give their known totals in every tool.

# shellcheck source=tests/unit/tools/lib/tools.sh
. "$HWPMC_TOP/tests/unit/tools/lib/tools.sh"

[ "${HWPMC_RECORDINGS-}" ] || skip 'HWPMC_RECORDINGS names no folder of recordings'
logs=$HWPMC_RECORDINGS/freebsd-logs
[ -d "$logs" ] || fail "there is no $logs"
v10=$logs/v10-forwarding.pmclog v3=$logs/v3-forwarding.pmclog

tags() {
	pmcstat -R "$1" 2>/dev/null | cut -d' ' -f1 | grep -v '^\.' |
		LC_ALL=C sort | uniq -c | xargs
}
sections() {
	pmcstat -R "$1" -G - 2>/dev/null | sed -n 's/^@ .*\[\([0-9]*\) .*/\1/p' | xargs
}
expect_equal "version 10" "$(tags "$v10")" \
	'8 allocate 5118 callchain 39 create 1 initlog 189 map-in 157 thr-create'
expect_equal "version 3" "$(tags "$v3")" \
	'4 allocate 17362 callchain 1 initlog 81 map-in'
expect_equal "its sections" "$(sections "$v10")" '2550 2568'
expect_equal "its sections" "$(sections "$v3")" '4338 4343 4314 4367'

expect_status 0 pmcstat -R "$v10" -T
expect_match out '^PMC: \[IAP#106\] Samples: 5118 '
expect_status 0 pmc summary -f "$v3"
expect_equal "the summary" "$(awk 'NR > 1 { n += $NF } END { print n }' out)" 17362

pmc filter --format freebsd "$v10" copy 2>/dev/null
pmcstat -R "$v10" >dump 2>/dev/null
pmcstat -R copy 2>/dev/null | cmp - dump
for format in linux freebsd; do
	pmc filter --format $format "$v3" copy 2>/dev/null
	expect_equal "version 3 as $format" "$(sections copy)" '4338 4343 4314 4367'
done
pmc filter -j "$v10" lines 2>/dev/null
expect_equal "JSON" "$(json lines 'len(rows)')" 5512
