/* SPDX-License-Identifier: BSD-2-Clause */
/* Converts a log to FreeBSD's format, which has no weights. */
#ifndef PMC_RESAMPLE_H
#define PMC_RESAMPLE_H

/*
 * The log is read from from_fd, which must be a regular file. Returns 0, or the
 * errno of a write to to_fd that failed.
 */
int resample_log(int from_fd, int to_fd);

#endif /* PMC_RESAMPLE_H */
