/* SPDX-License-Identifier: BSD-2-Clause */
/* A libpmcstat profile, for tools that give up when it fails. */
#ifndef TOOL_PROFILE_H
#define TOOL_PROFILE_H

#include <libpmcstat.h>

#include "logfile.h"

/* Opens a profile, after filling in the options' size and progress callback. */
struct pmcstat_profile *profile_open(struct pmcstat_options *options);
/* Ends the tool with the profile's error message, unless result is 0. */
void profile_check(const struct pmcstat_profile *profile, int result);
/* Reads and flushes a whole log. Returns the exit status. */
int profile_load(struct pmcstat_profile *profile, const char *path);

/* A pmcstat_limit_fn that warns. The context is the log's name, or NULL. */
void profile_print_warning(void *context, const struct pmcstat_limit *limit);
void profile_print_warnings(struct pmcstat_profile *profile, const char *name);

#endif /* TOOL_PROFILE_H */
