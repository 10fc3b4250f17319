/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The stages that keep what a report will need to name a recording's addresses.
 */
#ifndef STAT_STAGES_H
#define STAT_STAGES_H

#include "../stream/pipeline.h"
#include "image_cache.h"

struct stat_image_stage {
	struct stat_stage stage;
	/* Its ranges are the images that need saving. A value is a digest. */
	unsigned int layer;
	struct stat_image_cache cache;
	struct stat_vector
		copy; /* The bytes of a MAP record that it changed. */
};

/*
 * Appends the stage that fills in missing build ids and saves sampled images.
 * Its source must be a log. Returns NULL if memory runs out.
 */
struct stat_image_stage *
stat_image_stage_append(struct stat_pipeline *pipeline);

/*
 * Appends the stage that adds SYMBOL records for sampled JIT code. It must
 * follow the image stage, whose layer tells it which mappings are of ELF files.
 */
int stat_jit_stage_append(struct stat_pipeline *pipeline,
			  unsigned int images_layer);

#endif /* STAT_STAGES_H */
