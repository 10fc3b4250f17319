// SPDX-License-Identifier: BSD-2-Clause
/*
 * Matches samples against the conditions of pmc filter. Conditions on names
 * need the names at each sample's time, so then the records go through a
 * pmcstat_stream.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "common/tool.h"
#include "sample_filter.h"

/* Whether the PMC with this handle has one of the events of -e. */
struct event_match {
	uint32_t handle;
	bool match;
};

static void match_event(struct sample_filter *filter,
			const struct pmclog_record_allocate *pmc)
{
	const char *spec = pmclog_text_of(pmc, pmc->spec_offset);
	struct event_match *event =
		STAT_HASHMAP_FIND(&filter->event_matches, &pmc->handle);

	if (!event) {
		event = must(malloc(sizeof(*event)));
		event->handle = pmc->handle;
		if (STAT_HASHMAP_ADD(&filter->event_matches, &event->handle,
				     event))
			die(EX_OSERR, "out of memory");
	}
	event->match = false;
	for (size_t i = 0; i < filter->events.count; i++)
		event->match |= text_names_event(filter->events.list[i], spec);
}

static bool allows_event(const struct sample_filter *filter, uint32_t handle)
{
	const struct event_match *event =
		STAT_HASHMAP_FIND(&filter->event_matches, &handle);

	return !filter->events.count || (event && event->match);
}

static bool allows_name(const struct words *words, const char *name)
{
	for (size_t i = 0; name && i < words->count; i++)
		if (strstr(name, words->list[i]))
			return true;
	return !words->count;
}

static bool allows_id(const struct ids *ids, int32_t id)
{
	for (size_t i = 0; i < ids->count; i++)
		if (ids->list[i] == id)
			return true;
	return !ids->count;
}

static bool should_keep(struct sample_filter *filter,
			const struct hwpmc_record_sample *sample,
			const struct pmcstat_task_names *names)
{
	bool match = allows_id(&filter->pids, sample->pid) &&
		     allows_id(&filter->tids, sample->tid) &&
		     allows_event(filter, sample->handle) &&
		     allows_name(&filter->processes, names->process) &&
		     allows_name(&filter->threads, names->thread);

	filter->nr_samples++;
	filter->nr_matches += match;
	return match != filter->invert;
}

static int take_record(void *context, const struct hwpmc_record *record,
		       const struct pmcstat_task_names *names)
{
	unsigned int type = HWPMC_RECORD_TYPE(record->header);
	struct sample_filter *filter = context;

	if (type == PMCLOG_RECORD_ALLOCATE)
		match_event(filter, (const void *)record);
	if (type == HWPMC_RECORD_SAMPLE &&
	    !should_keep(filter, (const void *)record, names))
		return 0;
	if (!filter->error && pmclog_writer_add(filter->writer, record))
		filter->error = errno;
	return 0;
}

bool sample_filter_has_conditions(const struct sample_filter *filter)
{
	return filter->events.count || filter->processes.count ||
	       filter->threads.count || filter->pids.count ||
	       filter->tids.count;
}

void sample_filter_start(struct sample_filter *filter, int fd)
{
	filter->writer = must(pmclog_writer_open(fd, PMCLOG_FORMAT_LINUX));
	if (filter->processes.count || filter->threads.count)
		filter->stream = must(pmcstat_stream_open(take_record, filter));
}

void sample_filter_add(struct sample_filter *filter,
		       const struct hwpmc_record *record)
{
	static const struct pmcstat_task_names no_names;

	if (!filter->stream)
		take_record(filter, record, &no_names);
	else if (pmcstat_stream_add(filter->stream, record))
		die(EX_OSERR, "out of memory");
}

void sample_filter_finish(struct sample_filter *filter)
{
	struct event_match *event;

	if (filter->stream && pmcstat_stream_flush(filter->stream))
		die(EX_OSERR, "out of memory");
	pmcstat_stream_close(filter->stream);
	if (pmclog_writer_close(filter->writer) && !filter->error)
		filter->error = errno;
	STAT_HASHMAP_FOR_EACH(event, &filter->event_matches)
		free(event);
	stat_hashmap_free(&filter->event_matches);
}
