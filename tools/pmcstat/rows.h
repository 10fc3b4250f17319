/* SPDX-License-Identifier: BSD-2-Clause */
/* Prints the counting PMCs: FreeBSD's columns, JSON or CSV. */
#ifndef PMCSTAT_ROWS_H
#define PMCSTAT_ROWS_H

#include <stdio.h>

#include "options.h"

struct rows {
	const struct options *options;
	const struct counter_set *counters;
	FILE *out;
	uint64_t printed;
	unsigned int since_header;
};

/* Prints and flushes one row. Returns false if it could not be written. */
bool rows_print(struct rows *rows, uint64_t elapsed_ns, bool last);

#endif /* PMCSTAT_ROWS_H */
