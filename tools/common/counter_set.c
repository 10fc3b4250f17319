// SPDX-License-Identifier: BSD-2-Clause
/* Allocates a run's PMCs through libpmc, and controls them as one group. */
#include <errno.h>
#include <stdlib.h>

#include <pmc_event.h>

#include "counter_set.h"
#include "driver.h"

static void add_counter(struct counter_set *set,
			const struct counter_event *event, int cpu)
{
	*APPEND(set->list, set->count) = (struct counter){
		.event = event,
		.cpu = cpu,
		.id = PMC_ID_INVALID,
	};
}

void counter_set_add(struct counter_set *set, const struct counter_event *event)
{
	int nr_cpus;

	if (PMC_IS_VIRTUAL_MODE(event->mode)) {
		add_counter(set, event, (int)PMC_CPU_ANY);
		return;
	}
	nr_cpus = pmc_ncpu();
	for (int cpu = 0; cpu < (event->cpus.all ? nr_cpus : CPUS_MAX); cpu++) {
		if (!cpu_list_has(&event->cpus, cpu))
			continue;
		if (cpu >= nr_cpus)
			refuse("-c names CPU %d, and this machine's go from 0 to %d",
			       cpu, nr_cpus - 1);
		add_counter(set, event, cpu);
	}
}

/* Whether an event with neither usr nor os was given user mode alone. */
static bool is_forced_to_user_mode(const struct counter *counter)
{
	struct pmc_event_resolution resolution = { .size = sizeof(resolution) };
	const uint32_t modes = HWPMC_F_USER | HWPMC_F_KERNEL;

	return (driver_allocation(counter->id).flags & modes) == HWPMC_F_USER &&
	       (pmc_event_resolve(counter->event->spec, NULL, &resolution) ||
		!(resolution.encodings[0].flags & modes));
}

/* Counts the CPUs of an event that were refused with error, or with 0 were not. */
static size_t count_cpus(const struct counter_set *set,
			 const struct counter_event *event, int error)
{
	size_t count = 0;

	for_each_counter(counter, set)
		count += counter->event == event && counter->refusal == error;
	return count;
}

/*
 * Whether the run goes on without a PMC that the module refused. EEXIST means that
 * another CPU of the same uncore unit has the event, ENXIO that the CPU is
 * offline, and ENODEV that its type of core lacks the event.
 */
static bool can_leave_out(const struct counter_set *set,
			  const struct counter *counter, int error)
{
	const struct counter_event *event = counter->event;

	if (!PMC_IS_SYSTEM_MODE(event->mode))
		return false;
	if (event->is_summed &&
	    (error == ENODEV || count_cpus(set, event, 0) == 1))
		return false;
	return error == EEXIST ||
	       (event->cpus.all && (error == ENXIO || error == ENODEV));
}

/* Returns false, with errno set, if the event cannot do without this PMC. */
static bool allocate(const struct counter_set *set, struct counter *counter)
{
	const struct counter_event *event = counter->event;
	uint32_t flags = event->flags;
	pmc_id_t id;

	if (counter->id != PMC_ID_INVALID || counter->refusal)
		return true;
	if (set->is_for_cgroup)
		flags &= ~PMC_F_DESCENDANTS;
	if (!pmc_allocate(event->spec, event->mode, flags, counter->cpu, &id,
			  event->rate)) {
		counter->id = id;
		counter->user_only = is_forced_to_user_mode(counter);
		return true;
	}
	if (!can_leave_out(set, counter, errno))
		return false;
	counter->refusal = errno;
	if (counter->refusal == EEXIST && !event->cpus.all)
		warning("%s: CPU %d is left out, because it shares the counter with a CPU that counts for both",
			event->spec, counter->cpu);
	return true;
}

/* Returns the counter that could not be allocated, or NULL. */
static struct counter *allocate_required(struct counter_set *set)
{
	for_each_counter(counter, set)
		if (!counter->event->is_optional && !allocate(set, counter))
			return counter;
	return NULL;
}

static void release(struct counter *counter)
{
	if (counter->id != PMC_ID_INVALID)
		pmc_release(counter->id);
	counter->id = PMC_ID_INVALID;
}

/*
 * The module chooses between direct and shared mode when the first hardware PMC
 * is allocated, and refuses with EBUSY a later one that needs the other mode. So
 * release the others, and allocate that one first.
 */
static void allocate_again(struct counter_set *set, struct counter *first)
{
	for_each_counter(counter, set)
		release(counter);
	if (!allocate(set, first) || allocate_required(set))
		driver_die();
}

static void check_core_types(const struct counter_set *set,
			     const struct counter_event *event)
{
	size_t lacking = count_cpus(set, event, ENODEV);
	size_t granted = count_cpus(set, event, 0);

	if (lacking && !granted)
		die(EX_OSERR,
		    "%s: no CPU that is online has the event; see pmcstat -L for others",
		    event->spec);
	if (lacking)
		warning("%s: left out on %zu of %zu CPUs, whose type of core lacks the event",
			event->spec, lacking, lacking + granted);
}

