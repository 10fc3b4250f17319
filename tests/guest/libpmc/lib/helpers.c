// SPDX-License-Identifier: BSD-2-Clause
/* Implements the helpers that helpers.h declares. */
#include "helpers.h"

pmc_id_t new_counter(uint32_t flags)
{
	pmc_id_t id;

	PMC_OK(pmc_allocate(USER_INSTRUCTIONS, PMC_MODE_TC, flags, PMC_CPU_ANY,
			    &id));
	return id;
}

pmc_id_t new_sampler(uint32_t flags, uint64_t period)
{
	pmc_id_t id;

	PMC_OK(pmc_allocate(USER_INSTRUCTIONS, PMC_MODE_TS, flags, PMC_CPU_ANY,
			    &id, period));
	return id;
}

long long read_count(pmc_id_t id)
{
	pmc_value_t value;

	PMC_OK(pmc_read(id, &value));
	return value;
}

struct hwpmc_status status_of(pmc_id_t id)
{
	struct hwpmc_status status = { .size = sizeof(status) };

	PMC_OK(pmc_get_status(id, &status));
	return status;
}

void measure_spin(pmc_id_t id, uint64_t instructions)
{
	PMC_OK(pmc_start(id));
	spin(instructions);
	PMC_OK(pmc_stop(id));
}

int start_log(const char *path, const struct pmc_log_options *options)
{
	int fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0644);

	CHECK_OK(fd);
	PMC_OK(options ? pmc_configure_log(fd, options) :
			 pmc_configure_logfile(fd));
	return fd;
}

static void add_record(struct log_totals *totals,
		       const struct hwpmc_record *record)
{
	const struct hwpmc_record_sample *sample = (const void *)record;

	totals->records[totals->last_type = type_of(record)]++;
	switch (type_of(record)) {
	case HWPMC_RECORD_SAMPLE:
		/*
		 * Handles ascend, and each one's ALLOCATE record comes before its
		 * samples.
		 */
		CHECK_BETWEEN(sample->handle, 1, totals->allocate.handle);
		totals->weight += sample->weight;
		break;
	case HWPMC_RECORD_LOST:
		totals->lost +=
			((const struct hwpmc_record_lost *)record)->samples;
		break;
	case PMCLOG_RECORD_ALLOCATE:
		totals->allocate =
			*(const struct pmclog_record_allocate *)record;
		break;
	case PMCLOG_RECORD_STATUS:
		totals->status = *(const struct pmclog_record_status *)record;
		break;
	case PMCLOG_RECORD_USERDATA:
		totals->userdata =
			((const struct pmclog_record_userdata *)record)->value;
		break;
	}
}

struct log_totals read_log(int fd, void (*visit)(const struct hwpmc_record *))
{
	struct log_totals totals = { 0 };
	const struct hwpmc_record *record;
	void *parser = pmclog_open(fd);
	enum pmclog_state state;
	uint64_t synced_ns = 0;

	CHECK(parser);
	while ((record = pmclog_next(parser, &state))) {
		CHECK(totals.last_type ||
		      type_of(record) == PMCLOG_RECORD_INITIALIZE);
		CHECK(record->time_ns >= synced_ns ||
		      type_of(record) == PMCLOG_RECORD_SYMBOL);
		if (type_of(record) == PMCLOG_RECORD_SYNC)
			synced_ns = record->time_ns;
		add_record(&totals, record);
		if (visit)
			visit(record);
	}
	if (state != PMCLOG_EOF)
		FAIL("%s", pmclog_error(parser));
	pmclog_close(parser);
	return totals;
}

struct log_totals read_log_file(const char *path,
				void (*visit)(const struct hwpmc_record *))
{
	int fd = open(path, O_RDONLY);
	struct log_totals totals;

	CHECK_OK(fd);
	totals = read_log(fd, visit);
	close(fd);
	return totals;
}
