// SPDX-License-Identifier: BSD-2-Clause
/*
 * Words the warnings that say why a report is incomplete and what to do about
 * it. The public interface calls them limits.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "profile.h"

/* Warns unless count is zero. The message starts with the count. */
#define WARN_COUNT(sink, kind, count, remedy, format, ...)                     \
	((count) ? stat_warn(sink, kind, count, remedy, "%" PRIu64 " " format, \
			     count, ##__VA_ARGS__) :                           \
		   (void)0)

static void warn_of_status(const struct stat_warning_sink *sink,
			   const struct stat_event *event, uint32_t status)
{
	/*
	 * Throttling has a warning of its own, and NO_TARGETS is how a run
	 * normally ends.
	 */
	status &= ~(HWPMC_STATUS_NO_TARGETS | HWPMC_STATUS_THROTTLED);
	for (uint32_t bit = 1; bit; bit <<= 1)
		if (status & bit)
			stat_warn(sink, PMCSTAT_LIMIT_COUNTER, 0,
				  pmc_describe_status(bit),
				  "the samples of %s are incomplete",
				  event->public.spec);
}

/* The samples and the time that the PMCs of one group lost, added up. */
struct group_losses {
	uint64_t skipped;
	uint64_t stopped_ns;
	uint64_t duplicates;
	uint32_t status;
	/* the one with the largest stopped_share() */
	const struct stat_event *worst;
};

/*
 * Returns the fraction of a PMC's running time for which the kernel stopped it,
 * or 0 if that is unknown. A process PMC runs only while its threads do, so its
 * running time can be estimated only if it samples at a frequency.
 */
static double stopped_share(const struct stat_event *event)
{
	const struct pmcstat_event *public = &event->public;
	double stopped_ns = (double)public->stopped_ns, all_ns = 0;

	if (event->released_ns == UINT64_MAX)
		return 0;
	if (stat_event_is_system(event))
		all_ns = (double)event->released_ns -
			 (double)event->allocated_ns;
	else if ((public->flags & PMCSTAT_EVENT_FREQUENCY) && public->rate &&
		 event->status.overflows)
		all_ns = stopped_ns + 1e9 *
					      (double)(event->status.overflows +
						       public->skipped) /
					      (double)public->rate;
	return all_ns > 0 ? MIN(stopped_ns / all_ns, 1) : 0;
}

static void add_losses(struct group_losses *losses,
		       const struct stat_event *event)
{
	/*
	 * At a frequency the module chooses each period anyway, so skipped
	 * periods are no loss to the user.
	 */
	if (!(event->public.flags & PMCSTAT_EVENT_FREQUENCY))
		losses->skipped += event->public.skipped;
	losses->stopped_ns += event->public.stopped_ns;
	losses->duplicates += event->duplicates;
	losses->status |= event->status.status;
	if (stopped_share(event) >
	    (losses->worst ? stopped_share(losses->worst) : 0))
		losses->worst = event;
}

static void describe_share(char *text, size_t size,
			   const struct stat_event *event)
{
	double percent = MAX(100 * stopped_share(event), 0.1);

	if (stat_event_is_system(event))
		snprintf(text, size, " (up to %.1f%% of the time, on CPU %u)",
			 percent, PMC_ID_TO_CPU(event->public.pmcid));
	else
		snprintf(text, size, " (about %.1f%% of the time)", percent);
}

static void warn_of_group(const struct stat_warning_sink *sink,
			  const struct stat_event *event,
			  const struct group_losses *losses)
{
	static const char *const slower =
		"sample less often, with a larger -n or a lower --freq";
	const char *spec = event->public.spec;
	char share[64] = "";

	WARN_COUNT(sink, PMCSTAT_LIMIT_THROTTLED, losses->skipped, slower,
		   "samples of %s were skipped by throttling", spec);
	if (losses->worst)
		describe_share(share, sizeof(share), losses->worst);
	if (losses->stopped_ns)
		stat_warn(
			sink, PMCSTAT_LIMIT_THROTTLED, 0, slower,
			"the kernel stopped %s for up to %.3f ms in all%s, and the events of that time are missing",
			spec, losses->stopped_ns / 1e6, share);
	WARN_COUNT(
		sink, PMCSTAT_LIMIT_OVERLAP, losses->duplicates,
		"one sampler of an event is enough",
		"samples of %s are left out, since another PMC sampled the same threads",
		spec);
	warn_of_status(sink, event, losses->status);
}

static int warn_of_events(struct pmcstat_profile *profile,
			  const struct stat_warning_sink *sink)
{
	const struct pmcstat_profile *source = stat_profile_source(profile);
	const struct stat_vector *events = &profile->events.objects;
	struct group_losses *all_losses =
		calloc(events->count + 1, sizeof(*all_losses));
	uint64_t lost = 0, denied = source->nr_denied;
	const struct stat_event *event;

	if (!all_losses)
		return stat_fail(profile, "cannot count the events");
	STAT_FOR_EACH_POINTER(event, events) {
		add_losses(&all_losses[event->public.group], event);
		lost += event->status.lost;
		/* warn_of_status() then gives this warning, with the event. */
		if (event->status.status & HWPMC_STATUS_DENIED)
			denied = 0;
	}
	/*
	 * A truncated log lacks STATUS records, and a full ring may lack its
	 * last LOST record. Use the larger of the two counts.
	 */
	lost = MAX(lost, source->lost_samples);
	WARN_COUNT(sink, PMCSTAT_LIMIT_LOST_SAMPLES, lost,
		   "sample less often, or record with a larger --ring-size",
		   "samples were lost because a ring was full");
	WARN_COUNT(
		sink, PMCSTAT_LIMIT_LOST_RECORDS, source->lost_others,
		"record with a larger --ring-size",
		"records of mappings and processes were lost, so names may be absent or out of date");
	STAT_FOR_EACH_POINTER(event, events)
		warn_of_group(sink, event, &all_losses[event->public.index]);
	if (denied)
		stat_warn(sink, PMCSTAT_LIMIT_COUNTER, denied,
			  pmc_describe_status(HWPMC_STATUS_DENIED),
			  "a process was not followed to its end");
	free(all_losses);
	return 0;
}

static void warn_of_stacks(const struct pmcstat_profile *profile,
			   const struct stat_warning_sink *sink)
{
	WARN_COUNT(sink, PMCSTAT_LIMIT_STACK_TRUNCATED,
		   profile->totals.truncated,
		   "record with a greater --stack-depth",
		   "of %" PRIu64 " stacks were cut short at the depth limit",
		   profile->totals.samples);
	WARN_COUNT(
		sink, PMCSTAT_LIMIT_STACK_BROKEN, profile->totals.broken,
		"give all code unwind tables or frame pointers; at a high rate, use a larger --ring-size",
		"of %" PRIu64 " stacks could not be followed to their end",
		profile->totals.samples);
	WARN_COUNT(sink, PMCSTAT_LIMIT_GMON, profile->totals.gmon_saturated,
		   "use -e for wide buckets, or -F",
		   "samples did not fit in the gmon files' 16-bit buckets");
	WARN_COUNT(
		sink, PMCSTAT_LIMIT_GMON, profile->totals.gmon_omitted,
		"use -G or -F to see them",
		"samples are in no gmon file, since their code has no image");
}

static void warn_of_unreadable(const struct stat_warning_sink *sink,
			       const struct stat_unnamed *unnamed)
{
	const struct stat_image *image = unnamed->image;
	char id[STAT_ID_TEXT_BYTES];

	stat_identity_text(&image->key.identity, id);
	if (image->state == STAT_IMAGE_REPLACED)
		stat_warn(
			sink, PMCSTAT_LIMIT_IMAGE_REPLACED, unnamed->samples,
			"record again, or put the original under a folder named with -r",
			"%s has changed since it was recorded (%s%s), so its names are left out (%" PRIu64
			" samples)",
			image->key.path,
			id[0] ? "its build-id was " :
				"it has no build-id, and its size or time differs",
			id, unnamed->samples);
	else
		stat_warn(
			sink, PMCSTAT_LIMIT_IMAGE_MISSING, unnamed->samples,
			"put a copy under a folder named with -r, or read the log where it was recorded",
			"cannot read %s%s%s: %s (%" PRIu64 " samples)",
			image->key.path, id[0] ? " with build-id " : "", id,
			image->error == ENOEXEC ? "not an ELF program" :
						  strerror(image->error),
			unnamed->samples);
}

static const char *naming_remedy(const struct stat_image *image)
{
	if (image->key.kind == STAT_IMAGE_KERNEL)
		return "record as a user who may see the kernel's addresses";
	if (!stat_image_is_file(image))
		return "have the JIT write /tmp/perf-PID.map while it is recorded";
	if (stat_symbols_are_full(image->symbols))
		return "give its assembly functions a .type and a .size";
	return "install its debug symbols, set DEBUGINFOD_URLS, or build it without stripping";
}

static void warn_of_image(const struct stat_warning_sink *sink,
			  const struct stat_unnamed *unnamed)
{
	const struct stat_image *image = unnamed->image;
	bool one = unnamed->samples == 1;

	if (stat_image_is_unreadable(image))
		warn_of_unreadable(sink, unnamed);
	else if (image->key.kind == STAT_IMAGE_UNMAPPED)
		WARN_COUNT(sink, PMCSTAT_LIMIT_UNMAPPED, unnamed->samples,
			   "record from before the code is mapped or moved",
			   "%s in no mapping that the log names",
			   one ? "sample lies" : "samples lie");
	else
		WARN_COUNT(sink, PMCSTAT_LIMIT_NO_SYMBOLS, unnamed->samples,
			   naming_remedy(image), "sample%s in %s %s no symbol",
			   one ? "" : "s", image->key.path,
			   one ? "has" : "have");
}

/* Sorts the most sampled first, and then by path. */
static int compare_unnamed(const void *left, const void *right)
{
	const struct stat_unnamed *a = left, *b = right;

	if (a->samples != b->samples || !a->image || !b->image)
		return a->samples != b->samples ?
			       STAT_ORDER(b->samples, a->samples) :
			       !a->image - !b->image;
	return strcmp(a->image->key.path, b->image->key.path);
}

int pmcstat_profile_limits(struct pmcstat_profile *profile,
			   pmcstat_limit_fn *tell, void *context)
{
	struct stat_warning_sink sink = { tell, context };
	struct stat_vector images = { 0 };

	if (warn_of_events(profile, &sink))
		return -1;
	warn_of_stacks(profile, &sink);
	if (stat_count_unnamed(profile, &images))
		return -1;
	stat_vector_sort(&images, sizeof(struct stat_unnamed), compare_unnamed);
	STAT_FOR_EACH(struct stat_unnamed, unnamed, &images)
		if (unnamed->image)
			warn_of_image(&sink, unnamed);
	stat_catalog_warn(&stat_profile_source(profile)->catalog, &sink);
	stat_vector_free(&images);
	return 0;
}
