// SPDX-License-Identifier: BSD-2-Clause
/* Counts the samples that have no name, and the execs, for pmcstat's statistics. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "profile.h"

static int add_location(struct stat_unnamed *images,
			struct stat_location *location, uint64_t samples)
{
	struct stat_unnamed *unnamed =
		&images[stat_set_index(location->key.image)];

	if (stat_location_name(location))
		return -1;
	if (!(location->frame.function->flags & PMCSTAT_FUNCTION_NAMED)) {
		unnamed->image = location->key.image;
		unnamed->samples += samples;
	}
	return 0;
}

/* The locations count every sample of the log, including those before a reset. */
static int add_all_locations(const struct pmcstat_profile *profile,
			     struct stat_unnamed *images)
{
	struct stat_location *location;

	STAT_FOR_EACH_POINTER(location, &profile->locations.objects)
		if (add_location(images, location, location->samples))
			return -1;
	return 0;
}

/* A result has only those of its source's locations that are in its stacks. */
static int add_stack_locations(const struct pmcstat_profile *result,
			       struct stat_unnamed *images)
{
	const struct stat_stack *stack;

	STAT_FOR_EACH_POINTER(stack, &result->stacks.objects) {
		if (add_location(images, stack->key.leaf,
				 stack->counts.samples))
			return -1;
		for (size_t i = 0; i < stack->key.nr_callers; i++)
			if (add_location(images, stack->key.callers[i], 0))
				return -1;
	}
	return 0;
}

int stat_count_unnamed(struct pmcstat_profile *profile,
		       struct stat_vector *images)
{
	const struct stat_catalog *catalog =
		&stat_profile_source(profile)->catalog;
	struct stat_unnamed *all = stat_vector_grow(
		images, sizeof(*all), catalog->images.objects.count);

	if (!all)
		return stat_fail(profile, "cannot count the images");
	if (profile->source ? add_stack_locations(profile, all) :
			      add_all_locations(profile, all)) {
		stat_vector_free(images);
		return stat_fail(profile, "cannot name an address");
	}
	return 0;
}

int pmcstat_profile_statistics(struct pmcstat_profile *profile,
			       struct pmcstat_statistics *statistics)
{
	const struct pmcstat_profile *source = stat_profile_source(profile);
	struct pmcstat_statistics sums = {
		.size = MIN(statistics->size, sizeof(sums)),
		.exec_elf = source->tasks.nr_execs,
		.samples_total = profile->totals.samples,
	};
	struct stat_vector images = { 0 };
	const struct stat_image *image;

	if (sums.size <= sizeof(sums.size)) {
		errno = EINVAL;
		return stat_fail(profile, "the statistics' size is not set");
	}
	if (stat_count_unnamed(profile, &images))
		return -1;
	STAT_FOR_EACH(struct stat_unnamed, unnamed, &images) {
		if (!unnamed->image)
			continue;
		if (unnamed->image->key.kind == STAT_IMAGE_UNMAPPED)
			sums.samples_unclaimed += unnamed->samples;
		else if (stat_image_is_unreadable(unnamed->image))
			sums.samples_unknown_object += unnamed->samples;
		else
			sums.samples_unknown_function += unnamed->samples;
	}
	stat_vector_free(&images);
	sums.dubious_frames = sums.samples_unclaimed;
	STAT_FOR_EACH_POINTER(image, &source->catalog.images.objects) {
		if (!stat_image_is_unreadable(image))
			continue;
		sums.exec_elf -= image->execs;
		if (image->error == ENOEXEC)
			sums.exec_errors += image->execs;
		else
			sums.exec_unknown += image->execs;
	}
	memcpy(statistics, &sums, sums.size);
	return 0;
}
