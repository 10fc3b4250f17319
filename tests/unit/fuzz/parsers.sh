#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Each parser's fuzzer gets through a short run with a fixed seed.

exec "$HWPMC_TOP/tests/fuzz/parsers/run" -runs=1000
