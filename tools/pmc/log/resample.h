/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes FreeBSD's format, in which a sample's weight becomes its repeats. */
#ifndef PMC_RESAMPLE_H
#define PMC_RESAMPLE_H

/* from is a regular file with a log in it. Returns 0, or a write's errno. */
int resample_log(int from, int to);

#endif /* PMC_RESAMPLE_H */
