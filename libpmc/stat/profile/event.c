// SPDX-License-Identifier: BSD-2-Clause
/* Keeps the PMCs of a log, their groups, and what the log says of each. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "profile.h"

static uint64_t key_of(const struct pmcstat_profile *profile, uint32_t handle)
{
	return (uint64_t)profile->nr_logs << 32 | handle;
}

static int join_group(struct pmcstat_profile *profile, struct stat_event *event,
		      const struct stat_group_key *key)
{
	struct stat_group *group =
		STAT_SET_GET(&profile->groups, struct stat_group, key);

	if (!group)
		return -1;
	if (!group->first)
		group->first = event;
	event->group = group;
	event->older = group->latest;
	group->latest = event;
	event->public.group = group->first->public.index;
	event->public.flags = group->first->public.flags & PMCSTAT_EVENT_UNEVEN;
	return 0;
}

static int init_event(struct pmcstat_profile *profile, struct stat_event *event,
		      uint32_t handle, const char *spec, bool is_counting)
{
	struct stat_set *strings = &profile->catalog.strings;
	struct stat_group_key key = { .is_counting = is_counting };
	char name[STAT_NAME_BYTES], number[32];

	snprintf(number, sizeof(number), "pmc#%u", handle);
	spec = spec[0] ? spec : number;
	snprintf(name, sizeof(name), "%.*s", (int)strcspn(spec, ", \t"), spec);
	event->public.index = event->public.group = stat_set_index(event);
	event->public.spec = key.spec = stat_set_string(strings, spec);
	event->public.name = stat_set_string(strings, name);
	event->released_ns = event->detached_ns = UINT64_MAX;
	if (!event->public.spec || !event->public.name)
		return -1;
	return join_group(profile, event, &key);
}

struct stat_event *stat_event_find(const struct pmcstat_profile *profile,
				   uint32_t handle)
{
	uint64_t key = key_of(profile, handle);

	return STAT_SET_FIND(&profile->events, struct stat_event, &key);
}

static struct stat_event *get_event(struct pmcstat_profile *profile,
				    uint32_t handle, const char *spec,
				    bool is_counting)
{
	uint64_t key = key_of(profile, handle);
	struct stat_event *event =
		STAT_SET_GET(&profile->events, struct stat_event, &key);

	if (!event || event->group)
		return event;
	return init_event(profile, event, handle, spec, is_counting) ? NULL :
								       event;
}

struct stat_event *stat_event_get(struct pmcstat_profile *profile,
				  uint32_t handle)
{
	return get_event(profile, handle, "", false);
}

void stat_group_set_uneven(struct stat_group *group)
{
	if (group->first->public.flags & PMCSTAT_EVENT_UNEVEN)
		return;
	for (struct stat_event *event = group->latest; event;
	     event = event->older)
		event->public.flags |= PMCSTAT_EVENT_UNEVEN;
}

void stat_event_note_weight(struct stat_event *event, uint64_t weight)
{
	struct stat_group *group = event->group;

	event->public.flags |= PMCSTAT_EVENT_SAMPLING;
	if (!group->has_samples) {
		group->has_samples = true;
		group->first_weight = weight;
		group->first->public.flags |= PMCSTAT_EVENT_SAMPLING;
	}
	if (weight != group->first_weight)
		stat_group_set_uneven(group);
}

/* Copies what the log says of a PMC, and leaves what depends on its samples. */
static void update_copy(struct stat_event *copy, const struct stat_event *event)
{
	struct pmcstat_event counted = copy->public;

	copy->public = event->public;
	copy->public.samples = counted.samples;
	copy->public.weight = counted.weight;
	copy->public.flags &= PMCSTAT_EVENT_SAMPLING | PMCSTAT_EVENT_FREQUENCY;
	copy->public.flags |= counted.flags;
	copy->hides_user_frames = event->hides_user_frames;
	copy->status = event->status;
	copy->allocated_ns = event->allocated_ns;
	copy->released_ns = event->released_ns;
	copy->duplicates = event->duplicates;
}

int stat_events_copy(struct pmcstat_profile *result)
{
	const struct stat_event *event;

	STAT_FOR_EACH_POINTER(event, &result->source->events.objects) {
		struct stat_event *copy = STAT_SET_GET(
			&result->events, struct stat_event, &event->key);

		/* An event has no group if memory ran out while it was added. */
		if (!copy || !event->group ||
		    (!copy->group &&
		     join_group(result, copy, &event->group->key))) {
			errno = ENOMEM;
			return -1;
		}
		update_copy(copy, event);
	}
	return 0;
}

static int add_allocate(struct pmcstat_profile *profile,
			const struct pmclog_record_allocate *record)
{
	bool samples = PMC_IS_SAMPLING_MODE(PMC_ID_TO_MODE(record->pmcid));
	struct stat_event *event = get_event(
		profile, record->handle,
		pmclog_text_of(record, record->spec_offset), !samples);

	if (!event)
		return -1;
	event->public.pmcid = record->pmcid;
	event->public.rate = record->value;
	event->allocated_ns = record->record.time_ns;
	event->hides_user_frames = (record->flags & PMC_F_USERSTACK) &&
				   !(record->flags & PMC_F_USERCALLCHAIN);
	if (samples)
		event->public.flags |= PMCSTAT_EVENT_SAMPLING;
	if (record->module_flags & HWPMC_F_FREQUENCY)
		event->public.flags |= PMCSTAT_EVENT_FREQUENCY;
	return stat_overlap_allocate(profile, event, record);
}

int stat_event_add_record(struct pmcstat_profile *profile,
			  const struct hwpmc_record *record)
{
	const struct hwpmc_record_throttle *throttle = (const void *)record;
	const struct pmclog_record_status *status = (const void *)record;
	uint32_t type = HWPMC_RECORD_TYPE(record->header);
	struct stat_event *event;

	if (type == PMCLOG_RECORD_ALLOCATE)
		return add_allocate(profile, (const void *)record);
	event = stat_event_get(profile, type == PMCLOG_RECORD_STATUS ?
						status->handle :
						throttle->handle);
	if (!event)
		return -1;
	if (type == PMCLOG_RECORD_STATUS) {
		event->status = *status;
		event->released_ns = record->time_ns;
	} else {
		event->skipped += throttle->skipped;
		event->stopped_ns += throttle->stopped_ns;
	}
	/*
	 * A truncated log lacks STATUS records, and a full ring may have
	 * dropped THROTTLE records. Use the larger of the two figures.
	 */
	event->public.skipped = MAX(event->skipped, event->status.skipped);
	event->public.stopped_ns =
		MAX(event->stopped_ns, event->status.throttled_ns);
	return 0;
}

const struct pmcstat_event *
pmcstat_profile_event(const struct pmcstat_profile *profile, size_t index)
{
	return stat_vector_pointer(&profile->events.objects, index);
}
