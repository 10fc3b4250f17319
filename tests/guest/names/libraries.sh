#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Samples get the right names in a library from dlopen, in another that takes its
# address after dlclose, and in the vDSO.
# lab-ci: amd-6.12-direct
# lab-full: intel-6.1-shared

# shellcheck source=tests/guest/names/lib/names.sh
. "$HWPMC_TOP/tests/guest/names/lib/names.sh"

record "$fixtures/elsewhere" dlopen "$fixtures/first.so" "$fixtures/other.so"
expect_equal 'addresses that the two libraries had' "$(sort -u out | wc -l)" 1
read_hot 'the first library' 'run;first_plugin' 45
expect_hot 'the library in its place' 'run;other_plugin' 45

record "$fixtures/elsewhere" vdso
analyse -G graph
expect_match graph '^[0-9.]+% .* (__vdso_)?clock_gettime @ \[vdso\]$'
# Another kernel has another vDSO, so this one must have been kept.
expect_equal 'saved images' "$(find cache/hwpmc/images -type f | wc -l)" 1
