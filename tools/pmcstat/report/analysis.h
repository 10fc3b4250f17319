/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An analysis reads a log into a profile, and writes the reports that the
 * options ask for.
 */
#ifndef PMCSTAT_ANALYSIS_H
#define PMCSTAT_ANALYSIS_H

#include "common/profile.h"
#include "pmcstat/files.h"

struct analysis {
	const struct options *options;
	FILE *text;
	struct pmcstat_profile *profile;
	struct output *reports;
	/* The outputs of -m and -a. They are NULL until the first record. */
	FILE *leaves, *frames;
	struct top *top; /* NULL without -T */
};

void analysis_open(struct analysis *analysis, const struct options *options,
		   struct files *files);
void analysis_read(struct analysis *analysis, struct logfile *log);
/* Writes the reports and closes the log. Returns the exit status. */
int analysis_finish(struct analysis *analysis, struct logfile *log);

#endif /* PMCSTAT_ANALYSIS_H */
