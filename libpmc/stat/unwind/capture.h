/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Keeps the registers and stack that the module captured until their sample
 * comes.
 */
#ifndef STAT_CAPTURE_H
#define STAT_CAPTURE_H

#include <hwpmc.h>

#include "../base/hashmap.h"
#include "../base/vector.h"

struct stat_capture {
	uint16_t number; /* This is 0 while the slot is free. */
	uint16_t machine;
	uint64_t time_ns;
	struct hwpmc_unwind_state state;
	struct stat_vector pieces;
	struct stat_vector bytes;
};

static inline bool stat_is_capture(const struct hwpmc_record *record)
{
	return HWPMC_RECORD_TYPE(record->header) == HWPMC_RECORD_REGISTERS ||
	       HWPMC_RECORD_TYPE(record->header) == HWPMC_RECORD_STACK;
}

/* Takes a REGISTERS or STACK record. cpus holds each CPU's captures. */
int stat_captures_add(struct stat_hashmap *cpus,
		      const struct hwpmc_record *record);
/* Returns the sample's capture, which is valid until the next add, or NULL. */
const struct stat_capture *stat_captures_take(
	struct stat_hashmap *cpus, const struct hwpmc_record_sample *sample);
void stat_captures_free(struct stat_hashmap *cpus);

/* Reads 64 bits of the stack. Returns false if they were not captured. */
bool stat_capture_read(const struct stat_capture *capture, uint64_t address,
		       void *word);

#endif /* STAT_CAPTURE_H */
