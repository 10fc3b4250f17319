// SPDX-License-Identifier: BSD-2-Clause
/*
 * The counter set of one run of pmc stat. A default event that cannot be counted
 * is left out, for this run and the later ones. One that the user named ends the
 * tool.
 */
#include <errno.h>
#include <string.h>

#include "common/driver.h"
#include "stat.h"

/* Deals with the failure of the latest call to libpmc, which was for event. */
static void leave_out(struct stat_results *results, struct counted_event *event)
{
	if (!event->request.is_optional || errno == EPERM || errno == EACCES ||
	    errno == EIO)
		driver_die();
	event->left_out = must(strdup(pmc_last_error()));
	counter_set_remove(&results->counters, &event->request);
}

static int attach(struct stat_results *results,
		  const struct counted_event *event, pid_t pid)
{
	for_each_counter(counter, &results->counters) {
		if (counter->event != &event->request)
			continue;
		if (pid && pmc_attach(counter->id, pid))
			return -1;
		results->user_only |= counter->user_only;
	}
	return 0;
}

void stat_counters_open(struct stat_results *results, pid_t pid)
{
	struct counter_set *set = &results->counters;

	for_each_stat_event(event, results) {
		event->request = (struct counter_event){
			.spec = event->spec,
			.mode = pid ? PMC_MODE_TC : PMC_MODE_SC,
			.flags = pid ? PMC_F_DESCENDANTS : 0,
			.cpus.all = true,
			.is_optional = event->role != ROLE_NAMED,
			.is_summed = true,
		};
		if (!event->left_out)
			counter_set_add(set, &event->request);
	}
	counter_set_allocate(set);
	for_each_stat_event(event, results)
		if (!event->request.is_optional && attach(results, event, pid))
			driver_die();
	for_each_stat_event(event, results)
		if (event->request.is_optional &&
		    (counter_set_allocate_optional(set, &event->request) ||
		     attach(results, event, pid)))
			leave_out(results, event);
}

void stat_counters_start(struct stat_results *results)
{
	const struct counter_event *failed;
	uint64_t time_ns;

	while ((failed = counter_set_start(&results->counters, 0, &time_ns)))
		for_each_stat_event(event, results)
			if (&event->request == failed)
				leave_out(results, event);
}

void stat_counters_read(struct stat_results *results)
{
	counter_set_read(&results->counters);
	for_each_stat_event(event, results) {
		event->count = 0;
		for_each_counter(counter, &results->counters) {
			if (counter->event != &event->request)
				continue;
			event->count += counter->count;
			event->incomplete |= counter->incomplete;
		}
	}
}

void stat_counters_close(struct stat_results *results)
{
	stat_counters_read(results);
	for_each_stat_event(event, results) {
		if (event->left_out)
			continue;
		series_add(&event->series, event->count);
		counter_set_warn_status(&results->counters, &event->request,
					event->label);
	}
	counter_set_free(&results->counters);
}
