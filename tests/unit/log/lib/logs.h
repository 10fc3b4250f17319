/* SPDX-License-Identifier: BSD-2-Clause */
/* Logs in memory: random ones, and what the readers make of them. */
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
/* Its frames follow it, for the caller to fill. */
struct hwpmc_record_sample *add_sample(struct bytes *records, size_t nr_kernel,
				       size_t nr_user, uint64_t time_ns);
/*
 * Adds a section of random data to the sample that starts at that offset and is
 * the last of the records. Returns the sample, which may have moved.
 */
struct hwpmc_record_sample *add_section(struct bytes *records, size_t offset,
					uint32_t type, uint32_t data_bytes);
/* An INITIALIZE record and count others, of every type. */
struct bytes random_records(size_t count);

struct bytes write_log(struct bytes records, enum pmclog_format format);
/* A parser of a file that holds the log. One is open at a time. */
void *open_log(struct bytes log);
/* Appends what pmclog_next gives, and returns why it stopped. */
enum pmclog_state take_records(void *parser, struct bytes *records);
/* Through pmclog_next, to the end of the input. */
struct bytes read_records(struct bytes log);
/* Through pmclog_read, a line for each event with all its fields. */
char *dump_log(struct bytes log);
/* The same after a trip through pmclog_next and the writer. */
char *dump_filtered(struct bytes log, enum pmclog_format format);

/* These free their first argument. */
void expect_bytes(struct bytes actual, struct bytes expected);
void expect_text(char *actual, const char *expected);

#endif /* TESTS_LOGS_H */
