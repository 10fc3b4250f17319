/* SPDX-License-Identifier: BSD-2-Clause */
/* Prints a log as text, with a line for each record and for each frame. */
#ifndef PMCSTAT_DUMP_H
#define PMCSTAT_DUMP_H

#include <stdio.h>

#include "common/logfile.h"
#include "pmcstat/options.h"

/*
 * Stops early if out cannot be written. Returns how many samples and other
 * records the log reports as lost.
 */
struct pmclog_ev_dropnotify dump_log(const struct options *options,
				     struct logfile *log, FILE *out);

#endif /* PMCSTAT_DUMP_H */
