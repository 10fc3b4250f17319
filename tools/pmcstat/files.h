/* SPDX-License-Identifier: BSD-2-Clause */
/* The outputs of one run of pmcstat. */
#ifndef PMCSTAT_FILES_H
#define PMCSTAT_FILES_H

#include "common/output.h"
#include "options.h"

/* It must last until the exit. An output that is not asked for has no path. */
struct files {
	/* Where counts and other text go, buffered even if that is standard error. */
	FILE *text;
	struct output text_output, log, reports[NR_REPORTS];
};

/* Gives standard output one name in the options, which is "-". */
void files_name_plainly(struct options *options);
/* Refuses outputs that are each other, or anything else that must stay. */
void files_check(const struct options *options);

/*
 * Dies unless every output can be written, and creates the text and the log. It
 * changes no file. program is where the command was found, or NULL.
 */
void files_open(struct files *files, const struct options *options,
		const char *program);
/* The run has started: the text and the log take their names. */
void files_commit(struct files *files);
/* Closes the text. Returns status, or that of a failure to write. */
int files_close(struct files *files, int status);

#endif /* PMCSTAT_FILES_H */
