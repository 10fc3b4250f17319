/* SPDX-License-Identifier: BSD-2-Clause */
/* What the kernel's files say about this machine. */
#ifndef PMC_DOCTOR_MACHINE_H
#define PMC_DOCTOR_MACHINE_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

/* A line without its newline. It is empty if no line was found. */
struct line {
	char text[PATH_MAX];
};

/* These return the first line that contains wanted. */
struct line stream_line(FILE *stream, const char *wanted);
struct line file_line(const char *path, const char *wanted);

static inline bool file_has(const char *path, const char *wanted)
{
	return file_line(path, wanted).text[0];
}

const char *kernel_release(void);
bool machine_is_virtual(void);

#endif /* PMC_DOCTOR_MACHINE_H */
