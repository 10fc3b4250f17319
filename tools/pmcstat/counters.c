// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include <pmc_event.h>

#include "common/driver.h"
#include "counters.h"

static void add_counter(struct counters *counters,
			const struct event_option *event, int cpu)
{
	*APPEND(counters->list, counters->count) = (struct counter){
		.event = event,
		.cpu = cpu,
		.id = PMC_ID_INVALID,
	};
}

static void add_event(struct counters *counters,
		      const struct event_option *event)
{
	int nr_cpus = pmc_ncpu();

	if (PMC_IS_VIRTUAL_MODE(event->mode)) {
		add_counter(counters, event, (int)PMC_CPU_ANY);
		return;
	}
	for (int cpu = 0; cpu < (event->cpus.all ? nr_cpus : CPUS_MAX); cpu++) {
		if (!cpu_list_has(&event->cpus, cpu))
			continue;
		if (cpu >= nr_cpus)
			refuse("-c names CPU %d, and this machine's go from 0 to %d",
			       cpu, nr_cpus - 1);
		add_counter(counters, event, cpu);
	}
}

/* Whether the run goes on without a PMC that was refused. */
static bool is_dispensable(const struct counter *counter, int error)
{
	const struct event_option *event = counter->event;

	if (!PMC_IS_SYSTEM_MODE(event->mode))
		return false;
	if (error == EEXIST && !event->cpus.all)
		warning("%s: CPU %d is left out, because it shares the counter with a CPU that counts for both",
			event->spec, counter->cpu);
	return error == EEXIST ||
	       (event->cpus.all && (error == ENXIO || error == ENODEV));
}

/* Returns false if the run cannot go on. */
static bool allocate(struct counter *counter, const struct options *options)
{
	const struct event_option *event = counter->event;
	uint32_t flags = event->flags;
	pmc_id_t id;
	int error;

	if (counter->id != PMC_ID_INVALID || counter->refusal)
		return true;
	if (options->cgroup)
		flags &= ~PMC_F_DESCENDANTS;
	if (!pmc_allocate(event->spec, event->mode, flags, counter->cpu, &id,
			  event->rate)) {
		counter->id = id;
		counter->user_only = driver_forced_user_mode(id, event->spec);
		return true;
	}
	error = errno;
	if (!is_dispensable(counter, error))
		return false;
	counter->refusal = error;
	return true;
}

/* Returns the counter that stands in the way, or NULL. */
static struct counter *allocate_all(struct counters *counters,
				    const struct options *options)
{
	for_each_counter(counter, counters)
		if (!allocate(counter, options))
			return counter;
	return NULL;
}

/* The first PMC decides the mode, so one that needs shared mode has to lead. */
static void allocate_again(struct counters *counters, struct counter *leader,
			   const struct options *options)
{
	for_each_counter(counter, counters) {
		if (counter->id != PMC_ID_INVALID)
			pmc_release(counter->id);
		counter->id = PMC_ID_INVALID;
	}
	if (!allocate(leader, options) || allocate_all(counters, options))
		driver_die();
}

/* Tells of the CPUs that are of a type without the event. */
static void tell_lacking(const struct counters *counters,
			 const struct event_option *event)
{
	size_t lacking = 0, granted = 0;

	for_each_counter(counter, counters) {
		lacking += counter->event == event &&
			   counter->refusal == ENODEV;
		granted += counter->event == event && !counter->refusal;
	}
	if (lacking && !granted)
		die(EX_OSERR,
		    "%s: no CPU that is online has the event; see pmcstat -L for others",
		    event->spec);
	if (lacking)
		warning("%s: left out on %zu of %zu CPUs, whose type of core lacks the event",
			event->spec, lacking, lacking + granted);
}

void counters_allocate(struct counters *counters, const struct options *options)
{
	struct counter *refused;
	size_t kept = 0;

	for (size_t i = 0; i < options->nr_events; i++)
		add_event(counters, &options->events[i]);
	refused = allocate_all(counters, options);
	if (refused && errno != EBUSY)
		driver_die();
	if (refused)
		allocate_again(counters, refused, options);
	for (size_t i = 0; i < options->nr_events; i++)
		tell_lacking(counters, &options->events[i]);
	for_each_counter(counter, counters)
		if (!counter->refusal)
			counters->list[kept++] = *counter;
	counters->count = kept;
}

