/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A line of progress on standard error, shown only on a terminal and only when
 * the work turns out to be long.
 */
#ifndef TOOL_PROGRESS_H
#define TOOL_PROGRESS_H

#include "tool.h"

/* progress_show() shows nothing until half a second after this call. */
void progress_enable(void);
void progress_show(const char *format, ...) PRINTF(1);
void progress_clear(void);

#endif /* TOOL_PROGRESS_H */
