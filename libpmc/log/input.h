/* SPDX-License-Identifier: BSD-2-Clause */
/* Cuts a stream of bytes into records, without looking inside them. */
#ifndef PMCLOG_INPUT_H
#define PMCLOG_INPUT_H

#include "buffer.h"

#include <stdbool.h>

struct pmclog_input {
	int fd; /* or PMCLOG_FD_NONE */
	const char *fed; /* not yet in the buffer */
	size_t fed_bytes;
	struct pmc_buffer buffer;
	uint64_t offset; /* in the stream, of the next record */
	bool failed; /* for good */
	char error[256];
};

/*
 * The next record, which may be misaligned and is valid until the next call.
 * It is at least 8 bytes long.
 */
enum pmclog_state pmclog_input_next(struct pmclog_input *input,
				    const char **record, size_t *length);

/* Whether a whole record is waiting. */
bool pmclog_input_has_record(const struct pmclog_input *input);

/* Ends the input with PMCLOG_ERROR, which it returns. */
enum pmclog_state pmclog_input_fail(struct pmclog_input *input, int error,
				    const char *format, ...)
	__attribute__((format(printf, 3, 4), cold));

/* The same, for a bad record at this offset. */
enum pmclog_state pmclog_input_damaged(struct pmclog_input *input,
				       uint64_t offset, const char *problem)
	__attribute__((cold));

#endif /* PMCLOG_INPUT_H */
