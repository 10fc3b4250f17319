/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The stage that finishes stacks.
 *
 * The module walks a user stack with unwind tables that it gets from user
 * space. If it lacks one, it writes a capture, the registers and a copy of the
 * stack, before the sample. This stage finishes the walk from the capture, and
 * then compiles the missing table for the module, so that later samples need no
 * capture. It never passes a capture on, because that holds the target's data.
 */
#ifndef STAT_UNWINDER_H
#define STAT_UNWINDER_H

#include "../stream/pipeline.h"
#include "../symbols/elffile.h"

struct stat_unwinder;

/* The pipeline owns the result, which is NULL if memory runs out. */
struct stat_unwinder *stat_unwinder_append(struct stat_pipeline *pipeline);

/* Keeps a copy of fd, for a mapped file that cannot be found in another way. */
void stat_unwinder_hold_image(struct stat_unwinder *unwinder,
			      const struct hwpmc_record_map *map, int fd);

/* Sets the function that is asked first for the file of a sampled image. */
void stat_unwinder_set_image_source(struct stat_unwinder *unwinder,
				    stat_image_source_fn *source,
				    void *context);

#endif /* STAT_UNWINDER_H */
