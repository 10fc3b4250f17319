/* SPDX-License-Identifier: BSD-2-Clause */
/* Cuts a stream of bytes into records, without looking inside them. */
#ifndef PMCLOG_INPUT_H
#define PMCLOG_INPUT_H

#include "buffer.h"

#include <stdbool.h>

struct pmclog_input {
	int fd; /* or PMCLOG_FD_NONE */
	const char *fed; /* what pmclog_feed gave, not yet in the buffer */
	size_t fed_bytes;
	struct pmc_buffer buffer;
	uint64_t offset; /* in the stream, of the next record */
	bool failed; /* every later read fails too */
	char error[256];
};

/*
 * Gives the next record, which is at least 8 bytes long, may be misaligned, and
 * is valid until the next call.
 */
enum pmclog_state pmclog_input_next(struct pmclog_input *input,
				    const char **record, size_t *length);

/* Returns whether the buffer holds a whole record. */
bool pmclog_input_has_record(const struct pmclog_input *input);

/* Ends the input with PMCLOG_ERROR, which it returns. */
enum pmclog_state pmclog_input_fail(struct pmclog_input *input, int error,
				    const char *format, ...)
	__attribute__((format(printf, 3, 4), cold));

/* Ends the input because the record at that offset is damaged. */
enum pmclog_state pmclog_input_damaged(struct pmclog_input *input,
				       uint64_t offset, const char *problem)
	__attribute__((cold));

#endif /* PMCLOG_INPUT_H */
