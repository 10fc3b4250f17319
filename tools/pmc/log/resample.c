// SPDX-License-Identifier: BSD-2-Clause
/*
 * Converts a log to FreeBSD's format, repeating or dropping samples so that
 * their number follows their weight. The log is read twice: first for the
 * totals, and then to write it.
 */
#include <errno.h>
#include <unistd.h>

#include <libpmcstat.h>

#include "common/tool.h"
#include "resample.h"

static void *read_from_start(int fd)
{
	lseek(fd, 0, SEEK_SET);
	return must(pmclog_open(fd));
}

static const struct hwpmc_record *next_record(void *parser)
{
	enum pmclog_state state;
	const struct hwpmc_record *record = pmclog_next(parser, &state);

	if (!record && state == PMCLOG_ERROR)
		die(EX_IOERR, "cannot read the temporary copy of the log: %s",
		    pmclog_error(parser));
	return record;
}

static void check(int result)
{
	if (result)
		die(EX_OSERR, "cannot convert the weights: %m");
}

int resample_log(int from_fd, int to_fd)
{
	struct pmcstat_resampler *resampler = must(pmcstat_resampler_open());
	struct pmclog_writer *writer =
		must(pmclog_writer_open(to_fd, PMCLOG_FORMAT_FREEBSD));
	void *parser = read_from_start(from_fd);
	const struct hwpmc_record *record;
	uint64_t copies;
	int error = 0;

	while ((record = next_record(parser)))
		check(pmcstat_resampler_add(resampler, record));
	pmclog_close(parser);

	parser = read_from_start(from_fd);
	while (!error && (record = next_record(parser))) {
		check(pmcstat_resampler_copies(resampler, record, &copies));
		for (; copies && !error; copies--)
			if (pmclog_writer_add(writer, record))
				error = errno;
	}
	pmclog_close(parser);
	pmcstat_resampler_close(resampler);
	return pmclog_writer_close(writer) && !error ? errno : error;
}
