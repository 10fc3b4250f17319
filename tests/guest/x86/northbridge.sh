#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# The K8's northbridge events are counted once for the node, not for each core.
# lab: k8
# shellcheck source=tests/guest/lib/module.sh
. "$HWPMC_TOP/tests/guest/lib/module.sh"

pmcstat -o counts -s event=0xe0,umask=7 -s instructions true
expect_match counts '^# +s/00/event=0xe0 +s/00/instructions +s/01/instructions $'
