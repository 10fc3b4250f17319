// SPDX-License-Identifier: BSD-2-Clause
/* libpmc's ring reader, with whole stacks. */
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "../base/sized.h"
#include "../symbols/elffile.h"
#include "unwinder.h"

/* A reader that never finds the rings empty must still get its tables. */
#define RECORDS_PER_WORK 1024

struct pmcstat_reader {
	struct pmc_rings *rings;
	struct stat_unwinder *unwinder;
	unsigned int nr_since_work;
};

/* The module holds each new image until it is asked for it. */
static void take_image(struct pmcstat_reader *reader,
		       const struct hwpmc_record_map *map)
{
	struct hwpmc_image request = { .size = sizeof(request),
				       .image = map->image };
	int fd;

	if (!map->image || map->image == HWPMC_IMAGE_VDSO)
		return;
	if (stat_map_is_at_path(map))
		request.flags = HWPMC_IMAGE_F_DROP;
	fd = ioctl(pmc_rings_fd(reader->rings), HWPMC_IOC_IMAGE, &request);
	if (fd < 0 || request.flags)
		return;
	stat_unwinder_lend(reader->unwinder, map, fd);
	close(fd);
}

const struct hwpmc_record *pmcstat_reader_next(struct pmcstat_reader *reader)
{
	for (;;) {
		const struct hwpmc_record *record =
			pmc_rings_next(reader->rings);

		if (!record || ++reader->nr_since_work == RECORDS_PER_WORK) {
			reader->nr_since_work = 0;
			stat_unwinder_work(reader->unwinder);
		}
		if (!record)
			return NULL;
		if (HWPMC_RECORD_TYPE(record->header) == HWPMC_RECORD_MAP)
			take_image(reader, (const void *)record);
		record = stat_unwinder_see(reader->unwinder, record);
		if (record)
			return record;
	}
}

int pmcstat_reader_fd(const struct pmcstat_reader *reader)
{
	return pmc_rings_fd(reader->rings);
}

void pmcstat_reader_limits(const struct pmcstat_reader *reader,
			   pmcstat_limit_fn *tell, void *context)
{
	stat_unwinder_limits(reader->unwinder,
			     &(struct stat_teller){ tell, context });
}

struct pmcstat_reader *
pmcstat_reader_open(const struct pmc_rings_options *options)
{
	struct pmc_rings_options wanted;
	struct pmcstat_reader *reader;
	int error;

	if (stat_copy_options(&wanted, sizeof(wanted), options))
		return NULL;
	wanted.size = sizeof(wanted);
	wanted.flags |= PMC_RINGS_F_UNWIND;
	reader = calloc(1, sizeof(*reader));
	if (!reader)
		return NULL;
	reader->rings = pmc_rings_open(&wanted);
	if (reader->rings)
		reader->unwinder =
			stat_unwinder_open(pmc_rings_fd(reader->rings),
					   pmc_rings_depth(reader->rings));
	if (reader->unwinder)
		return reader;
	error = errno;
	pmcstat_reader_close(reader);
	errno = error;
	return NULL;
}

void pmcstat_reader_close(struct pmcstat_reader *reader)
{
	if (!reader)
		return;
	stat_unwinder_close(reader->unwinder);
	pmc_rings_close(reader->rings);
	free(reader);
}
