/* SPDX-License-Identifier: BSD-2-Clause */
/* What pmcstat says about the PMCs of a live run, on standard error. */
#ifndef PMCSTAT_WARNINGS_H
#define PMCSTAT_WARNINGS_H

#include "options.h"

/* Says whether the module is in direct or shared mode, and why. */
void note_backend(const struct counter_set *counters);

/*
 * Warns of PMCs that measure less than was asked for. It may be called during
 * the run, and repeats nothing.
 */
void warn_of_status(struct counter_set *counters,
		    const struct options *options);

/* Warns of sampling periods that the module has changed. */
void warn_of_periods(const struct counter_set *counters);

/* Warns of samples that were lost to a full ring, or skipped by throttling. */
void warn_of_losses(const struct counter_set *counters);

#endif /* PMCSTAT_WARNINGS_H */
