/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns records into the bytes of a log in the Linux format. */
#ifndef PMCLOG_ENCODER_H
#define PMCLOG_ENCODER_H

#include "log/compact.h"

/* A zeroed struct is a new encoder. */
struct pmclog_encoder {
	struct pmc_buffer out;
	uint64_t synced_ns; /* the time of the latest SYNC record */
	struct pmclog_compact compact;
};

/* Appends a valid record to encoder->out. Fails only for lack of memory. */
int pmclog_encode(struct pmclog_encoder *encoder,
		  const struct hwpmc_record *record);
void pmclog_encoder_free(struct pmclog_encoder *encoder);

#endif /* PMCLOG_ENCODER_H */
