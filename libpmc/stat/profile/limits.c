// SPDX-License-Identifier: BSD-2-Clause
/* How much of the log could be used, and what to do about the rest. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "profile.h"

/* An image's leaves that have no name. */
struct tally {
	const struct stat_image *image; /* NULL if all its sites have names */
	uint64_t samples;
};

static int tally_images(struct pmcstat_profile *profile,
			struct stat_vector *tallies)
{
	struct tally *all = stat_vector_grow(
		tallies, sizeof(*all), profile->catalog.images.objects.count);
	struct stat_site *site;

	if (!all)
		return stat_fail(profile, "cannot count the images");
	STAT_FOR_EACH_POINTER(site, &profile->sites.objects) {
		struct tally *tally = &all[stat_set_index(site->key.image)];

		if (stat_site_name(site)) {
			stat_vector_free(tallies);
			return stat_fail(profile, "cannot name an address");
		}
		if (site->frame.function->flags & PMCSTAT_FUNCTION_NAMED)
			continue;
		tally->image = site->key.image;
		tally->samples += site->samples;
	}
	return 0;
}

static bool is_unreadable(const struct stat_image *image)
{
	return image->state == STAT_IMAGE_MISSING ||
	       image->state == STAT_IMAGE_REPLACED;
}

int pmcstat_profile_statistics(struct pmcstat_profile *profile,
			       struct pmcstat_statistics *statistics)
{
	struct pmcstat_statistics sums = {
		.size = MIN(statistics->size, sizeof(sums)),
		.exec_elf = profile->tasks.nr_execs,
		.samples_total = profile->totals.samples,
	};
	struct stat_vector tallies = { 0 };
	const struct stat_image *image;

