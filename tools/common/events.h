/* SPDX-License-Identifier: BSD-2-Clause */
/* Lists of events, in FreeBSD's layouts. They need no module. */
#ifndef TOOL_EVENTS_H
#define TOOL_EVENTS_H

enum event_detail {
	EVENT_BY_CLASS, /* the names, under those of their classes */
	EVENT_NAME,
	EVENT_DESCRIPTION,
	EVENT_LONG_DESCRIPTION,
	EVENT_FULL,
};

/*
 * Lists the events that have text in their name, or all if text is NULL. A
 * cpuid of NULL means this machine's CPU. Returns the exit status.
 */
int events_list(const char *cpuid, const char *text, enum event_detail detail);

#endif /* TOOL_EVENTS_H */
