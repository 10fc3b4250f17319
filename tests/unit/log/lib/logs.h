/* SPDX-License-Identifier: BSD-2-Clause */
/* Helpers that make logs in memory, and read them back. */
#ifndef TESTS_LOGS_H
#define TESTS_LOGS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include <pmc_linux.h>

#define UNUSED __attribute__((unused))

/* Bytes, or records back to back. The holder frees data. */
struct bytes {
	char *data;
	size_t size;
};

void seed_random(uint64_t seed);
uint64_t random_below(uint64_t limit);

/* Appends zeros, and returns where they start. */
void *extend(struct bytes *bytes, size_t size);
void *add_record(struct bytes *records, unsigned int type, size_t size,
		 uint64_t time_ns);
/* Appends a sample, whose frames the caller fills in. */
struct hwpmc_record_sample *add_sample(struct bytes *records, size_t nr_kernel,
				       size_t nr_user, uint64_t time_ns);
/*
 * Adds a section of random data to the sample that starts at that offset and is
 * the last of the records. Returns the sample, which may have moved.
 */
struct hwpmc_record_sample *add_section(struct bytes *records, size_t offset,
					uint32_t type, uint32_t data_bytes);
/* Returns an INITIALIZE record and count others, of every type. */
struct bytes random_records(size_t count);

struct bytes write_log(struct bytes records, enum pmclog_format format);
/* Returns a parser of a file that holds the log. One can be open at a time. */
void *open_log(struct bytes log);
/* Appends what pmclog_next gives, and returns why it stopped. */
enum pmclog_state take_records(void *parser, struct bytes *records);
/* Returns all the records that pmclog_next gives for a log. */
struct bytes read_records(struct bytes log);
/* Returns a line for each event that pmclog_read gives, with all its fields. */
char *dump_log(struct bytes log);
/* Rewrites a log in that format, and returns dump_log of the copy. */
char *dump_filtered(struct bytes log, enum pmclog_format format);

/* These free their first argument. */
void expect_bytes(struct bytes actual, struct bytes expected);
void expect_text(char *actual, const char *expected);

#endif /* TESTS_LOGS_H */
