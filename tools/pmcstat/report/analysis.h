/* SPDX-License-Identifier: BSD-2-Clause */
/* From a log to the reports that the options ask for. */
#ifndef PMCSTAT_ANALYSIS_H
#define PMCSTAT_ANALYSIS_H

#include "common/profile.h"
#include "pmcstat/files.h"

struct analysis {
	const struct options *options;
	FILE *text;
	struct pmcstat_profile *profile;
	struct output *reports;
	FILE *leaves,
		*frames; /* -m and -a, from the first record on; or NULL */
	struct top *top; /* or NULL */
	struct pmclog_writer *copy; /* gets each record too; or NULL */
	int copy_error;
};

void analysis_open(struct analysis *analysis, const struct options *options,
		   struct files *files);
void analysis_read(struct analysis *analysis, struct logfile *log);
/* Writes the reports and closes the log. Returns the exit status. */
int analysis_finish(struct analysis *analysis, struct logfile *log);

#endif /* PMCSTAT_ANALYSIS_H */
