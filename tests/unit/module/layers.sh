#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# tests/layers accepts the module, and refuses each kind of fault that is planted in it.

# shellcheck source=tests/lib.sh
. "$HWPMC_TOP/tests/lib.sh"

expect_status 0 "$HWPMC_TOP/tests/layers"

# plant FILE LINE COMPLAINT: adds the line to that file, in a fresh copy of the module.
plant() {
	rm -rf kmod
	cp -r "$HWPMC_TOP/kmod" .
	mkdir -p "kmod/$(dirname "$1")"
	printf '%s\n' "$2" >>"kmod/$1"
	expect_status 1 "$HWPMC_TOP/tests/layers" kmod
	expect_match out "^$1:[0-9]+: .*$3"
}

plant ring/ring.c '	pmc_stop(pmc);' 'uses pmc_stop of control'
plant base/owner.c '	pmc_owner_rings(owner);' 'uses pmc_owner_rings of ring'
plant count/cpu.c '#include "sample/sideband.h"' 'uses sample/sideband.h of sample'
plant ring/ring.c '	pmc_rates_reset(pmc);' 'uses pmc_rates_reset of period'
plant ioctl/info.c '	pmc_backend_teardown(pmc);' 'only through its operations'
plant pmu/perf/cpu.c '	event->hw.sample_period = 1;' 'outside compat'
plant count/cpu.c '	PMC_KPROBE("schedule", probe);' 'outside compat'
plant extra/file.c 'int pmc_extra;' 'in no layer'
plant extra.c 'int pmc_extra;' 'only main.c'
