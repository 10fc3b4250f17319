/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The PMCs of one run, which are started, stopped and read together. An event in
 * a process mode gets one PMC, and an event in a system mode one for each CPU.
 *
 * A tool adds its events, allocates the set, attaches the process PMCs to their
 * targets and starts the set. A failure ends the tool, unless the function says
 * that it returns one.
 */
#ifndef TOOL_COUNTER_SET_H
#define TOOL_COUNTER_SET_H

#include <pmc_linux.h>

#include "parse.h"

/* What to measure. It must last as long as the set that it is added to. */
struct counter_event {
	const char *spec;
	enum pmc_mode mode;
	uint32_t flags; /* PMC_F_* */
	uint64_t rate; /* the period or frequency, or 0 for the event's own */
	struct cpu_list cpus; /* for the system modes */
	bool cumulative; /* Show totals, and not the change since the last read. */
	/* The run can do without it, so it only gets a counter that is left over. */
	bool is_optional;
	/*
	 * The counts of its CPUs are added up. That sum would mislead if it lacked
	 * a type of core, or had no CPU at all, so allocation fails instead.
	 */
	bool is_summed;
};

struct counter {
	const struct counter_event *event;
	int cpu; /* PMC_CPU_ANY in the process modes */
	pmc_id_t id;
	int refusal; /* while allocating: the errno, if this CPU is left out */
	bool user_only; /* The user did not ask for that, but may have no more. */
	bool incomplete; /* The count misses some events. */
	uint64_t count, previous; /* from the last two reads */
	uint32_t
		warned; /* the HWPMC_STATUS_* bits that the user has heard of */
};

/* A set that is all zero is empty. */
struct counter_set {
	struct counter *list; /* in the order of adding, and then by CPU */
	size_t count;
	bool is_for_cgroup; /* A cgroup needs no PMC_F_DESCENDANTS, so drop it. */
	bool running;
	uint64_t stopped_ns; /* when the set last stopped, or 0 */
};

#define for_each_counter(counter, set)              \
	for (struct counter *counter = (set)->list; \
	     counter < (set)->list + (set)->count; counter++)

void counter_set_add(struct counter_set *set,
		     const struct counter_event *event);

/*
 * Allocates the PMCs of all events that are not optional. A CPU that is offline,
 * lacks the event, or shares its counter with another CPU may be left out.
 */
void counter_set_allocate(struct counter_set *set);

/*
 * Allocates the PMCs of one optional event, after counter_set_allocate(). Returns
 * 0, or -1 with errno and pmc_last_error() set; then remove the event.
 */
int counter_set_allocate_optional(struct counter_set *set,
				  const struct counter_event *event);

/* Releases the event's PMCs, and takes it out of the set. */
void counter_set_remove(struct counter_set *set,
			const struct counter_event *event);

/* Releases every PMC, and leaves the set empty. */
void counter_set_free(struct counter_set *set);

/*
 * Starts all PMCs at one moment, which is stored in *time_ns. They stop by
 * themselves after limit_ns, unless that is 0. Returns NULL, or else the event
 * that kept the set from starting, with errno and pmc_last_error() set.
 */
const struct counter_event *counter_set_start(struct counter_set *set,
					      uint64_t limit_ns,
					      uint64_t *time_ns);
void counter_set_stop(struct counter_set *set);

/* Updates the counts of the counting PMCs at one moment, and returns it. */
uint64_t counter_set_read(struct counter_set *set);

/*
 * Warns of the HWPMC_STATUS_* bits of the event's PMCs, which it calls name. Each
 * bit is reported once, however many CPUs have it and however often this runs.
 */
void counter_set_warn_status(struct counter_set *set,
			     const struct counter_event *event,
			     const char *name);

#endif /* TOOL_COUNTER_SET_H */
