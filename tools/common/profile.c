// SPDX-License-Identifier: BSD-2-Clause
/* Loads a log into a libpmcstat profile, and prints the profile's warnings. */
#include <errno.h>
#include <string.h>

#include "profile.h"
#include "progress.h"

static void show_image(void *context, const char *path)
{
	(void)context;
	progress_show("reading the symbols of %s", basename(path));
}

struct pmcstat_profile *profile_open(struct pmcstat_options *options)
{
	struct pmcstat_profile *profile;

	pmcstat_debuginfod_init();
	options->size = sizeof(*options);
	options->progress = show_image;
	profile = pmcstat_profile_open(options);
	if (!profile)
		die(EX_OSERR, "cannot start the analysis: %m");
	return profile;
}

void profile_check(const struct pmcstat_profile *profile, int result)
{
	int status = errno == ENOMEM ? EX_OSERR : EX_DATAERR;

	if (!result)
		return;
	progress_clear();
	die(status, "%s", pmcstat_profile_error(profile));
}

int profile_load(struct pmcstat_profile *profile, const char *path)
{
	struct logfile log;

	logfile_open(&log, path);
	progress_enable();
	for_each_record(record, &log)
		profile_check(profile, pmcstat_profile_add(profile, record));
	logfile_require_log(&log);
	profile_check(profile, pmcstat_profile_flush(profile));
	return logfile_close(&log);
}

void profile_print_warning(void *context, const struct pmcstat_limit *limit)
{
	const char *name = context;

	progress_clear();
	warning("%s%s%s%s%s", name ?: "", name ? ": " : "", limit->problem,
		*limit->remedy ? "; " : "", limit->remedy);
}

void profile_print_warnings(struct pmcstat_profile *profile, const char *name)
{
	profile_check(profile,
		      pmcstat_profile_limits(profile, profile_print_warning,
					     (void *)name));
	progress_clear();
}
