// SPDX-License-Identifier: BSD-2-Clause
#include "troubles.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void stat_troubles_add(struct stat_troubles *troubles, const char *path,
		       int error, bool is_refusal)
{
	char *copy = NULL;

	for (size_t i = 0; i < troubles->count; i++)
		if (troubles->first[i].is_refusal == is_refusal &&
		    !strcmp(troubles->first[i].path, path))
			return;
	if (troubles->count < STAT_TROUBLES_MAX)
		copy = strdup(path);
	if (copy)
		troubles->first[troubles->count++] =
			(struct stat_trouble){ copy, error, is_refusal };
	else
		troubles->has_more = true;
}

static const char *remedy_for(const struct stat_trouble *trouble)
{
	switch (trouble->error) {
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

static void tell(const struct stat_trouble *trouble,
		 const struct stat_teller *teller)
{
	if (trouble->is_refusal)
		stat_tell(
			teller, PMCSTAT_LIMIT_STACK_BROKEN, 0,
			remedy_for(trouble),
			"the module had no room for the unwind table of %s, so its stacks were copied, which costs more",
			trouble->path);
	else
		stat_tell(
			teller, PMCSTAT_LIMIT_STACK_BROKEN, 0,
			remedy_for(trouble),
			"stacks end in %s, whose unwind table cannot be made: %s",
			trouble->path,
			trouble->error == ESTALE ? "it was replaced" :
						   strerror(trouble->error));
}

void stat_troubles_tell(const struct stat_troubles *troubles,
			const struct stat_teller *teller)
{
	for (size_t i = 0; i < troubles->count; i++)
		tell(&troubles->first[i], teller);
	if (troubles->has_more)
		stat_tell(teller, PMCSTAT_LIMIT_STACK_BROKEN, 0,
			  "mend those above, and record again",
			  "more images have trouble with their unwind tables");
}

void stat_troubles_free(struct stat_troubles *troubles)
{
	for (size_t i = 0; i < troubles->count; i++)
		free(troubles->first[i].path);
}