/* Drops the counters whose CPUs were left out, and those of event if given. */
static void drop_counters(struct counter_set *set,
			  const struct counter_event *event)
{
	size_t kept = 0;

	for_each_counter(counter, set) {
		if (counter->refusal || counter->event == event)
			release(counter);
		else
			set->list[kept++] = *counter;
	}
	set->count = kept;
}

void counter_set_allocate(struct counter_set *set)
{
	struct counter *refused = allocate_required(set);

	if (refused && errno != EBUSY)
		driver_die();
	if (refused)
		allocate_again(set, refused);
	for_each_counter(counter, set)
		if (counter == set->list || counter[-1].event != counter->event)
			check_core_types(set, counter->event);
	drop_counters(set, NULL);
}

int counter_set_allocate_optional(struct counter_set *set,
				  const struct counter_event *event)
{
	for_each_counter(counter, set)
		if (counter->event == event && !allocate(set, counter))
			return -1;
	check_core_types(set, event);
	drop_counters(set, NULL);
	return 0;
}

void counter_set_remove(struct counter_set *set,
			const struct counter_event *event)
{
	drop_counters(set, event);
}

void counter_set_free(struct counter_set *set)
{
	for_each_counter(counter, set)
		release(counter);
	free(set->list);
	*set = (struct counter_set){ 0 };
}

/* Returns the set in the form that libpmc's group calls take, on the heap. */
static struct pmc_member *members_of(const struct counter_set *set)
{
	struct pmc_member *members =
		must(calloc(set->count ?: 1, sizeof(*members)));

	for (size_t i = 0; i < set->count; i++)
		members[i].id = set->list[i].id;
	return members;
}

/* Takes out the members that made a group call fail, and counts the rest. */
static size_t drop_failed(struct pmc_member *members, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (!members[i].error)
			members[kept++] = members[i];
	if (kept == count)
		driver_die();
	return kept;
}

static const struct counter_event *find_failed(const struct counter_set *set,
					       const struct pmc_member *members,
					       size_t count)
{
	for (size_t i = 0; i < count; i++)
		for_each_counter(counter, set)
			if (members[i].error && members[i].id == counter->id)
				return counter->event;
	driver_die();
}

const struct counter_event *counter_set_start(struct counter_set *set,
					      uint64_t limit_ns,
					      uint64_t *time_ns)
{
	struct pmc_member *members = members_of(set);
	const struct counter_event *failed = NULL;
	size_t count = set->count;

	*time_ns = monotonic_ns();
	while (count && !failed &&
	       pmc_group_start(members, count, limit_ns, time_ns)) {
		/* A PMC whose targets have all exited has nothing to count. */
		if (errno == ESRCH)
			count = drop_failed(members, count);
		else
			failed = find_failed(set, members, count);
	}
	free(members);
	set->running = !failed;
	return failed;
}

void counter_set_stop(struct counter_set *set)
{
	struct pmc_member *members;
	size_t count = set->count;

	if (!set->running)
		return;
	members = members_of(set);
	set->stopped_ns = monotonic_ns();
	/* Stopping fails only for a PMC that is not counting anyway. */
	while (count && pmc_group_stop(members, count, &set->stopped_ns))
		count = drop_failed(members, count);
	free(members);
	set->running = false;
}

static bool is_complete(const struct pmc_member *member)
{
	return !member->error && !(driver_status(member->id).status &
				   (HWPMC_STATUS_GAP | HWPMC_STATUS_DENIED));
}

uint64_t counter_set_read(struct counter_set *set)
{
	struct pmc_member *members = members_of(set);
	uint64_t time_ns = monotonic_ns();

	/* With EIO every member has a value, but some of those are too low. */
	if (set->count && pmc_group_read(members, set->count, &time_ns) &&
	    errno != EIO)
		driver_die();
	for (size_t i = 0; i < set->count; i++) {
		struct counter *counter = &set->list[i];

		if (!PMC_IS_COUNTING_MODE(counter->event->mode))
			continue;
		counter->previous = counter->count;
		counter->count = members[i].value;
		counter->incomplete |= !is_complete(&members[i]);
	}
	free(members);
	return time_ns;
}

void counter_set_warn_status(struct counter_set *set,
			     const struct counter_event *event,
			     const char *name)
{
	/* A target's exit is the usual end of a run, and no cause for a warning. */
	uint32_t warned = HWPMC_STATUS_NO_TARGETS;

	for_each_counter(counter, set)
		if (counter->event == event)
			warned |= counter->warned;
	for_each_counter(counter, set) {
		uint32_t news;

		if (counter->event != event)
			continue;
		news = driver_status(counter->id).status & ~warned;
		for (uint32_t bit = 1; bit; bit <<= 1)
			if (news & bit)
				warning("%s: %s", name,
					pmc_describe_status(bit));
		warned |= news;
		counter->warned = warned;
	}
}
