/* SPDX-License-Identifier: BSD-2-Clause */
/* One function, as objdump lists it, with the samples beside its lines. */
#ifndef PMCANNOTATE_LISTING_H
#define PMCANNOTATE_LISTING_H

#include <sys/stat.h>

#include "common/profile.h"

struct hit {
	const struct pmcstat_function *function;
	uint64_t offset; /* from the function's start */
	uint64_t cost;
};

struct hot_function {
	const struct hit *hits; /* by offset */
	size_t nr_hits;
	uint64_t cost;
	char *file; /* that holds its code */
	struct stat file_status; /* when the function was chosen */
};

/*
 * Returns the cost that fell on no instruction. Lists nothing, with a warning, if
 * the file has changed. Dies if objdump fails.
 */
uint64_t listing_print(const struct hot_function *hot, bool assembly);

#endif /* PMCANNOTATE_LISTING_H */
