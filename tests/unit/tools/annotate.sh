#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# pmcannotate puts each share beside its source line or instruction.

# shellcheck source=tests/unit/tools/lib/tools.sh
. "$HWPMC_TOP/tests/unit/tools/lib/tools.sh"

tab=$(printf '\t')

# Prints the address of the first instruction of the source line with this text.
address_of() {
	line=$(grep -n "$1" "$HWPMC_TOP/tests/workloads/heavy_light.c")
	objdump --dwarf=decodedline "$demo" | awk -v line="${line%%:*}" \
		'$1 == "heavy_light.c" && $2 == line { print $3; exit }'
}
loop=$(address_of 'heavy_step = 0')
closed_log log <<END
$(start_of "$demo")
sample|60|$((loop + $(bias_of "$demo")))
sample|20|$heavy
sample|19|$light
symbol|0xffffffff81000000|0x20|light
sample|1|0xffffffff81000000
event|branches
sample|5|$(at "$demo" main)
END

expect_status 0 pmcannotate log "$demo"
grep '^Profile' out >titles
expect_file titles <<'END'
Profile trace for function: heavy() [80.00%]
Profile trace for function: light() [19.00%]
END
expect_match out "^75.00%$tab\| ${tab}for \(volatile long heavy_step"
expect_equal "lines with shares" "$(grep -Eo '^[0-9.]+%' out | xargs)" \
	'25.00% 75.00% 100.00%'
expect_no_match out "^[^P].*[0-9a-f]:$tab"
expect_match out "^25.00%$tab\| \{$"
expect_no_match out '#define'
expect_equal "a neighbour's lines" "$(sed '1,/light()/d' out | grep -c heavy)" 0
expect_match err 'several events; this is cycles'

expect_status 0 pmcannotate -a -l 20 -e cycles log "$demo"
expect_match out "^75.00%$tab\| +${loop#0x}:$tab"
expect_no_match out 'heavy_step|light\(\)'
expect_file err </dev/null
expect_status 0 pmcannotate -e branches log "$demo"
expect_match out '^Profile trace for function: main\(\) \[100.00%\]'

mkdir kernel
cp "$demo" kernel/vmlinux
expect_status 0 pmcannotate -a -k kernel log "$demo"
expect_match out 'light\(\) \[1.00%\]'
expect_status 0 pmcannotate -a log kernel/vmlinux
expect_equal "the kernel alone" "$(grep -c '^Profile\|^100.00%' out)" 2

expect_error 65 'no function of' pmcannotate -e cycles log /bin/sh
expect_error 65 'no samples of misses' pmcannotate -e misses log "$demo"
expect_status 69 env OBJDUMP=absent pmcannotate log "$demo"
expect_match err 'install binutils'

# Without debug information there are only instructions to show.
strip -g -o ./-bare "$demo"
objcopy -R .note.gnu.build-id ./-bare
closed_log log <<END
$(start_of "$PWD/-bare")
sample|3|$heavy
sample|1|$(($(printf %d "$heavy") + 2))
END
expect_status 0 pmcannotate -- log -bare
expect_match out "^75.00%$tab\| +[0-9a-f]+:$tab"
expect_match err '25.00% of the samples in heavy are at no instruction'

# The program is truncated after its symbols are read, and before it is listed.
printf '#!/bin/sh\ntruncate -s 1000 ./-bare\nexec objdump "$@"\n' >late-objdump
chmod +x late-objdump
expect_status 0 env OBJDUMP=./late-objdump pmcannotate -- log -bare
expect_no_match out '\|'
expect_match err 'bare has changed, so heavy is not listed'
