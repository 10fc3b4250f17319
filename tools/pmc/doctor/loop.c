// SPDX-License-Identifier: BSD-2-Clause
/* A loop with a known number of instructions for each architecture. */
#include <stdlib.h>

#include "loop.h"

/* Each turn takes two instructions, and counts operand 0 down to zero. */
#if defined(__x86_64__) || defined(__i386__)
#define LOOP "1: dec %0\n jnz 1b"
#elif defined(__aarch64__) || defined(__arm__)
#define LOOP "1: subs %0, %0, #1\n bne 1b"
#elif defined(__powerpc__)
#define LOOP	      "1: addic. %0, %0, -1\n bne 1b"
#define LOOP_CLOBBERS "cr0", "xer"
#elif defined(__riscv)
#define LOOP "1: addi %0, %0, -1\n bnez %0, 1b"
#endif

#ifndef LOOP_CLOBBERS
#define LOOP_CLOBBERS "cc"
#endif

#ifdef LOOP
const bool loop_is_known = true;
#else
const bool loop_is_known;
#endif

/* The linker marks the ends of a section that is named like an identifier. */
extern const char loop_start[] __asm__("__start_known_loop");
extern const char loop_end[] __asm__("__stop_known_loop");

__attribute__((noinline, section("known_loop"))) void
loop_run(unsigned long instructions)
{
	unsigned long turns = instructions / LOOP_STEP;

#ifdef LOOP
	__asm__ volatile(LOOP : "+r"(turns) : : LOOP_CLOBBERS);
#else
	while (turns--)
		__asm__ volatile("");
#endif
}

bool loop_contains(uint64_t address)
{
	return address >= (uintptr_t)loop_start &&
	       address < (uintptr_t)loop_end;
}

static int count_once(pmc_id_t id, void (*work)(unsigned long),
		      unsigned long length, int64_t *count)
{
	pmc_value_t before, after;

	if (pmc_read(id, &before))
		return -1;
	work(length);
	if (pmc_read(id, &after))
		return -1;
	*count = (int64_t)(after - before);
	return 0;
}

int loop_count(pmc_id_t id, void (*work)(unsigned long), unsigned long length,
	       int64_t *count)
{
	int64_t overhead;

	if (pmc_start(id))
		return -1;
	/*
	 * Measure the overhead three times and keep the last, because the C
	 * library does extra work when a resource is first used and first
	 * reused.
	 */
	for (int round = 0; round < 3; round++)
		if (count_once(id, work, LOOP_STEP, &overhead))
			return -1;
	if (count_once(id, work, length, count) || pmc_stop(id))
		return -1;
	if (*count)
		*count += LOOP_STEP - overhead;
	return 0;
}

bool loop_is_exact(int64_t count, int64_t expected)
{
	return llabs(count - expected) <= expected / 10000;
}
