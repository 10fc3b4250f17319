// SPDX-License-Identifier: BSD-2-Clause
/* Implements the ring reader that reader.h declares. */
#include "reader.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Debian's 32-bit kernels take the top gigabyte; Arm's modules lie below it. */
#if defined(__arm__)
#define KERNEL_START 0xbf000000
#elif __SIZEOF_LONG__ == 4
#define KERNEL_START 0xc0000000
#else
#define KERNEL_START (1ULL << 63)
#endif

struct reader reader;
struct reader_totals seen;

static size_t map_bytes;

void reader_open(uint32_t data_bytes)
{
	struct hwpmc_rings rings = { .flags = reader.flags,
				     .data_bytes = data_bytes };

	CHECK_OK(DEV_TRY(RINGS_CREATE, &rings));
	map_bytes = rings.map_bytes;
	for (int cpu = 0; cpu < READER_CPUS_MAX; cpu++) {
		void *page = mmap(NULL, map_bytes, PROT_READ | PROT_WRITE,
				  MAP_SHARED, dev_fd,
				  HWPMC_PAGE_RING(cpu) * getpagesize());

		CHECK(page != MAP_FAILED || (cpu && errno == ENXIO));
		reader.pages[cpu] = page == MAP_FAILED ? NULL : page;
	}
}

void reader_close(void)
{
	CHECK_OK(DEV_TRY(RINGS_DESTROY, &(struct hwpmc_plain){ 0 }));
	for (int cpu = 0; cpu < READER_CPUS_MAX; cpu++) {
		if (reader.pages[cpu])
			CHECK_OK(munmap(reader.pages[cpu], map_bytes));
		reader.pages[cpu] = NULL;
	}
}

static void add_sample(const struct hwpmc_record_sample *sample)
{
	int nr_frames = sample->nr_kernel + sample->nr_user;

	CHECK_BETWEEN(nr_frames, 1, HWPMC_DEPTH_MAX);
	CHECK_EQUAL(HWPMC_RECORD_LENGTH(sample->record.header),
		    sample->frames_offset + nr_frames * sizeof(uint64_t));
	CHECK_EQUAL(!sample->nr_kernel, !!(sample->flags & HWPMC_SAMPLE_USER));
	for (int i = 0; i < nr_frames; i++)
		CHECK_EQUAL(sample_frames(sample)[i] >= KERNEL_START,
			    i < sample->nr_kernel);
	seen.samples++;
	seen.weight += sample->weight;
	if (reader.on_sample)
		reader.on_sample(sample);
}

static void add_record(const struct hwpmc_record *record)
{
	const struct hwpmc_record_throttle *throttle = (const void *)record;
	const struct hwpmc_record_lost *lost = (const void *)record;

	seen.records[HWPMC_RECORD_TYPE(record->header)]++;
	switch (HWPMC_RECORD_TYPE(record->header)) {
	case HWPMC_RECORD_PAD:
		return;
	case HWPMC_RECORD_SAMPLE:
		add_sample((const void *)record);
		break;
	case HWPMC_RECORD_LOST:
		seen.lost_samples += lost->samples;
		seen.lost_others += lost->others;
		break;
	case HWPMC_RECORD_THROTTLE:
		seen.skipped += throttle->skipped;
		seen.stopped_ns += throttle->stopped_ns;
		break;
	}
	if (reader.on_record)
		reader.on_record(record);
}

static void drain_ring(struct hwpmc_ring_page *page)
{
	uint32_t head = __atomic_load_n(&page->head, __ATOMIC_ACQUIRE);

	CHECK(head - page->tail <= page->data_bytes);
	while (page->tail != head) {
		uint32_t offset = page->tail & (page->data_bytes - 1);
		const struct hwpmc_record *record =
			(const void *)((char *)page + page->data_offset +
				       offset);
		uint32_t length = HWPMC_RECORD_LENGTH(record->header);

		CHECK_EQUAL(record->header >> 24, HWPMC_RECORD_MAGIC);
		CHECK_EQUAL(length % 8, 0);
		CHECK_BETWEEN(length, 8, page->data_bytes - offset);
		CHECK(length <= head - page->tail);
		CHECK(HWPMC_RECORD_TYPE(record->header) == HWPMC_RECORD_PAD ||
		      record->cpu == page->cpu);
		add_record(record);
		__atomic_store_n(&page->tail, page->tail + length,
				 __ATOMIC_RELEASE);
	}
}

void reader_drain(void)
{
	for (int cpu = 0; cpu < READER_CPUS_MAX; cpu++)
		if (reader.pages[cpu])
			drain_ring(reader.pages[cpu]);
}

struct hwpmc_status reader_finish(uint32_t handle)
{
	struct hwpmc_status status;

	dev_stop(handle);
	reader_drain();
	CHECK_OK(DEV_TRY(RINGS_FLUSH, &(struct hwpmc_plain){ 0 }));
	reader_drain();
	status = dev_status(handle);
	printf("count %lld, weight %lld: %lld samples, %lld lost, %llu skipped, status %#x\n",
	       dev_read(handle), seen.weight, seen.samples, seen.lost_samples,
	       status.skipped, status.status);
	CHECK_EQUAL(seen.samples + seen.lost_samples, status.overflows);
	CHECK_EQUAL(seen.lost_samples, status.lost);
	return status;
}

void reader_forget(uint32_t handle)
{
	dev_release(handle);
	reader_drain();
	memset(&seen, 0, sizeof(seen));
}

int sample_find_kernel(const struct hwpmc_record_sample *sample,
		       const char *name)
{
	for (int i = 0; i < sample->nr_kernel; i++) {
		/* A return address may be just past its function. */
		struct hwpmc_kernel_symbol symbol = {
			.address = sample_frames(sample)[i] - (i > 0)
		};

		if (!DEV_TRY(KERNEL_SYMBOL, &symbol) &&
		    !strncmp(symbol.name, name, strlen(name)))
			return i;
	}
	return -1;
}
