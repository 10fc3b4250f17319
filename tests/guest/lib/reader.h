/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads the rings of dev_fd, and checks the form of every record. */
#ifndef TESTS_READER_H
#define TESTS_READER_H

#include "device.h"

#define READER_CPUS_MAX 8

struct reader_totals {
	long long records[256]; /* by type */
	long long samples;
	long long weight;
	long long lost_samples;
	long long lost_others;
	long long skipped;
	long long stopped_ns;
};

struct reader {
	uint32_t flags; /* HWPMC_RINGS_F_*, for reader_open */
	struct hwpmc_ring_page *pages[READER_CPUS_MAX];
	void (*on_record)(const struct hwpmc_record *record);
	void (*on_sample)(const struct hwpmc_record_sample *sample);
};

extern struct reader reader;
extern struct reader_totals seen;

/* Creates and maps the rings. Zero bytes selects the default size. */
void reader_open(uint32_t data_bytes);
void reader_close(void);
/* Adds what the rings hold to "seen". */
void reader_drain(void);
/*
 * Stops the only sampler, drains the rings, and checks that the samples delivered
 * and lost add up to its overflows.
 */
struct hwpmc_status reader_finish(uint32_t handle);
/* Releases the sampler, and clears "seen" for the next one. */
void reader_forget(uint32_t handle);

static inline const uint64_t *
sample_frames(const struct hwpmc_record_sample *sample)
{
	return (const void *)((const char *)sample + sample->frames_offset);
}

/* Returns the first frame in a kernel function whose name starts so, or -1. */
int sample_find_kernel(const struct hwpmc_record_sample *sample,
		       const char *name);

/* Puts a function in a section of its own, so that its bounds are known. */
#define BOUNDED(name)                                        \
	extern const char __start_##name[], __stop_##name[]; \
	__attribute__((noinline, section(#name)))
#define INSIDE(name, address)                      \
	((address) >= (uintptr_t)__start_##name && \
	 (address) <= (uintptr_t)__stop_##name)

#endif /* TESTS_READER_H */
