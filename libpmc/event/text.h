/* SPDX-License-Identifier: BSD-2-Clause */
/* Checks the text that a caller gives as a spec or a cpuid. */
#ifndef PMC_EVENT_TEXT_H
#define PMC_EVENT_TEXT_H

#include "internal.h"

/*
 * Copies text without the white space around it. Fails with EINVAL if it is too
 * long or not printable ASCII; the message calls the text "the WHAT".
 */
int pmc_event_clean(const char *what, const char *text, char *copy,
		    size_t size);

#endif /* PMC_EVENT_TEXT_H */
