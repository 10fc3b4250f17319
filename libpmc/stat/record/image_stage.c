// SPDX-License-Identifier: BSD-2-Clause
/*
 * The stage that shows the image cache each mapping, and each sampled frame in
 * an image that needs saving. Its layer holds only those mappings, so that most
 * frames cost next to nothing.
 */
#include <stdlib.h>
#include <string.h>

#include "stages.h"

/* Returns the record to pass on, which has the build id if one was found. */
static const struct hwpmc_record *take_map(struct stat_image_stage *images,
					   const struct hwpmc_record_map *map)
{
	struct stat_pipeline *pipeline = images->stage.pipeline;
	struct stat_examined_image file =
		stat_image_cache_examine(&images->cache, pipeline->log, map);
	struct stat_range range = stat_range_of_map(
		map, file.digest ? images : NULL, file.digest);
	size_t bytes = HWPMC_RECORD_LENGTH(map->record.header);
	struct hwpmc_record_map *copy;

	if (pipeline->state &&
	    stat_ranges_set(&pipeline->state->ranges[images->layer], range))
		pipeline->has_lost_names = true;
	if (map->build_id_bytes || !file.identity.id_bytes)
		return &map->record;
	images->copy.count = 0;
	copy = stat_vector_grow(&images->copy, 1, bytes);
	if (!copy)
		return &map->record;
	memcpy(copy, map, bytes);
	copy->build_id_bytes = file.identity.id_bytes;
	memcpy(copy->build_id, file.identity.id, sizeof(copy->build_id));
	return &copy->record;
}

static void take_sample(struct stat_image_stage *images,
			const struct stat_ranges *ranges,
			const struct hwpmc_record_sample *sample)
{
	const uint64_t *pcs = pmclog_frames_of(sample) + sample->nr_kernel;
	const struct stat_range *lowest = stat_ranges_from(ranges, 0);

	for (size_t i = 0; lowest && i < sample->nr_user; i++) {
		uint64_t address = pcs[i] - stat_frame_is_return(i, 0);
		const struct stat_range *range;

		/*
		 * The only range is usually the vDSO, which lies above most
		 * code.
		 */
		if (address < lowest->start)
			continue;
		range = stat_ranges_find(ranges, address);
		if (range)
			stat_image_cache_save(&images->cache, range->value,
					      sample->pid, address);
	}
}

static void take_record(struct stat_stage *stage,
			const struct hwpmc_record *record)
{
	struct stat_image_stage *images = (struct stat_image_stage *)stage;
	const struct stat_task_state *state = stage->pipeline->state;
	unsigned int type = HWPMC_RECORD_TYPE(record->header);

	if (type == HWPMC_RECORD_SAMPLE && state)
		take_sample(images, state->ranges[images->layer],
			    (const void *)record);
	else if (type == HWPMC_RECORD_MAP)
		record = take_map(images, (const void *)record);
	stat_stage_pass(stage, record);
}

static void warn(const struct stat_stage *stage,
		 const struct stat_warning_sink *sink)
{
	stat_image_cache_warn(&((const struct stat_image_stage *)stage)->cache,
			      sink);
}

static void close_stage(struct stat_stage *stage)
{
	struct stat_image_stage *images = (struct stat_image_stage *)stage;

	stat_image_cache_free(&images->cache);
	stat_vector_free(&images->copy);
	free(images);
}

struct stat_image_stage *stat_image_stage_append(struct stat_pipeline *pipeline)
{
	static const struct stat_stage_ops ops = {
		.record = take_record,
		.warn = warn,
		.close = close_stage,
	};
	struct stat_image_stage *images = calloc(1, sizeof(*images));

	if (!images)
		return NULL;
	images->layer = stat_tasks_add_layer(&pipeline->tasks, NULL, NULL);
	stat_pipeline_append(pipeline, &images->stage, &ops);
	return images;
}
