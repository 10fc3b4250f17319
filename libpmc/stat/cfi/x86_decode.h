/* SPDX-License-Identifier: BSD-2-Clause */
/* The few x86-64 instructions that linkers' and C libraries' stubs are made of. */
#ifndef STAT_X86_DECODE_H
#define STAT_X86_DECODE_H

#include <stddef.h>
#include <stdint.h>

enum stat_x86_effect {
	STAT_X86_UNKNOWN,
	STAT_X86_PLAIN, /* it leaves rsp alone, and goes on to the next */
	STAT_X86_NOP,
	STAT_X86_SET_EAX, /* to value */
	STAT_X86_SYSCALL,
	STAT_X86_PUSH, /* value: the register, as encoded; else -1 */
	STAT_X86_PUSH_MEMORY,
	STAT_X86_POP,
	STAT_X86_GROW, /* the stack, by value bytes */
	STAT_X86_SET_RSP, /* in any other way */
	STAT_X86_CALL, /* value, here and below: the distance from its end */
	STAT_X86_BRANCH,
	STAT_X86_JUMP,
	STAT_X86_LEAVE, /* a return, or a jump through a pointer */
	STAT_X86_TRAP,
};

struct stat_x86_instruction {
	enum stat_x86_effect effect;
	size_t bytes;
	int64_t value;
};

struct stat_x86_instruction stat_x86_decode(const uint8_t *code, size_t bytes);

#endif /* STAT_X86_DECODE_H */
