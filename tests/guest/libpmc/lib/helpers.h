/* SPDX-License-Identifier: BSD-2-Clause */
/* Helpers for libpmc's guest tests. */
#ifndef TESTS_LIBPMC_HELPERS_H
#define TESTS_LIBPMC_HELPERS_H

#include <pmc_linux.h>

#include "guest.h"

#define USER_INSTRUCTIONS "instructions,usr"

/* This is like CHECK_OK, but a failure shows pmc_last_error(). */
#define PMC_OK(call)                                             \
	do {                                                     \
		if ((call) == -1)                                \
			FAIL("%s: %s", #call, pmc_last_error()); \
	} while (0)

/*
 * Checks that the call fails with this errno, and that its message has these
 * words and a remedy.
 */
#define PMC_FAILS(call, error, words)                                    \
	do {                                                             \
		CHECK_ERRNO(call, error);                                \
		if (!strstr(pmc_last_error(), words) ||                  \
		    !strchr(pmc_last_error(), ';'))                      \
			FAIL("%s says \"%s\"", #call, pmc_last_error()); \
	} while (0)

/* new_counter() and new_sampler() allocate a process PMC of user instructions. */
pmc_id_t new_counter(uint32_t flags);
pmc_id_t new_sampler(uint32_t flags, uint64_t period);
long long read_count(pmc_id_t id);
struct hwpmc_status status_of(pmc_id_t id);
/* Starts a PMC, executes that many instructions, and stops it. */
void measure_spin(pmc_id_t id, uint64_t instructions);

/* Makes the file and configures it as the log. Returns a descriptor for it. */
int start_log(const char *path, const struct pmc_log_options *options);

struct log_totals {
	long long records[256]; /* by type */
	long long lost; /* samples, as LOST records have it */
	long long weight;
	struct pmclog_record_allocate allocate; /* the last of each */
	struct pmclog_record_status status;
	uint32_t userdata;
	unsigned int last_type;
};

/*
 * Reads a log from where fd stands to its end, and checks the order that the
 * format promises. visit, if not NULL, sees each record.
 */
struct log_totals read_log(int fd, void (*visit)(const struct hwpmc_record *));
struct log_totals read_log_file(const char *path,
				void (*visit)(const struct hwpmc_record *));

static inline unsigned int type_of(const struct hwpmc_record *record)
{
	return HWPMC_RECORD_TYPE(record->header);
}

static inline const uint64_t *
frames_of(const struct hwpmc_record_sample *sample)
{
	return (const void *)((const char *)sample + sample->frames_offset);
}

#endif /* TESTS_LIBPMC_HELPERS_H */
