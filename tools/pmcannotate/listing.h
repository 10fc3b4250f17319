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
	const struct hit *hits; /* sorted by offset */
	size_t nr_hits;
	uint64_t cost;
	char *file; /* the file that holds its code */
	struct stat file_status; /* when the function was chosen */
};

/*
 * Prints the function, and returns the cost that fell on no instruction. If the
 * file has changed, it only warns. If objdump fails, it ends the tool.
 */
uint64_t listing_print(const struct hot_function *hot, bool assembly);

#endif /* PMCANNOTATE_LISTING_H */
