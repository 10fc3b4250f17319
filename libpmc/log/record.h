/* SPDX-License-Identifier: BSD-2-Clause */
/* Checks the records of a Linux log, and reads their headers. */
#ifndef PMCLOG_RECORD_H
#define PMCLOG_RECORD_H

#include "internal.h"

#include <stdbool.h>

#define PMCLOG_RECORD_BYTES_MAX 0xfff8
#define PMCLOG_NS_PER_SECOND	1000000000ULL

static inline unsigned int pmclog_type_of(const struct hwpmc_record *record)
{
	return HWPMC_RECORD_TYPE(record->header);
}

static inline size_t pmclog_length_of(const struct hwpmc_record *record)
{
	return HWPMC_RECORD_LENGTH(record->header);
}

/* Copies at most length bytes of text, cut to fit room together with a NUL. */
void pmclog_copy_text(char *to, size_t room, const char *text, size_t length);

bool pmclog_type_is_known(unsigned int type);

/* Returns whether whole sections fill a sample from its frames to its end. */
bool pmclog_sections_are_valid(const struct hwpmc_record_sample *sample);

/*
 * Returns NULL for a valid record of a known type, or else a phrase that says
 * what is wrong with it.
 */
const char *pmclog_record_problem(const struct hwpmc_record *record);

/* Checks a record that a caller gave. Returns 0, or -1 with EINVAL. */
int pmclog_record_check(const struct hwpmc_record *record);

#endif /* PMCLOG_RECORD_H */
