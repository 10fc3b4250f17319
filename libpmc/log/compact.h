/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The compact form of a sample, which docs/log-format.md specifies. The writer
 * and the reader keep the same state, so a record holds only what differs from
 * that state.
 */
#ifndef PMCLOG_COMPACT_H
#define PMCLOG_COMPACT_H

#include "buffer.h"
#include "log/record.h"

#define PMCLOG_RECORD_COMPACT	   160
#define PMCLOG_RECORD_COMPACT_LAST 175 /* 161 to 175 are kept for later forms */

#define PMCLOG_STACK_WORDS (1U << 21)
#define PMCLOG_CONTEXTS	   256

/* The byte after the header says which fields the record holds. */
enum {
	PMCLOG_HAS_HANDLE = 1 << 0,
	PMCLOG_HAS_TASK = 1 << 1,
	PMCLOG_HAS_FLAGS = 1 << 2,
	PMCLOG_HAS_WEIGHT = 1 << 3,
	PMCLOG_HAS_KERNEL = 1 << 4,
	PMCLOG_NEW_STACK = 1 << 5,
	PMCLOG_FORGET_STACKS = 1 << 6,
};

/* The fields of a CPU's latest sample, which its next one is compared with. */
struct pmclog_context {
	uint64_t weight;
	uint64_t leaf;
	uint32_t handle;
	uint32_t pid;
	uint32_t tid;
	uint32_t flags;
	uint32_t nr_kernel;
	uint32_t stack; /* a position in stacks */
};

/* A zeroed struct is the state at the start of a log. */
struct pmclog_compact {
	uint64_t time_ns;
	/*
	 * Stacks lie end to end, each as a count and then that many callers.
	 * Position 0 holds the empty stack.
	 */
	uint64_t *stacks;
	uint32_t nr_words;
	uint32_t *index; /* the writer's hash table of positions */
	struct pmclog_context contexts[PMCLOG_CONTEXTS];
};

/* Room for any sample that the compact form can hold. */
struct pmclog_full_sample {
	struct hwpmc_record_sample sample;
	/* The frames, and then the sections. */
	uint64_t words[HWPMC_DEPTH_MAX + HWPMC_SECTIONS_BYTES_MAX / 8];
};

/* Appends a valid sample that holds only its struct, frames and sections. */
int pmclog_compact_pack(struct pmclog_compact *state,
			const struct hwpmc_record_sample *sample,
			uint64_t time_ns, struct pmc_buffer *out);

/* Unpacks a compact record of that length. Returns 0, EBADMSG or ENOMEM. */
int pmclog_compact_unpack(struct pmclog_compact *state, const void *record,
			  size_t length, struct pmclog_full_sample *full);

/* Frees the state, and leaves it as at the start of a log. */
void pmclog_compact_reset(struct pmclog_compact *state);

#endif /* PMCLOG_COMPACT_H */
