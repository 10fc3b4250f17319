// SPDX-License-Identifier: BSD-2-Clause
/*
 * Takes any bytes as a log, through both readers and both writers, and writes
 * its profile in each format.
 */
#include <libpmcstat.h>

#include "fuzzer.h"

static void see_limit(void *context, const struct pmcstat_limit *limit)
{
	(void)context;
	expect_plain_line(limit->problem);
	expect_plain_line(limit->remedy);
}

static int add_samples(void *total, const struct pmcstat_stack *stack)
{
	assert(stack->nr_frames);
	*(uint64_t *)total += stack->samples;
	return 0;
}

static void report(struct pmcstat_profile *profile)
{
	static int (*const writers[])(struct pmcstat_profile *, FILE *) = {
		pmcstat_write_callgraph,  pmcstat_write_callgrind,
		pmcstat_write_folded,	  pmcstat_write_pprof,
		pmcstat_write_flamegraph, pmcstat_write_gmon_map,
	};
	const struct pmcstat_event *event;
	FILE *out = fopen("/dev/null", "w");
	uint64_t total = 0;

	for (size_t i = 0; i < sizeof(writers) / sizeof(*writers); i++)
		if (writers[i](profile, out))
			abort();
	fclose(out);
	if (pmcstat_profile_limits(profile, see_limit, NULL) ||
	    pmcstat_profile_stacks(profile, 0, add_samples, &total))
		abort();
	for (size_t i = 0; (event = pmcstat_profile_event(profile, i)); i++)
		total -= event->samples;
	assert(total == 0);
}

/* What must be the same in a log and in the copy that is written from it. */
struct summary {
	size_t nr_samples;
	uint64_t sections_hash;
};

static void summarize(struct summary *summary,
		      const struct hwpmc_record *record)
{
	const struct hwpmc_record_sample *sample = (const void *)record;
	const struct hwpmc_section *section = NULL;
	size_t bytes = 0;

	if (HWPMC_RECORD_TYPE(record->header) != HWPMC_RECORD_SAMPLE)
		return;
	summary->nr_samples++;
	while ((section = pmclog_next_section(sample, section)))
		bytes += HWPMC_SECTION_BYTES(section->data_bytes);
	assert(bytes == pmclog_sections_bytes(sample));
	for (size_t i = 0; i < bytes; i++)
		summary->sections_hash =
			31 * summary->sections_hash + 1 +
			((const uint8_t *)pmclog_sections_of(sample))[i];
}

/* A log that libpmc wrote opens whole. FreeBSD's format has no sections. */
static void expect_copy(int fd, enum pmclog_format format,
			const struct summary *written)
{
	void *parser = pmclog_open(fd);
	struct summary found = { 0 };
	const struct hwpmc_record *record;
	enum pmclog_state state;

	if (lseek(fd, 0, SEEK_CUR) > 0) {
		lseek(fd, 0, SEEK_SET);
		while ((record = pmclog_next(parser, &state)))
			summarize(&found, record);
		assert(state == PMCLOG_EOF && !pmclog_unread_bytes(parser));
	}
	assert(found.nr_samples == written->nr_samples);
	assert(found.sections_hash ==
	       (format == PMCLOG_FORMAT_LINUX ? written->sections_hash : 0));
	pmclog_close(parser);
	close(fd);
}

static void read_records(const uint8_t *data, size_t size)
{
	struct pmcstat_profile *profile = pmcstat_profile_open(NULL);
	int in = file_of(data, size), out = file_of("", 0);
	enum pmclog_format format = size / 8 % 2 ? PMCLOG_FORMAT_LINUX :
						   PMCLOG_FORMAT_FREEBSD;
	struct pmclog_writer *writer = pmclog_writer_open(out, format);
	struct summary written = { 0 };
	void *parser = pmclog_open(in);
	const struct hwpmc_record *record;
	enum pmclog_state state;

	while ((record = pmclog_next(parser, &state))) {
		if (pmcstat_profile_add(profile, record))
			abort();
		if (pmclog_writer_add(writer, record))
			expect_plain_line(pmc_last_error());
		else
			summarize(&written, record);
	}
	if (state == PMCLOG_ERROR)
		expect_plain_line(pmclog_error(parser));
	if (pmcstat_profile_flush(profile) || pmclog_writer_close(writer))
		abort();
	report(profile);
	expect_copy(out, format, &written);
	pmcstat_profile_close(profile);
	pmclog_close(parser);
	close(in);
}

static size_t count_events(const uint8_t *data, size_t size, size_t piece)
{
	static struct pmclog_ev event;
	void *parser = pmclog_open(PMCLOG_FD_NONE);
	size_t count = 0;

	for (size_t at = 0; at < size; at += piece) {
		if (pmclog_feed(parser, (char *)data + at,
				size - at < piece ? size - at : piece))
			abort();
		do
			count += !pmclog_read(parser, &event);
		while (event.pl_state == PMCLOG_OK ||
		       event.pl_state == PMCLOG_EOF);
		if (event.pl_state == PMCLOG_ERROR)
			break;
	}
	pmclog_close(parser);
	return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	read_records(data, size);
	if (count_events(data, size, size) != count_events(data, size, 61))
		abort();
	return 0;
}
