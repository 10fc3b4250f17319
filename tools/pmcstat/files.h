/* SPDX-License-Identifier: BSD-2-Clause */
/* The outputs of one run of pmcstat. */
#ifndef PMCSTAT_FILES_H
#define PMCSTAT_FILES_H

#include "common/output.h"
#include "options.h"

/* This must last until the exit. An output that is not asked for has no path. */
struct files {
	/*
	 * Counts and other text go here. It is buffered even for standard
	 * error.
	 */
	FILE *text;
	struct output text_output, log, reports[NR_REPORTS];
};

/* Replaces every name of standard output in the options with "-". */
void files_normalize_stdout(struct options *options);
/* Refuses outputs that would overwrite each other, the input or a program. */
void files_check(const struct options *options);

/*
 * Ends the tool unless every output can be written, and creates the text output
 * and the log. No existing file changes yet. program is where the command was
 * found, or NULL.
 */
void files_open(struct files *files, const struct options *options,
		const char *program);
/* Commits the text output and the log, once the run has started. */
void files_commit(struct files *files);
/* Closes the text output. Returns status, or that of a failure to write. */
int files_close(struct files *files, int status);

#endif /* PMCSTAT_FILES_H */