static struct pmc_member *members_of(const struct counters *counters)
{
	struct pmc_member *members =
		must(calloc(counters->count, sizeof(*members)));

	for (size_t i = 0; i < counters->count; i++)
		members[i].id = counters->list[i].id;
	return members;
}

uint64_t counters_start(struct counters *counters, uint64_t limit_ns)
{
	struct pmc_member *members = members_of(counters);
	uint64_t time_ns = monotonic_ns();
	size_t count = counters->count;

	/* ESRCH: the targets ended during a pause, and the run is about to. */
	while (count && pmc_group_start(members, count, limit_ns, &time_ns)) {
		if (errno != ESRCH)
			driver_die();
		count = driver_drop_failed(members, count);
	}
	free(members);
	counters->running = true;
	return time_ns;
}

void counters_stop(struct counters *counters)
{
	struct pmc_member *members;

	if (!counters->running)
		return;
	members = members_of(counters);
	counters->stopped_ns = driver_stop(members, counters->count);
	free(members);
	counters->running = false;
}

uint64_t counters_read(struct counters *counters)
{
	struct pmc_member *members = members_of(counters);
	uint64_t time_ns = driver_read(members, counters->count);

	for (size_t i = 0; i < counters->count; i++) {
		struct counter *counter = &counters->list[i];

		if (!PMC_IS_COUNTING_MODE(counter->event->mode))
			continue;
		counter->previous = counter->count;
		counter->count = members[i].value;
		counter->incomplete |= !driver_is_complete(&members[i]);
	}
	free(members);
	return time_ns;
}

bool counters_lost_targets(const struct counters *counters)
{
	for_each_counter(counter, counters)
		if (driver_status(counter->id).status & HWPMC_STATUS_NO_TARGETS)
			return true;
	return false;
}

void counters_tell_backend(const struct counters *counters)
{
	for_each_counter(counter, counters) {
		struct hwpmc_allocate allocation =
			driver_allocation(counter->id);

		if (allocation.backend == HWPMC_BACKEND_NONE)
			continue;
		note("%s mode: %s", pmc_name_of_backend(allocation.backend),
		     pmc_describe_backend_reason(allocation.backend_reason));
		return;
	}
	note("these events use no hardware counter");
}

/* A report gives the same news of the sampling PMCs, from the log. */
static bool report_tells(const struct counter *counter,
			 const struct options *options)
{
	return PMC_IS_SAMPLING_MODE(counter->event->mode) &&
	       (options_analyse(options) || !options->verbosity);
}

void counters_tell_trouble(struct counters *counters,
			   const struct options *options)
{
	const struct event_option *event = NULL;
	uint32_t told = 0;

	for_each_counter(counter, counters) {
		if (counter->user_only && !counters->told_user_only &&
		    options->verbosity) {
			driver_tell_user_mode();
			counters->told_user_only = true;
		}
		if (report_tells(counter, options))
			continue;
		/* Once an event is enough, however many CPUs it has. */
		if (counter->event != event)
			told = 0;
		event = counter->event;
		told |= counter->told;
		told |= driver_tell_status(counter->id, event->spec, told);
		counter->told = told;
	}
}

void counters_tell_periods(const struct counters *counters)
{
	const struct event_option *event = NULL;

	for_each_counter(counter, counters) {
		uint64_t period;

		if (counter->event == event)
			continue;
		event = counter->event;
		if (!event->rate || event->flags & PMC_F_FREQUENCY)
			continue;
		period = driver_allocation(counter->id).value;
		if (period != event->rate)
			warning("%s was sampled with -n %" PRIu64
				", the nearest that the module allows; see mincount in hwpmc(4)",
				event->spec, period);
	}
}

void counters_tell_losses(const struct counters *counters)
{
	uint64_t taken = 0, lost = 0, skipped = 0;

	for_each_counter(counter, counters) {
		struct hwpmc_status status = driver_status(counter->id);

		taken += status.overflows;
		lost += status.lost;
		if (counter->event->rate)
			skipped += status.skipped;
	}
	if (lost)
		warning("%" PRIu64 " of %" PRIu64
			" samples were lost; raise --ring-size, or sample less often with -n",
			lost, taken);
	if (skipped)
		warning("throttling skipped %" PRIu64
			" samples; sample less often with -n",
			skipped);
}
