/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes a log's bytes to a file, a pipe or a socket. */
#ifndef PMCLOG_OUTPUT_H
#define PMCLOG_OUTPUT_H

#include "buffer.h"

enum pmclog_output_mode {
	PMCLOG_OUTPUT_WAIT, /* write everything */
	PMCLOG_OUTPUT_NO_WAIT, /* leave in the buffer what does not fit now */
};

/* Fails with EBADF unless fd is open for writing. */
int pmclog_output_check(int fd);

/* Returns 0 or an error number. The caller has SIGPIPE and SIGXFSZ blocked. */
int pmclog_output_write(int fd, struct pmc_buffer *buffer,
			enum pmclog_output_mode mode);

/* Calls pmc_fail for an error of pmclog_output_write. */
int pmclog_output_fail(int error);

#endif /* PMCLOG_OUTPUT_H */
