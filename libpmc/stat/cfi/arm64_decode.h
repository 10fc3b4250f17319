/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What an A64 instruction does to the flow of control, to sp and to the other
 * registers.
 */
#ifndef STAT_ARM64_DECODE_H
#define STAT_ARM64_DECODE_H

#include <stdbool.h>
#include <stdint.h>

#define STAT_A64_BYTES	     4
#define STAT_A64_NOP	     0xd503201fU
#define STAT_A64_SVC	     0xd4000001U
#define STAT_A64_SET_X8(n)   (0xd2800008U | (n) << 5)
#define STAT_A64_SET_FP	     0x910003fdU /* mov x29, sp */
#define STAT_A64_NO_REGISTER 32

enum stat_a64_flow {
	STAT_A64_UNKNOWN, /* or it sets sp to anything but sp plus a constant */
	STAT_A64_PLAIN,
	STAT_A64_CALL,
	STAT_A64_BRANCH,
	STAT_A64_JUMP,
	STAT_A64_LEAVE, /* a return, or a tail call through x16 or x17 */
	STAT_A64_TRAP,
};

struct stat_a64_instruction {
	enum stat_a64_flow flow;
	/*
	 * For a direct call, branch or jump: the bytes from its start to the
	 * target.
	 */
	int64_t distance;
	int64_t sp_change;
	uint32_t writes; /* a bit for each register that it may change */
	/*
	 * moved[] has the 64-bit registers that are stored to the stack, or
	 * with loads set are loaded from it. at is the first one's offset from
	 * the old sp.
	 */
	bool loads;
	int64_t at;
	uint32_t moved[2];
};

struct stat_a64_instruction stat_a64_decode(uint32_t word);

#endif /* STAT_ARM64_DECODE_H */