	if (sums.size <= sizeof(sums.size)) {
		errno = EINVAL;
		return stat_fail(profile, "the statistics' size is not set");
	}
	if (tally_images(profile, &tallies))
		return -1;
	STAT_FOR_EACH(struct tally, tally, &tallies) {
		if (!tally->image)
			continue;
		if (tally->image->key.kind == STAT_IMAGE_UNMAPPED)
			sums.samples_unclaimed += tally->samples;
		else if (is_unreadable(tally->image))
			sums.samples_unknown_object += tally->samples;
		else
			sums.samples_unknown_function += tally->samples;
	}
	stat_vector_free(&tallies);
	sums.dubious_frames = sums.samples_unclaimed;
	STAT_FOR_EACH_POINTER(image, &profile->catalog.images.objects) {
		if (!is_unreadable(image))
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

/* Tells of a limit if any sample suffers from it. */
#define TELL_COUNT(teller, kind, count, remedy, format, ...)                \
	((count) ? stat_tell(teller, kind, count, remedy,                   \
			     "%" PRIu64 " " format, count, ##__VA_ARGS__) : \
		   (void)0)

static void tell_counter(const struct stat_teller *teller,
			 const struct stat_event *event, uint32_t status)
{
	/* Throttling has its own line, and the end of a run is no problem. */
	status &= ~(HWPMC_STATUS_NO_TARGETS | HWPMC_STATUS_THROTTLED);
	for (uint32_t bit = 1; bit; bit <<= 1)
		if (status & bit)
			stat_tell(teller, PMCSTAT_LIMIT_COUNTER, 0,
				  pmc_describe_status(bit),
				  "the samples of %s are incomplete",
				  event->public.spec);
}

/* What the PMCs of one group went through, together. */
struct trouble {
	uint64_t skipped;
	uint64_t stopped_ns;
	uint64_t duplicates;
	uint32_t status;
	const struct stat_event *worst; /* by its stopped_share() */
};

/*
 * The part of its time for which the kernel stopped a PMC, or 0 if the log does
 * not tell. A process's PMC runs only while its threads do, and only a frequency
 * says how long that was.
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

static void add_trouble(struct trouble *trouble, const struct stat_event *event)
{
	/* With a frequency the module chooses the periods, skipped or not. */
	if (!(event->public.flags & PMCSTAT_EVENT_FREQUENCY))
		trouble->skipped += event->public.skipped;
	trouble->stopped_ns += event->public.stopped_ns;
	trouble->duplicates += event->duplicates;
	trouble->status |= event->status.status;
	if (stopped_share(event) >
	    (trouble->worst ? stopped_share(trouble->worst) : 0))
		trouble->worst = event;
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

static void tell_group(const struct stat_teller *teller,
		       const struct stat_event *event,
		       const struct trouble *trouble)
{
	static const char *const slower =
		"sample less often, with a larger -n or a lower --freq";
	const char *spec = event->public.spec;
	char share[64] = "";

	TELL_COUNT(teller, PMCSTAT_LIMIT_THROTTLED, trouble->skipped, slower,
		   "samples of %s were skipped by throttling", spec);
	if (trouble->worst)
		describe_share(share, sizeof(share), trouble->worst);
	if (trouble->stopped_ns)
		stat_tell(
			teller, PMCSTAT_LIMIT_THROTTLED, 0, slower,
			"the kernel stopped %s for up to %.3f ms in all%s, and the events of that time are missing",
			spec, trouble->stopped_ns / 1e6, share);
	TELL_COUNT(
		teller, PMCSTAT_LIMIT_OVERLAP, trouble->duplicates,
		"one sampler of an event is enough",
		"samples of %s are left out, since another PMC sampled the same threads",
		spec);
	tell_counter(teller, event, trouble->status);
}

static int tell_events(struct pmcstat_profile *profile,
		       const struct stat_teller *teller)
{
	const struct stat_vector *events = &profile->events.objects;
	struct trouble *troubles = calloc(events->count + 1, sizeof(*troubles));
	uint64_t lost = 0, denied = profile->totals.denied;
	const struct stat_event *event;

	if (!troubles)
		return stat_fail(profile, "cannot count the events");
	STAT_FOR_EACH_POINTER(event, events) {
		add_trouble(&troubles[event->public.group], event);
		lost += event->status.lost;
		if (event->status.status & HWPMC_STATUS_DENIED)
			denied = 0;
	}
	/* A log that was cut has no totals, and a full ring no last word. */
	lost = MAX(lost, profile->totals.lost_samples);
	TELL_COUNT(teller, PMCSTAT_LIMIT_LOST_SAMPLES, lost,
		   "sample less often, or record with a larger --ring-size",
		   "samples were lost because a ring was full");
	TELL_COUNT(
		teller, PMCSTAT_LIMIT_LOST_RECORDS, profile->totals.lost_others,
		"record with a larger --ring-size",
		"records of mappings and processes were lost, so names may be absent or out of date");
	STAT_FOR_EACH_POINTER(event, events)
		tell_group(teller, event, &troubles[event->public.index]);
	if (denied)
		stat_tell(teller, PMCSTAT_LIMIT_COUNTER, denied,
			  pmc_describe_status(HWPMC_STATUS_DENIED),
			  "a process was not followed to its end");
	free(troubles);
	return 0;
}

static void tell_stacks(const struct pmcstat_profile *profile,
			const struct stat_teller *teller)
{
	TELL_COUNT(teller, PMCSTAT_LIMIT_STACK_TRUNCATED,
		   profile->totals.truncated,
		   "record with a greater --stack-depth",
		   "of %" PRIu64 " stacks were cut short at the depth limit",
		   profile->totals.samples);
	TELL_COUNT(
		teller, PMCSTAT_LIMIT_STACK_BROKEN, profile->totals.broken,
		"give all code unwind tables or frame pointers; at a high rate, use a larger --ring-size",
		"of %" PRIu64 " stacks could not be followed to their end",
		profile->totals.samples);
	TELL_COUNT(teller, PMCSTAT_LIMIT_GMON, profile->totals.gmon_saturated,
		   "use -e for wide buckets, or -F",
		   "samples did not fit in the gmon files' 16-bit buckets");
	TELL_COUNT(
		teller, PMCSTAT_LIMIT_GMON, profile->totals.gmon_omitted,
		"use -G or -F to see them",
		"samples are in no gmon file, since their code has no image");
}

static void tell_unreadable(const struct stat_teller *teller,
			    const struct tally *tally)
{
	const struct stat_image *image = tally->image;
	char id[STAT_ID_TEXT_BYTES];

	stat_identity_text(&image->key.identity, id);
	if (image->state == STAT_IMAGE_REPLACED)
		stat_tell(
			teller, PMCSTAT_LIMIT_IMAGE_REPLACED, tally->samples,
			"record again, or put the original under a folder named with -r",
			"%s has changed since it was recorded (%s%s), so its names are left out (%" PRIu64
			" samples)",
			image->key.path,
			id[0] ? "its build-id was " :
				"it has no build-id, and its size or time differs",
			id, tally->samples);
	else
		stat_tell(
			teller, PMCSTAT_LIMIT_IMAGE_MISSING, tally->samples,
			"put a copy under a folder named with -r, or read the log where it was recorded",
			"cannot read %s%s%s: %s (%" PRIu64 " samples)",
			image->key.path, id[0] ? " with build-id " : "", id,
			image->error == ENOEXEC ? "not an ELF program" :
						  strerror(image->error),
			tally->samples);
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

static void tell_image(const struct stat_teller *teller,
		       const struct tally *tally)
{
	const struct stat_image *image = tally->image;
	bool one = tally->samples == 1;

	if (is_unreadable(image))
		tell_unreadable(teller, tally);
	else if (image->key.kind == STAT_IMAGE_UNMAPPED)
		TELL_COUNT(teller, PMCSTAT_LIMIT_UNMAPPED, tally->samples,
			   "record from before the code is mapped or moved",
			   "%s in no mapping that the log names",
			   one ? "sample lies" : "samples lie");
	else
		TELL_COUNT(teller, PMCSTAT_LIMIT_NO_SYMBOLS, tally->samples,
			   naming_remedy(image), "sample%s in %s %s no symbol",
			   one ? "" : "s", image->key.path,
			   one ? "has" : "have");
}

static int compare_tallies(const void *left, const void *right)
{
	const struct tally *a = left, *b = right;

	if (a->samples != b->samples || !a->image || !b->image)
		return a->samples != b->samples ?
			       STAT_ORDER(b->samples, a->samples) :
			       !a->image - !b->image;
	return strcmp(a->image->key.path, b->image->key.path);
}

int pmcstat_profile_limits(struct pmcstat_profile *profile,
			   pmcstat_limit_fn *tell, void *context)
{
	struct stat_teller teller = { tell, context };
	struct stat_vector tallies = { 0 };

	if (tell_events(profile, &teller))
		return -1;
	tell_stacks(profile, &teller);
	if (tally_images(profile, &tallies))
		return -1;
	stat_vector_sort(&tallies, sizeof(struct tally), compare_tallies);
	STAT_FOR_EACH(struct tally, tally, &tallies)
		if (tally->image)
			tell_image(&teller, tally);
	stat_catalog_limits(&profile->catalog, &teller);
	stat_vector_free(&tallies);
	return 0;
}
