// SPDX-License-Identifier: BSD-2-Clause
/*
 * Turns weights into repeats of samples, for a log format without weights. Each
 * of the two passes has a profile that follows the PMCs and keeps no stacks.
 * Both see the same records, so their events have the same indexes.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "scale.h"

/* Nothing is named here, so hashes of addresses stand in for functions. */
#define ADDRESS_HASH_BITS 14

struct pmcstat_resampler {
	struct pmcstat_profile *first;
	struct pmcstat_profile *second;
	struct stat_scaler scaler; /* set up when the second pass starts */
};

struct pmcstat_resampler *pmcstat_resampler_open(void)
{
	struct pmcstat_resampler *resampler = calloc(1, sizeof(*resampler));

	if (!resampler)
		return NULL;
	resampler->first = pmcstat_profile_open(NULL);
	resampler->second = pmcstat_profile_open(NULL);
	if (resampler->first && resampler->second)
		return resampler;
	pmcstat_resampler_close(resampler);
	return NULL;
}

void pmcstat_resampler_close(struct pmcstat_resampler *resampler)
{
	if (!resampler)
		return;
	pmcstat_profile_close(resampler->first);
	pmcstat_profile_close(resampler->second);
	stat_scaler_free(&resampler->scaler);
	free(resampler);
}

/*
 * Passes the records about PMCs to the profile. Sets *event to the PMC of a
 * sample that a profile would keep, and otherwise to NULL.
 */
static int add_record(struct pmcstat_profile *profile,
		      const struct hwpmc_record *record,
		      struct stat_event **event)
{
	const struct hwpmc_record_sample *sample = (const void *)record;

	*event = NULL;
	switch (HWPMC_RECORD_TYPE(record->header)) {
	case HWPMC_RECORD_SAMPLE:
		if (stat_overlap_drops(profile, sample))
			return 0;
		*event = stat_event_get(profile, sample->handle);
		return *event ? 0 : -1;
	case PMCLOG_RECORD_INITIALIZE:
	case PMCLOG_RECORD_ALLOCATE:
	case PMCLOG_RECORD_ATTACH:
	case PMCLOG_RECORD_DETACH:
	case PMCLOG_RECORD_START:
	case PMCLOG_RECORD_STOP:
	case PMCLOG_RECORD_STATUS:
		return pmcstat_profile_add(profile, record);
	default:
		return 0;
	}
}

int pmcstat_resampler_add(struct pmcstat_resampler *resampler,
			  const struct hwpmc_record *record)
{
	const struct hwpmc_record_sample *sample = (const void *)record;
	struct stat_event *event;

	if (resampler->scaler.scales) {
		errno = EINVAL;
		return -1;
	}
	if (add_record(resampler->first, record, &event))
		return -1;
	if (!event)
		return 0;
	event->public.samples++;
	event->public.weight += sample->weight;
	stat_event_note_weight(event, sample->weight);
	return 0;
}

static int scale_sample(struct stat_scaler *scaler,
			const struct pmcstat_event *event,
			const struct hwpmc_record_sample *sample,
			uint64_t *copies)
{
	size_t count =
		MIN(sample->nr_kernel + sample->nr_user, HWPMC_DEPTH_MAX);
	const uint64_t *pcs = pmclog_frames_of(sample);
	uint32_t hashes[HWPMC_DEPTH_MAX];

	hashes[0] = 0;
	for (size_t i = 0; i < count; i++)
		hashes[i] = pcs[i] * UINT64_C(0x9e3779b97f4a7c15) >>
			    (64 - ADDRESS_HASH_BITS);
	return stat_scaler_count(scaler, event, sample->weight, hashes,
				 MAX(count, 1), copies);
}

int pmcstat_resampler_copies(struct pmcstat_resampler *resampler,
			     const struct hwpmc_record *record,
			     uint64_t *copies)
{
	const struct pmcstat_event *whole;
	struct stat_event *event;

	if ((!resampler->scaler.scales &&
	     stat_scaler_init(&resampler->scaler, resampler->first)) ||
	    add_record(resampler->second, record, &event))
		return -1;
	*copies = event ||
		  HWPMC_RECORD_TYPE(record->header) != HWPMC_RECORD_SAMPLE;
	if (!event)
		return 0;
	whole = pmcstat_profile_event(resampler->first, event->public.index);
	if (!whole) {
		errno = EINVAL;
		return -1;
	}
	if (!stat_event_needs_scaling(whole))
		return 0;
	return scale_sample(&resampler->scaler, whole, (const void *)record,
			    copies);
}
