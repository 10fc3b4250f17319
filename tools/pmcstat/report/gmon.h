/* SPDX-License-Identifier: BSD-2-Clause */
/* Creates the files of pmcstat -g. */
#ifndef PMCSTAT_GMON_H
#define PMCSTAT_GMON_H

#include "common/profile.h"
#include "pmcstat/options.h"

/* Returns the exit status. */
int gmon_write(const struct options *options, struct pmcstat_profile *profile,
	       bool is_private);

#endif /* PMCSTAT_GMON_H */
