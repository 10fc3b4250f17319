/* SPDX-License-Identifier: BSD-2-Clause */
/* A live run, from allocation to the last report. */
#ifndef PMCSTAT_RUN_H
#define PMCSTAT_RUN_H

#include "logs.h"

/* Returns the exit status. */
int run_measure(const struct options *options);

#endif /* PMCSTAT_RUN_H */
