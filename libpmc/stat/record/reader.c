// SPDX-License-Identifier: BSD-2-Clause
/*
 * Assembles pmcstat_reader: the caller's rings, a stage that takes the images
 * that the module holds, and the unwinder.
 */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../sized.h"
#include "../stream/source.h"
#include "../unwind/unwinder.h"

struct pmcstat_reader {
	struct stat_stage image_stage;
	struct stat_unwinder *unwinder;
	struct stat_pipeline pipeline;
	struct stat_ring_source source;
	struct pmc_rings *rings;
};

/*
 * The module holds each new image open until it is asked for it. A reader saves
 * no images, so it gives the unwinder those that their paths do not lead to.
 */
static void take_image(struct pmcstat_reader *reader,
		       const struct hwpmc_record_map *map)
{
	int fd;

	if (!map->image || map->image == HWPMC_IMAGE_VDSO)
		return;
	if (stat_map_is_at_path(map)) {
		pmc_rings_drop_image(reader->rings, map->image);
		return;
	}
	fd = pmc_rings_open_image(reader->rings, map->image);
	if (fd < 0)
		return;
	stat_unwinder_hold_image(reader->unwinder, map, fd);
	close(fd);
}

static void take_record(struct stat_stage *stage,
			const struct hwpmc_record *record)
{
	if (HWPMC_RECORD_TYPE(record->header) == HWPMC_RECORD_MAP)
		take_image((struct pmcstat_reader *)stage,
			   (const void *)record);
	stat_stage_pass(stage, record);
}

struct pmcstat_reader *
pmcstat_reader_open(const struct pmc_rings_options *options)
{
	static const struct stat_stage_ops ops = { .record = take_record };
	struct pmc_rings_options wanted;
	struct pmcstat_reader *reader;
	int error;

	if (sized_copy_options(&wanted, sizeof(wanted), options))
		return NULL;
	wanted.size = sizeof(wanted);
	wanted.flags |= PMC_RINGS_F_UNWIND;
	reader = calloc(1, sizeof(*reader));
	if (!reader)
		return NULL;
	stat_pipeline_init(&reader->pipeline);
	stat_pipeline_append(&reader->pipeline, &reader->image_stage, &ops);
	reader->unwinder = stat_unwinder_append(&reader->pipeline);
	if (reader->unwinder)
		reader->rings = pmc_rings_open(&wanted);
	if (reader->rings) {
		stat_ring_source_connect(&reader->source, &reader->pipeline,
					 reader->rings,
					 pmc_rings_depth(reader->rings));
		return reader;
	}
	error = errno;
	pmcstat_reader_close(reader);
	errno = error;
	return NULL;
}

const struct hwpmc_record *pmcstat_reader_next(struct pmcstat_reader *reader)
{
	return stat_ring_source_next(&reader->source);
}

int pmcstat_reader_fd(const struct pmcstat_reader *reader)
{
	return pmc_rings_fd(reader->rings);
}

void pmcstat_reader_limits(const struct pmcstat_reader *reader,
			   pmcstat_limit_fn *tell, void *context)
{
	stat_pipeline_warn(&reader->pipeline,
			   &(struct stat_warning_sink){ tell, context });
}

void pmcstat_reader_close(struct pmcstat_reader *reader)
{
	if (!reader)
		return;
	stat_pipeline_close(&reader->pipeline);
	pmc_rings_close(reader->rings);
	free(reader);
}
