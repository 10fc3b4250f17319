// SPDX-License-Identifier: BSD-2-Clause
/*
 * Drops the samples that would count an event twice.
 *
 * PMCs of one event may watch the same thread at the same time: -P beside -S,
 * or one sampler named twice. The samples of each then stand for all of the
 * thread's events, so only one PMC's samples may be counted.
 *
 * That PMC is chosen by what the log says each one watches. Choosing whichever
 * PMC samples a thread first would be biased: a thread that is shorter than a
 * period would have a chance with each PMC, and get more than its share.
 */
#include <string.h>
#include <sys/param.h>

#include "profile.h"

#define TARGET_CPU UINT32_MAX /* a kind that enum hwpmc_target_kind lacks */
/* A PMC beyond this many on one target at once displaces no other there. */
#define MAX_WATCHES 8

/* The time for which one PMC watches one target. */
struct watch {
	struct stat_event *event;
	uint64_t from_ns;
	uint64_t until_ns;
};

/*
 * A target is a CPU, a cgroup's part of a CPU, a process, a thread or a cgroup.
 * It lists the PMCs of one group that watch it.
 */
struct target {
	struct watch watches[MAX_WATCHES];
	size_t nr_watches;
	struct target_key {
		const struct stat_group *group;
		const char *cgroup;
		uint32_t kind;
		int32_t id;
	} key;
};

/*
 * Whether a's samples are kept rather than b's. The PMC that sees more is
 * preferred, and of two equals the older.
 */
static bool is_preferred(const struct stat_event *a, const struct stat_event *b)
{
	if (stat_event_is_system(a) != stat_event_is_system(b))
		return stat_event_is_system(a);
	if (stat_event_is_system(a) && !a->cgroup != !b->cgroup)
		return !a->cgroup;
	if (!stat_event_is_system(a) &&
	    a->follows_descendants != b->follows_descendants)
		return a->follows_descendants;
	return a->public.index < b->public.index;
}

static uint64_t end_of(const struct watch *watch)
{
	return MIN(watch->until_ns, watch->event->released_ns);
}

/*
 * Whether other was running at ns, the time of one of event's samples. If the
 * log has no START record for event, other is assumed to have been running.
 */
static bool was_running(const struct stat_event *other,
			const struct stat_event *event, uint64_t ns)
{
	const struct stat_run *runs = other->runs;

	return !event->runs[0].until_ns ||
	       (runs[0].from_ns <= ns && ns < runs[0].until_ns) ||
	       (runs[1].from_ns <= ns && ns < runs[1].until_ns);
}

/*
 * Returns a PMC that is preferred to event and watches the target at that time,
 * or NULL. target may be NULL.
 */
static struct stat_event *preferred_at(const struct target *target,
				       const struct stat_event *event,
				       uint64_t ns, bool must_run)
{
	for (size_t i = 0; target && i < target->nr_watches; i++) {
		const struct watch *watch = &target->watches[i];

		if (watch->from_ns <= ns && ns <= end_of(watch) &&
		    is_preferred(watch->event, event) &&
		    (!must_run || was_running(watch->event, event, ns)))
			return watch->event;
	}
	return NULL;
}

/*
 * If the list is full, the watch that ended first makes room, if any has ended.
 */
static void add_watch(struct target *target, struct stat_event *event,
		      uint64_t ns)
{
	struct watch *slot = target->watches;

	if (target->nr_watches < MAX_WATCHES) {
		slot += target->nr_watches++;
	} else {
		for (size_t i = 1; i < MAX_WATCHES; i++)
			if (end_of(&target->watches[i]) < end_of(slot))
				slot = &target->watches[i];
		if (end_of(slot) > ns)
			return;
	}
	*slot = (struct watch){ event, ns, UINT64_MAX };
}

static void end_watch(struct target *target, struct stat_event *event,
		      uint64_t ns)
{
	for (size_t i = 0; i < target->nr_watches; i++)
		if (target->watches[i].event == event)
			target->watches[i].until_ns =
				MIN(target->watches[i].until_ns, ns);
	event->detached_ns = MIN(event->detached_ns, ns);
}

/*
 * FreeBSD's logs name most events by a number and without their qualifiers, and
 * do not say when a PMC was released. Their PMCs cannot be shown to overlap.
 */
static bool is_from_freebsd(const struct pmclog_record_allocate *record)
{
	return (record->module_flags &
		(PMCLOG_ALLOCATE_IMPLIED | PMCLOG_ALLOCATE_DYNAMIC |
		 PMCLOG_ALLOCATE_CODED)) ||
	       strchr(pmclog_text_of(record, record->spec_offset), '#');
}

/* Returns the target that a system PMC watches. */
static struct target *target_of(struct pmcstat_profile *profile,
				const struct stat_event *event)
{
	struct target_key key = { event->group, event->cgroup, TARGET_CPU,
				  PMC_ID_TO_CPU(event->public.pmcid) };

	return STAT_SET_GET(&profile->targets, struct target, &key);
}

