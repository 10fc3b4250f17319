/* SPDX-License-Identifier: BSD-2-Clause */
/* What the arm64 CFI translator shares with the reader of code without CFI. */
#ifndef STAT_ARM64_H
#define STAT_ARM64_H

#include "machine.h"

/*
 * A stack frame, in bytes. A *_at member says how far below the CFA a register
 * is saved, and is 0 if it is not saved.
 */
struct stat_arm64_frame {
	uint64_t base; /* The CFA is the register base, plus offset. */
	uint64_t offset;
	uint64_t return_at;
	/* the register with the return address, if not saved */
	uint64_t return_in;
	uint64_t fp_at;
	bool is_fp_lost;
};

/* Returns the rule for a frame, or HWPMC_RULE_UNKNOWN if none can express it. */
uint32_t stat_arm64_rule(const struct stat_arm64_frame *frame);

#endif /* STAT_ARM64_H */
