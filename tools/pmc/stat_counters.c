// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "common/driver.h"
#include "stat.h"

static void release(struct stat_event *event)
{
	for (size_t i = 0; i < event->nr_ids; i++)
		pmc_release(event->ids[i]);
	free(event->ids);
	event->ids = NULL;
	event->nr_ids = 0;
}

/* After a failed call. Only what the user did not ask for may be left out. */
static void leave_out(struct stat_event *event)
{
	if (event->role == ROLE_NAMED || errno == EPERM || errno == EACCES ||
	    errno == EIO)
		driver_die();
	event->left_out = must(strdup(pmc_last_error()));
	release(event);
}

static bool open_process(struct stat_event *event, pid_t pid)
{
	pmc_id_t id;

	if (pmc_allocate(event->spec, PMC_MODE_TC, PMC_F_DESCENDANTS,
			 PMC_CPU_ANY, &id, 0))
		return false;
	*APPEND(event->ids, event->nr_ids) = id;
	return !pmc_attach(id, pid);
}

static bool open_system(struct stat_event *event)
{
	pmc_id_t id;

	for (int cpu = 0; cpu < pmc_ncpu(); cpu++) {
		if (!pmc_allocate(event->spec, PMC_MODE_SC, 0, cpu, &id, 0))
			*APPEND(event->ids, event->nr_ids) = id;
		/* EEXIST: another CPU of its uncore unit counts for it. */
		else if (errno != ENXIO && errno != EEXIST)
			return false;
	}
	return event->nr_ids;
}

static void open_event(struct stat_results *results, struct stat_event *event,
		       pid_t pid)
{
	if (event->nr_ids || event->left_out)
		return;
	if (!(pid ? open_process(event, pid) : open_system(event)))
		leave_out(event);
	else if (driver_forced_user_mode(event->ids[0], event->spec))
		results->user_only = true;
}

/* The user's events get the counters before the usual ones do. */
void stat_counters_open(struct stat_results *results, pid_t pid)
{
	for_each_stat_event(event, results)
		if (event->role == ROLE_NAMED &&
		    driver_needs_shared(event->spec))
			open_event(results, event, pid);
	for_each_stat_event(event, results)
		if (event->role == ROLE_NAMED)
			open_event(results, event, pid);
	for_each_stat_event(event, results)
		open_event(results, event, pid);
}

/* All the PMCs, event by event. */
static struct pmc_member *members_of(const struct stat_results *results,
				     size_t *count)
{
	struct pmc_member *members = NULL;

	*count = 0;
	for_each_stat_event(event, results)
		for (size_t i = 0; i < event->nr_ids; i++)
			*APPEND(members, *count) =
				(struct pmc_member){ .id = event->ids[i] };
	return members;
}

static struct stat_event *find_failed(struct stat_results *results,
				      const struct pmc_member *member)
{
	for_each_stat_event(event, results)
		for (size_t i = 0; i < event->nr_ids; i++)
			if (member++->error)
				return event;
	driver_die();
}

void stat_counters_start(struct stat_results *results)
{
	for (bool started = false; !started;) {
		size_t count;
		struct pmc_member *members = members_of(results, &count);

		started = !count || !pmc_group_start(members, count, 0, NULL);
		if (!started)
			leave_out(find_failed(results, members));
		free(members);
	}
}

void stat_counters_stop(struct stat_results *results)
{
	size_t count;
	struct pmc_member *members = members_of(results, &count);

	driver_stop(members, count);
	free(members);
}

void stat_counters_read(struct stat_results *results)
{
	size_t count;
	struct pmc_member *members = members_of(results, &count);
	const struct pmc_member *member = members;

	driver_read(members, count);
	for_each_stat_event(event, results) {
		event->count = 0;
		for (size_t i = 0; i < event->nr_ids; i++, member++) {
			event->count += member->value;
			event->incomplete |= !driver_is_complete(member);
		}
	}
	free(members);
}

void stat_counters_close(struct stat_results *results)
{
	stat_counters_read(results);
	for_each_stat_event(event, results) {
		uint32_t told = 0;

		if (event->left_out)
			continue;
		series_add(&event->series, event->count);
		for (size_t i = 0; i < event->nr_ids; i++)
			told |= driver_tell_status(event->ids[i], event->label,
						   told);
		release(event);
	}
}
