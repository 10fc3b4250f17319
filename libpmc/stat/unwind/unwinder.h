/* SPDX-License-Identifier: BSD-2-Clause */
/* Finishes the stacks that the module could not, and sees that it soon can. */
#ifndef STAT_UNWINDER_H
#define STAT_UNWINDER_H

#include "../base/text.h"
#include "../symbols/elffile.h"

struct stat_unwinder;

static inline bool stat_is_capture(const struct hwpmc_record *record)
{
	return HWPMC_RECORD_TYPE(record->header) == HWPMC_RECORD_REGISTERS ||
	       HWPMC_RECORD_TYPE(record->header) == HWPMC_RECORD_STACK;
}

/* device and depth are those of rings made with HWPMC_RINGS_F_UNWIND. */
struct stat_unwinder *stat_unwinder_open(int device, uint32_t depth);
void stat_unwinder_close(struct stat_unwinder *unwinder);

/*
 * Give it every record. It returns the one to use in its place, valid until the
 * next call, or NULL for a part of a capture.
 */
const struct hwpmc_record *stat_unwinder_see(struct stat_unwinder *unwinder,
					     const struct hwpmc_record *record);

/* Lends it the file of a mapping that neither its path nor the cache leads to. */
void stat_unwinder_lend(struct stat_unwinder *unwinder,
			const struct hwpmc_record_map *map, int fd);

/* Names what it asks first for the file of an image that has been sampled. */
void stat_unwinder_set_source(struct stat_unwinder *unwinder,
			      stat_image_source_fn *source, void *context);

/* Compiles tables for a moment. Returns whether more is to be done. */
bool stat_unwinder_work(struct stat_unwinder *unwinder);

void stat_unwinder_limits(const struct stat_unwinder *unwinder,
			  const struct stat_teller *teller);

#endif /* STAT_UNWINDER_H */
