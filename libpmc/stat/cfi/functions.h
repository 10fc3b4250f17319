/* SPDX-License-Identifier: BSD-2-Clause */
/* The functions that one section of CFI describes, by address. */
#ifndef STAT_FUNCTIONS_H
#define STAT_FUNCTIONS_H

#include "../base/vector.h"
#include "cfi.h"

/* Set section, leave the rest zero, and call stat_functions_index(). */
struct stat_functions {
	struct stat_cfi_section section;
	struct stat_vector list; /* disjoint, and sorted by address */
	/* the function that program is running */
	const struct stat_cfi_function *running;
	struct stat_cfi_program program;
};

int stat_functions_index(struct stat_functions *functions);
void stat_functions_free(struct stat_functions *functions);

/*
 * Returns the function that holds an address, or NULL. Either way, *start and
 * *end are narrowed: to that function, or to the gap between its neighbours.
 */
const struct stat_cfi_function *
stat_functions_find(const struct stat_functions *functions, uint64_t address,
		    uint64_t *start, uint64_t *end);

/*
 * Returns the row at an address in a function, or NULL if the CFI is not
 * understood. *end is lowered to where the row ends.
 */
const struct stat_cfi_row *
stat_functions_row(struct stat_functions *functions,
		   const struct stat_cfi_function *function, uint64_t address,
		   unsigned int stack_pointer, uint64_t *end);

#endif /* STAT_FUNCTIONS_H */
