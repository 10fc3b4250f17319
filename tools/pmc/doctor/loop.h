/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs and counts work whose number of instructions is known. */
#ifndef PMC_DOCTOR_LOOP_H
#define PMC_DOCTOR_LOOP_H

#include "doctor.h"

#define LOOP_EVENT "instructions,usr"
/* The instructions in one turn of the loop. Each length is a multiple of it. */
#define LOOP_STEP 2

/*
 * This is false on an architecture with no loop in assembly, where loop_run()
 * only keeps the CPU busy.
 */
extern const bool loop_is_known;

void loop_run(unsigned long instructions);
bool loop_contains(uint64_t address);

/*
 * Sets *count to the count for work(length), less that for work(LOOP_STEP),
 * plus LOOP_STEP, so that the code around the loop cancels out. Returns 0, or
 * -1 with pmc_last_error() set.
 */
int loop_count(pmc_id_t id, void (*work)(unsigned long), unsigned long length,
	       int64_t *count);

/* Allows 0.01%, since most CPUs count an extra instruction for each interrupt. */
bool loop_is_exact(int64_t count, int64_t expected);

#endif /* PMC_DOCTOR_LOOP_H */
