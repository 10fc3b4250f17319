// SPDX-License-Identifier: BSD-2-Clause
/* Lists the events that a writer shows, and reports its failure. */
#include "write.h"

#include <errno.h>
#include <stdlib.h>

int stat_groups_init(struct stat_groups *groups,
		     const struct pmcstat_profile *profile)
{
	const struct stat_vector *all = &profile->events.objects;
	const struct pmcstat_event *event;

	*groups = (struct stat_groups){
		.columns = calloc(all->count + 1, sizeof(*groups->columns))
	};
	if (!groups->columns)
		return -1;
	STAT_FOR_EACH_POINTER(event, all) {
		uint32_t *column = &groups->columns[event->group];
		const struct pmcstat_event *listed =
			stat_vector_pointer(&groups->events, *column);

		if (!event->samples ||
		    (listed && listed->group == event->group))
			continue;
		*column = groups->events.count;
		if (stat_vector_add_pointer(&groups->events, event))
			return -1;
	}
	return 0;
}

void stat_groups_free(struct stat_groups *groups)
{
	stat_vector_free(&groups->events);
	free(groups->columns);
}

int stat_write_finish(struct pmcstat_profile *profile, FILE *out, int result,
		      const char *what)
{
	if (!result && !fflush(out) && !ferror(out))
		return 0;
	if (!errno)
		errno = EIO;
	return stat_fail(profile, "cannot write the %s", what);
}
