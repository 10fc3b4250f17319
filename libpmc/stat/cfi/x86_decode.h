/* SPDX-License-Identifier: BSD-2-Clause */
/* Decodes the few x86-64 instructions that code without CFI is usually made of. */
#ifndef STAT_X86_DECODE_H
#define STAT_X86_DECODE_H

#include <stddef.h>
#include <stdint.h>

enum stat_x86_effect {
	STAT_X86_UNKNOWN,
	STAT_X86_PLAIN, /* leaves rsp alone, and goes on to the next */
	STAT_X86_NOP,
	STAT_X86_SET_EAX, /* sets eax to value */
	STAT_X86_SYSCALL,
	STAT_X86_PUSH, /* value is the register as encoded, or -1 */
	STAT_X86_PUSH_MEMORY,
	STAT_X86_POP,
	STAT_X86_GROW, /* grows the stack by value bytes */
	STAT_X86_SET_RSP, /* changes rsp in any other way */
	/*
	 * For a direct call, a branch or a jump, value is the distance from the
	 * instruction's end to its target.
	 */
	STAT_X86_CALL,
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
