// SPDX-License-Identifier: BSD-2-Clause
/* Collects the errors of unwind tables, and words a warning for each. */
#include "table_errors.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void stat_table_errors_add(struct stat_table_errors *errors, const char *path,
			   int error, bool is_refusal)
{
	char *copy = NULL;

	for (size_t i = 0; i < errors->count; i++)
		if (errors->first[i].is_refusal == is_refusal &&
		    !strcmp(errors->first[i].path, path))
			return;
	if (errors->count < STAT_TABLE_ERRORS_MAX)
		copy = strdup(path);
	if (copy)
		errors->first[errors->count++] =
			(struct stat_table_error){ copy, error, is_refusal };
	else
		errors->has_more = true;
}

static const char *remedy_for(const struct stat_table_error *entry)
{
	switch (entry->error) {
	case EDQUOT:
		return "raise the module's user_memory_kb";
	case ENOMEM:
		return "free some memory and record again";
	case EMFILE:
		return "raise the limit on open files, with ulimit -n";
	default:
		return "keep the file readable and in its place while recording";
	}
}

static void warn_of(const struct stat_table_error *entry,
		    const struct stat_warning_sink *sink)
{
	if (entry->is_refusal)
		stat_warn(
			sink, PMCSTAT_LIMIT_STACK_BROKEN, 0, remedy_for(entry),
			"the module had no room for the unwind table of %s, so its stacks were copied, which costs more",
			entry->path);
	else
		stat_warn(
			sink, PMCSTAT_LIMIT_STACK_BROKEN, 0, remedy_for(entry),
			"stacks end in %s, whose unwind table cannot be made: %s",
			entry->path,
			entry->error == ESTALE ? "it was replaced" :
						 strerror(entry->error));
}

void stat_table_errors_warn(const struct stat_table_errors *errors,
			    const struct stat_warning_sink *sink)
{
	for (size_t i = 0; i < errors->count; i++)
		warn_of(&errors->first[i], sink);
	if (errors->has_more)
		stat_warn(sink, PMCSTAT_LIMIT_STACK_BROKEN, 0,
			  "mend those above, and record again",
			  "more images have trouble with their unwind tables");
}

void stat_table_errors_free(struct stat_table_errors *errors)
{
	for (size_t i = 0; i < errors->count; i++)
		free(errors->first[i].path);
}
