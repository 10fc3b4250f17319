/* SPDX-License-Identifier: BSD-2-Clause */
/* What unwinding needs to know of a machine. x86_*.c and arm64_*.c supply it. */
#ifndef STAT_MACHINE_H
#define STAT_MACHINE_H

#include <hwpmc/walker_arm64.h>
#include <hwpmc/walker_x86_64.h>

#include "cfi.h"
#include "rules.h"

/* Any machine's rules can be compiled, but only this one's stacks are walked. */
#if defined(__aarch64__) || defined(__arm__)
#define STAT_MACHINE	   EM_AARCH64
#define stat_machine_step  hwpmc_arm64_step
#define stat_machine_valid hwpmc_arm64_rule_valid
#define STAT_RULE_CALLED   HWPMC_ARM64_RULE_CALLED
#else
#define STAT_MACHINE	   EM_X86_64
#define stat_machine_step  hwpmc_x86_step
#define stat_machine_valid hwpmc_x86_rule_valid
#define STAT_RULE_CALLED   STAT_X86_RULE_CALLED
#endif

#define STAT_X86_RULE_CALLED \
	HWPMC_X86_RULE(HWPMC_X86_RULE_CFA, HWPMC_X86_RSP, 1, 0, 0)

#define STAT_LAG_BYTES	   4
#define STAT_GAP_BYTES_MAX 8192

/* The first bytes of a gap, which is code that has no CFI. */
struct stat_gap_code {
	const uint8_t *code;
	size_t bytes; /* at most the reader's max_bytes */
	uint32_t *rules; /* filled in by the reader, one for each byte */
};

struct stat_gap_reader {
	size_t max_bytes;
	/*
	 * Each read_*() function fills in the rules of as many leading bytes as
	 * it is certain of, and returns that number.
	 */
	size_t (*read_plt)(const struct stat_gap_code *gap);
	size_t (*read_entry)(const struct stat_gap_code *gap);
	size_t (*read_functions)(const struct stat_gap_code *gap);
	bool (*keeps_frame_pointers)(const uint8_t *code, size_t bytes);
};

struct stat_machine {
	uint32_t id; /* e_machine */
	unsigned int stack_pointer; /* DWARF's number for it */
	uint32_t called; /* the rule at the first instruction of a function */
	const struct stat_gap_reader *gap_reader;
	/* Returns the rule that equals a row of CFI, or HWPMC_RULE_UNKNOWN. */
	uint32_t (*translate)(const struct stat_cfi_row *row);
	/*
	 * Optional. Compilers leave some rows in force for one instruction too
	 * long. If may_lag() is true of a rule, catch_up() gets the last bytes
	 * of code that its row covers, and returns the right rule for those
	 * bytes.
	 */
	bool (*may_lag)(uint32_t rule);
	uint32_t (*catch_up)(uint32_t rule, const uint8_t last[STAT_LAG_BYTES]);
};

extern const struct stat_machine stat_x86_machine, stat_arm64_machine;
extern const struct stat_gap_reader stat_x86_gap_reader, stat_arm64_gap_reader;

#endif /* STAT_MACHINE_H */
