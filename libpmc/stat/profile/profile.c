// SPDX-License-Identifier: BSD-2-Clause
/*
 * Opens, resets and closes a profile, and passes each record to the file that
 * handles its type.
 */
#include "profile.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "../../sized.h"
#include "query.h"

#define DEFAULT_DEPTH 16
#define KNOWN_FLAGS   (2 * PMCSTAT_F_STORE - 1)

int stat_fail(struct pmcstat_profile *profile, const char *format, ...)
{
	char what[sizeof(profile->error) - 64];
	int error = errno;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(what, sizeof(what), format, arguments);
	va_end(arguments);
	snprintf(profile->error, sizeof(profile->error), "%s: %s", what,
		 strerror(error));
	pmcstat_safe_text(profile->error, sizeof(profile->error),
			  profile->error);
	errno = error;
	return -1;
}

const char *pmcstat_profile_error(const struct pmcstat_profile *profile)
{
	return profile->error;
}

static int set_options(struct pmcstat_profile *profile,
		       const struct pmcstat_options *given)
{
	struct pmcstat_options *options = &profile->options;
	struct stat_catalog *catalog = &profile->catalog;

	if (sized_copy_options(options, sizeof(*options), given))
		return -1;
	if (options->flags & ~KNOWN_FLAGS) {
		errno = EINVAL;
		return -1;
	}
	if (!options->depth)
		options->depth = DEFAULT_DEPTH;
	catalog->progress = options->progress;
	catalog->context = options->context;
	catalog->root = stat_set_string(&catalog->strings,
					options->root ? options->root : "");
	if (!catalog->root)
		return -1;
	return stat_id_list_init(&profile->cpus, options->cpus,
				 options->nr_cpus);
}

struct pmcstat_profile *
pmcstat_profile_open(const struct pmcstat_options *options)
{
	struct pmcstat_profile *profile = calloc(1, sizeof(*profile));

	if (!profile)
		return NULL;
	profile->tasks.names = &profile->catalog.strings;
	profile->images_layer =
		stat_tasks_add_layer(&profile->tasks, NULL, NULL);
	profile->symbols_layer =
		stat_tasks_add_layer(&profile->tasks, NULL, NULL);
	stat_queue_init(profile);
	if (set_options(profile, options)) {
		pmcstat_profile_close(profile);
		return NULL;
	}
	return profile;
}

void pmcstat_profile_reset(struct pmcstat_profile *profile)
{
	struct stat_process *process;
	struct stat_event *event;

	STAT_FOR_EACH_POINTER(process, &profile->processes) {
		process->public.samples = 0;
		stat_process_put(&profile->tasks, process);
	}
	STAT_FOR_EACH_POINTER(event, &profile->events.objects)
		event->public.samples = event->public.weight = 0;
	stat_vector_free(&profile->processes);
	stat_set_free(&profile->stacks);
	stat_set_free(&profile->callers);
	stat_store_free(&profile->store);
	stat_vector_free(&profile->queried_counts);
	profile->generation++;
	if (profile->source)
		stat_result_reset(profile);
}

void pmcstat_profile_close(struct pmcstat_profile *profile)
{
	if (!profile)
		return;
	pmcstat_profile_reset(profile);
	stat_queue_free(profile);
	stat_tasks_clear(&profile->tasks);
	stat_locations_free(profile);
	stat_set_free(&profile->events);
	stat_set_free(&profile->groups);
	stat_overlap_clear(profile);
	stat_catalog_free(&profile->catalog);
	stat_vector_free(&profile->cpus);
	stat_vector_free(&profile->scratch);
	stat_vector_free(&profile->frames);
	stat_vector_free(&profile->pcs);
	free(profile);
}

static bool is_kept(const struct pmcstat_profile *profile,
		    const struct hwpmc_record_sample *sample)
{
	const struct pmcstat_options *options = &profile->options;
	uint64_t ns = sample->record.time_ns;
	uint64_t elapsed = ns > profile->start_ns ? ns - profile->start_ns : 0;

	if (elapsed < options->from_ns ||
	    (options->to_ns && elapsed >= options->to_ns))
		return false;
	if ((options->flags & PMCSTAT_F_TID) && sample->tid != options->tid)
		return false;
	return stat_id_list_allows(&profile->cpus, sample->record.cpu);
}

static int add_other_record(struct pmcstat_profile *profile,
			    const struct hwpmc_record *record)
{
	const struct hwpmc_record_lost *lost = (const void *)record;

	switch (HWPMC_RECORD_TYPE(record->header)) {
	case HWPMC_RECORD_LOST:
		profile->lost_samples += lost->samples;
		profile->lost_others += lost->others;
		return 0;
	case HWPMC_RECORD_DENIED:
		profile->nr_denied++;
		return 0;
	case HWPMC_RECORD_THROTTLE:
	case PMCLOG_RECORD_ALLOCATE:
	case PMCLOG_RECORD_STATUS:
		return stat_event_add_record(profile, record);
	case PMCLOG_RECORD_START:
	case PMCLOG_RECORD_STOP:
		stat_overlap_run(profile, (const void *)record);
		return 0;
	case PMCLOG_RECORD_ATTACH:
	case PMCLOG_RECORD_DETACH:
		if (stat_overlap_attach(profile, (const void *)record))
			return -1;
		return stat_profile_add_change(profile, record);
	default:
		return stat_profile_add_change(profile, record);
	}
}

/*
 * Logs can be concatenated. Each has its own handles and its own start of time,
 * so the samples of the one before are counted first.
 */
static int start_log(struct pmcstat_profile *profile,
		     const struct hwpmc_record *record)
{
	int result = profile->nr_logs ? pmcstat_profile_flush(profile) : 0;

	stat_overlap_clear(profile);
	profile->nr_logs++;
	profile->generation++;
	profile->start_ns = record->time_ns;
	return result;
}

int pmcstat_profile_add(struct pmcstat_profile *profile,
			const struct hwpmc_record *record)
{
	const struct hwpmc_record_sample *sample = (const void *)record;

	if (profile->source) {
		errno = EINVAL;
		return stat_fail(profile,
				 "the result of a query takes no records");
	}
	if (!profile->nr_records++)
		profile->start_ns = record->time_ns;
	switch (HWPMC_RECORD_TYPE(record->header)) {
	case HWPMC_RECORD_SAMPLE:
		if (!is_kept(profile, sample) ||
		    stat_overlap_drops(profile, sample))
			return 0;
		return stat_queue_add(profile, sample);
	case PMCLOG_RECORD_INITIALIZE:
		return start_log(profile, record);
	case PMCLOG_RECORD_SYNC:
		return stat_queue_release(profile, record->time_ns);
	default:
		return add_other_record(profile, record) ?
			       stat_fail(profile, "cannot keep a record") :
			       0;
	}
}

int pmcstat_profile_flush(struct pmcstat_profile *profile)
{
	return profile->source ? 0 : stat_queue_release(profile, UINT64_MAX);
}
