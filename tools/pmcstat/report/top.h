/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * pmcstat -T shows the hottest functions: on a terminal as a screen that takes
 * keys, and elsewhere as pages of plain text.
 */
#ifndef PMCSTAT_TOP_H
#define PMCSTAT_TOP_H

#include "common/profile.h"
#include "pmcstat/options.h"

struct top *top_open(const struct options *options,
		     struct pmcstat_profile *profile, FILE *text);
/*
 * Arranges for the screen to be refreshed, and keys to be read, while the log
 * is being read.
 */
void top_watch_log(struct top *top, struct logfile *log);
/* Call this for each sample that the profile counts. */
void top_note_sample(struct top *top, const struct pmcstat_stack *sample);
/* Restores the terminal. */
void top_hide(struct top *top);
/*
 * Call this at the end of the log. After -R, the screen stays until the user
 * quits.
 */
void top_finish(struct top *top);
void top_close(struct top *top);

#endif /* PMCSTAT_TOP_H */
