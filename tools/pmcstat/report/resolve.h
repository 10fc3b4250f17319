/* SPDX-License-Identifier: BSD-2-Clause */
/* Prints one sample's addresses with their functions. */
#ifndef PMCSTAT_RESOLVE_H
#define PMCSTAT_RESOLVE_H

#include <libpmcstat.h>

/* Prints the line of -m. A sample whose leaf has no name gets none. */
void resolve_leaf(FILE *out, const struct pmcstat_stack *sample);
/* Prints the lines of -a: one for each frame, and then "--". */
void resolve_frames(FILE *out, const struct pmcstat_stack *sample);

#endif /* PMCSTAT_RESOLVE_H */
