/* SPDX-License-Identifier: BSD-2-Clause */
#ifndef STAT_ARM64_H
#define STAT_ARM64_H

#include "machine.h"

/* A frame, in bytes. Saved registers lie that far below the CFA; 0: not saved. */
struct stat_arm64_frame {
	uint64_t base; /* the CFA is this register */
	uint64_t offset; /* ... plus this */
	uint64_t return_at;
	uint64_t return_in; /* the register, if it is not saved */
	uint64_t fp_at;
	bool is_fp_lost;
};

/* HWPMC_RULE_UNKNOWN if no rule can say that. */
uint32_t stat_arm64_rule(const struct stat_arm64_frame *frame);

#endif /* STAT_ARM64_H */
