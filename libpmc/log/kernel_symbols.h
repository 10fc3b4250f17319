/* SPDX-License-Identifier: BSD-2-Clause */
/* Logs the name of each kernel function, once, ahead of its first sample. */
#ifndef PMCLOG_KERNEL_SYMBOLS_H
#define PMCLOG_KERNEL_SYMBOLS_H

#include "log/encoder.h"

#define PMCLOG_SEEN_BITS 12

/* A zeroed struct has logged no symbol. */
struct pmclog_symbols {
	void *logged; /* a tree of address ranges */
	bool is_denied;
	/* a cache of addresses already looked up */
	uint64_t seen[1 << PMCLOG_SEEN_BITS];
};

/* Asks the device about the sample's new functions, and encodes their names. */
int pmclog_symbols_encode_new(struct pmclog_symbols *symbols, int device,
			      const struct hwpmc_record_sample *sample,
			      struct pmclog_encoder *encoder);

/*
 * Forgets what was logged, and frees the memory. It is called when a kernel
 * module comes or goes, and at the end of the log.
 */
void pmclog_symbols_forget(struct pmclog_symbols *symbols);

#endif /* PMCLOG_KERNEL_SYMBOLS_H */
