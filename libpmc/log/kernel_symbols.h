/* SPDX-License-Identifier: BSD-2-Clause */
/* Logs the name of each kernel function, once, ahead of its first sample. */
#ifndef PMCLOG_KERNEL_SYMBOLS_H
#define PMCLOG_KERNEL_SYMBOLS_H

#include "log/encoder.h"

#define PMCLOG_SEEN_BITS 12

/* All zeros is a new one. */
struct pmclog_symbols {
	void *logged; /* a tree of address ranges */
	bool is_denied;
	uint64_t seen[1 << PMCLOG_SEEN_BITS]; /* addresses that need nothing */
};

/* Asks the device about the sample's new functions, and encodes their names. */
int pmclog_symbols_encode_new(struct pmclog_symbols *symbols, int device,
			      const struct hwpmc_record_sample *sample,
			      struct pmclog_encoder *encoder);

/* For when addresses may name other functions, and for the end. */
void pmclog_symbols_forget(struct pmclog_symbols *symbols);

#endif /* PMCLOG_KERNEL_SYMBOLS_H */
