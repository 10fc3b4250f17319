/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The unwind tables of a recording's images. The cache compiles each when it is
 * first needed, gives it to the module, and frees it when it has fallen out of
 * use.
 */
#ifndef STAT_TABLE_CACHE_H
#define STAT_TABLE_CACHE_H

#include <sys/queue.h>

#include "../cfi/unwind_image.h"
#include "../stream/pipeline.h"
#include "table_errors.h"

#define STAT_RECENT_RULES 4096
/* An image that is being compiled holds a descriptor, and its CFI in memory. */
#define STAT_COMPILING_MAX 32

struct stat_table_cache {
	const struct stat_pipeline *pipeline; /* Its rings get the tables. */
	stat_image_source_fn *source; /* It may be NULL. */
	void *source_context;
	struct stat_hashmap images; /* Replaced images are not in it. */
	struct stat_hashmap tables; /* See cfi/rows.h. */
	TAILQ_HEAD(, stat_unwind_image)
	by_age; /* All images, the last mapped first. */
	struct stat_unwind_image *compiling[STAT_COMPILING_MAX];
	size_t nr_compiling;
	size_t nr_held; /* The images that have a held_fd. */

	uint64_t sweep; /* The number of the next sweep. */
	/*
	 * The marks, new images and bytes of new tables since the last sweep.
	 */
	size_t nr_marks;
	size_t nr_added;
	size_t added_bytes;
	/*
	 * If marking took long, the next sweep waits for this many more images.
	 */
	size_t sweep_after;

	/* The next sweep should make room in the module. */
	bool is_module_full;
	/*
	 * Until retry_ns, no table of refused_bytes or more is offered to it.
	 */
	uint64_t retry_ns;
	size_t refused_bytes;

	struct stat_table_errors errors;
	/*
	 * Rules that were looked up singly, in images that are being compiled.
	 */
	struct stat_recent_rule {
		const struct stat_unwind_image *image;
		uint64_t offset;
		uint32_t rule;
	} recent[STAT_RECENT_RULES];
};

/* cache must be zeroed. */
void stat_table_cache_init(struct stat_table_cache *cache,
			   const struct stat_pipeline *pipeline);
/* This makes no request of the module, so the rings may be gone. */
void stat_table_cache_free(struct stat_table_cache *cache);

/*
 * Returns the image of a mapping, or NULL if memory runs out. Its file is not
 * read until a rule is asked for.
 */
struct stat_unwind_image *stat_table_cache_get(
	struct stat_table_cache *cache, const struct hwpmc_record_map *map);
/*
 * Keeps a copy of fd, which the module has opened as the image of this number.
 */
void stat_table_cache_hold(struct stat_table_cache *cache,
			   struct stat_unwind_image *image, uint32_t number,
			   int fd);
/*
 * Returns the unwind rule at a file offset. pid is a process that maps the
 * image.
 */
uint32_t stat_table_cache_rule(struct stat_table_cache *cache,
			       struct stat_unwind_image *image, uint64_t offset,
			       int32_t pid);
/*
 * Compiles a little of the table most in demand. Returns whether any is left.
 */
bool stat_table_cache_compile(struct stat_table_cache *cache);

/*
 * Images have no reference counts, since the maps of ranges that point to them
 * are shared and split freely. Instead, when a sweep is due, the caller marks
 * each image that a process maps. The sweep then frees the others, except for
 * some of the most recently mapped.
 */
bool stat_table_cache_sweep_is_due(const struct stat_table_cache *cache);
void stat_table_cache_mark(struct stat_table_cache *cache,
			   struct stat_unwind_image *image);
void stat_table_cache_sweep(struct stat_table_cache *cache);

#endif /* STAT_TABLE_CACHE_H */
