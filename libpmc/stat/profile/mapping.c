// SPDX-License-Identifier: BSD-2-Clause
/* Turns a MAP record into a range of a process's images layer. */
#include <string.h>

#include "profile.h"

#define FREEBSD_STYLES \
	(PMCLOG_MAP_TEXT_START | PMCLOG_MAP_LOAD_BIAS | PMCLOG_MAP_ENTRY)
/*
 * FreeBSD does not log a mapping's length. If the file is missing too, the
 * mapping is taken to reach this far, or up to the next one.
 */
#define ASSUMED_BYTES (256 << 20)

static bool only_freebsd_has(const char *path)
{
	return !strcmp(path, "/libexec/ld-elf.so.1") ||
	       !strcmp(path, "/lib/libc.so.7");
}

int stat_mapping_describe(struct pmcstat_profile *profile,
			  const struct hwpmc_record_map *map,
			  struct stat_change *change)
{
	const char *path = pmclog_text_of(map, map->path_offset);
	struct stat_identity identity = stat_identity_of_map(map);
	struct stat_catalog *catalog = &profile->catalog;
	struct stat_range *range = &change->range;

	if (map->flags & FREEBSD_STYLES) {
		catalog->from_freebsd |= only_freebsd_has(path);
		range->object =
			stat_image_get(catalog, STAT_IMAGE_LINKED, path, NULL);
	} else if (!path[0] ||
		   (path[0] == '[' && strcmp(path, STAT_VDSO_PATH) != 0)) {
		range->object = stat_image_get(catalog, STAT_IMAGE_ANONYMOUS,
					       path[0] ? path : "[anon]", NULL);
	} else {
		range->value = map->file_offset - map->start;
		range->object = stat_image_get(catalog, STAT_IMAGE_FILE, path,
					       &identity);
	}
	return range->object ? 0 : -1;
}

static uint64_t load_bias(const struct stat_layout *layout,
			  const struct stat_change *change)
{
	if (change->flags & PMCLOG_MAP_TEXT_START)
		return change->range.start - layout->text_base;
	if (change->flags & PMCLOG_MAP_ENTRY)
		return change->range.start - layout->entry;
	return change->range.start;
}

/*
 * FreeBSD logs only one address of an image, so the range of its text is read
 * from the file.
 */
static int apply_linked(struct stat_ranges **images,
			const struct stat_change *change)
{
	struct stat_range range = change->range;
	struct stat_image *image = range.object;
	const struct stat_range *next;

	if (stat_image_load(image))
		return -1;
	if (change->flags & PMCLOG_MAP_INTERP) {
		if (!image->layout.interpreter)
			return 0;
		image = stat_image_get(image->catalog, STAT_IMAGE_LINKED,
				       image->layout.interpreter, NULL);
		if (!image || stat_image_load(image))
			return -1;
	}
	if (change->pid == PMCLOG_PID_KERNEL)
		image->public.flags |= PMCSTAT_IMAGE_KERNEL;
	range.object = image;
	if (image->state == STAT_IMAGE_FOUND) {
		uint64_t bias = load_bias(&image->layout, change);

		range.start = image->layout.text_start + bias;
		range.end = image->layout.text_end + bias;
		range.value = -bias;
		return stat_ranges_set(images, range);
	}
	range.end = stat_range_end(range.start, ASSUMED_BYTES);
	next = stat_ranges_from(*images, range.start);
	if (next && next->start <= range.start)
		next = stat_ranges_from(*images, next->end);
	if (next && next->start < range.end)
		range.end = next->start;
	return stat_ranges_set(images, range);
}

int stat_mapping_apply(const struct pmcstat_profile *profile,
		       struct stat_task_state *state,
		       const struct stat_change *change)
{
	struct stat_ranges **images = &state->ranges[profile->images_layer];
	struct stat_range range = change->range;
	struct stat_image *image = range.object;

	/* The first mapping after an exec is the program's. */
	image->execs += state->process->awaits_program;
	state->process->awaits_program = false;
	if (image->key.kind == STAT_IMAGE_LINKED)
		return apply_linked(images, change);
	if (stat_ranges_set(images, range))
		return -1;
	/*
	 * A JIT's mprotect() maps its anonymous memory again, and must keep its
	 * symbols. A file that is mapped over them removes them.
	 */
	if (image->key.kind == STAT_IMAGE_ANONYMOUS)
		return 0;
	range.object = NULL;
	return stat_ranges_set(&state->ranges[profile->symbols_layer], range);
}