int stat_overlap_allocate(struct pmcstat_profile *profile,
			  struct stat_event *event,
			  const struct pmclog_record_allocate *record)
{
	struct target *target;

	event->follows_descendants = record->flags & PMC_F_DESCENDANTS;
	event->may_overlap = (event->public.flags & PMCSTAT_EVENT_SAMPLING) &&
			     !is_from_freebsd(record);
	if (!event->may_overlap)
		return 0;
	if (!stat_event_is_system(event)) {
		profile->may_overlap |= event->group->first != event;
		event->group->has_process_pmc = true;
		return 0;
	}
	target = target_of(profile, event);
	if (!target)
		return -1;
	profile->may_overlap |= target->nr_watches ||
				event->group->has_process_pmc;
	add_watch(target, event, record->record.time_ns);
	return 0;
}

/* A system PMC that has a cgroup sees only that part of its CPU. */
static int set_cgroup(struct pmcstat_profile *profile, struct stat_event *event,
		      const char *cgroup, uint64_t ns)
{
	struct target *before = target_of(profile, event), *after;

	event->cgroup = cgroup;
	after = target_of(profile, event);
	if (!before || !after)
		return -1;
	end_watch(before, event, ns);
	add_watch(after, event, ns);
	return 0;
}

int stat_overlap_attach(struct pmcstat_profile *profile,
			const struct pmclog_record_attach *record)
{
	struct stat_event *event = stat_event_find(profile, record->handle);
	uint64_t ns = record->record.time_ns;
	struct target_key key = { .kind = record->kind };
	bool ends = HWPMC_RECORD_TYPE(record->record.header) ==
		    PMCLOG_RECORD_DETACH;
	struct stat_event *other;
	struct target *target;

	if (!event || !event->may_overlap)
		return 0;
	key.group = event->group;
	if (record->kind != HWPMC_TARGET_CGROUP)
		key.id = record->id;
	else if (!(key.cgroup = stat_set_string(
			   &profile->catalog.strings,
			   pmclog_text_of(record, record->path_offset))))
		return -1;
	if (stat_event_is_system(event))
		return set_cgroup(profile, event, ends ? NULL : key.cgroup, ns);
	event->cgroup = ends ? NULL : key.cgroup;
	target = STAT_SET_GET(&profile->targets, struct target, &key);
	if (!target)
		return -1;
	if (ends) {
		end_watch(target, event, ns);
		return 0;
	}
	other = preferred_at(target, event, ns, false);
	event->covered_by = !event->has_targets || other == event->covered_by ?
				    other :
				    NULL;
	event->has_targets = true;
	add_watch(target, event, ns);
	return 0;
}

void stat_overlap_run(struct pmcstat_profile *profile,
		      const struct pmclog_record_run *record)
{
	struct stat_event *event = stat_event_find(profile, record->handle);
	uint64_t ns = record->record.time_ns;

	if (!event)
		return;
	if (HWPMC_RECORD_TYPE(record->record.header) == PMCLOG_RECORD_STOP) {
		event->runs[0].until_ns = MIN(event->runs[0].until_ns, ns);
	} else if (event->runs[0].until_ns != UINT64_MAX) {
		event->runs[1] = event->runs[0];
		event->runs[0] = (struct stat_run){ ns, UINT64_MAX };
	}
}

static bool has_preferred(const struct pmcstat_profile *profile,
			  const struct stat_event *event, const char *cgroup,
			  uint32_t kind, int32_t id, uint64_t ns)
{
	struct target_key key = { event->group, cgroup, kind, id };

	return preferred_at(STAT_SET_FIND(&profile->targets, struct target,
					  &key),
			    event, ns, true);
}

static bool is_covered(const struct pmcstat_profile *profile,
		       const struct stat_event *event,
		       const struct hwpmc_record_sample *sample)
{
	const struct stat_event *covered_by = event->covered_by;
	uint64_t ns = sample->record.time_ns;
	int32_t cpu = stat_event_is_system(event) ?
			      PMC_ID_TO_CPU(event->public.pmcid) :
			      sample->record.cpu;

	if (has_preferred(profile, event, NULL, TARGET_CPU, cpu, ns) ||
	    (event->cgroup &&
	     has_preferred(profile, event, event->cgroup, TARGET_CPU, cpu, ns)))
		return true;
	if (stat_event_is_system(event))
		return false;
	/*
	 * No record names a descendant or a cgroup's thread as a target. Their
	 * samples are covered if one preferred PMC has all the targets that
	 * this one has.
	 */
	if (covered_by &&
	    ns <= MIN(covered_by->detached_ns, covered_by->released_ns) &&
	    was_running(covered_by, event, ns))
		return true;
	return has_preferred(profile, event, NULL, HWPMC_TARGET_PROCESS,
			     sample->pid, ns) ||
	       has_preferred(profile, event, NULL, HWPMC_TARGET_THREAD,
			     sample->tid, ns);
}

bool stat_overlap_drops(struct pmcstat_profile *profile,
			const struct hwpmc_record_sample *sample)
{
	struct stat_event *event;

	if (!profile->may_overlap)
		return false;
	event = stat_event_find(profile, sample->handle);
	if (!event || !event->may_overlap ||
	    !is_covered(profile, event, sample))
		return false;
	event->duplicates++;
	return true;
}

void stat_overlap_clear(struct pmcstat_profile *profile)
{
	stat_set_free(&profile->targets);
}
