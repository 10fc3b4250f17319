// SPDX-License-Identifier: BSD-2-Clause
/* Implements measure_ways(), which ways.h describes. */
#include "ways.h"

#define NR_MODES   4
#define RING_BYTES (4 << 20)

static bool (*is_marked)(const struct hwpmc_record_sample *);
static uint32_t handles[NR_MODES];
static long long nr_samples[NR_MODES], nr_marked[NR_MODES];
static long long nr_waiting[NR_MODES]; /* samples that no event caused */

static void sort_sample(const struct hwpmc_record_sample *sample)
{
	int mode = sample->handle == handles[SAMPLING] ? SAMPLING :
							 CPU_SAMPLING;

	CHECK_EQUAL(sample->handle, handles[mode]);
	if (sample->flags & HWPMC_SAMPLE_WAITING) {
		nr_waiting[mode]++;
		return;
	}
	CHECK_EQUAL(sample->record.cpu, WAYS_CPU);
	CHECK(mode == CPU_SAMPLING || sample->pid == getpid());
	nr_samples[mode]++;
	nr_marked[mode] += sample->pid == getpid() && is_marked(sample);
}

static void allocate(uint32_t event, uint32_t mode)
{
	bool samples = mode == SAMPLING || mode == CPU_SAMPLING;
	struct hwpmc_allocate request = soft_event(
		event, mode,
		samples ? HWPMC_F_CALLCHAIN | HWPMC_F_USERCALLCHAIN : 0,
		samples);

	handles[mode] = dev_allocate(request.cpu == HWPMC_CPU_ANY ?
					     request :
					     on_cpu(WAYS_CPU, request));
	nr_samples[mode] = nr_marked[mode] = nr_waiting[mode] = 0;
}

struct ways measure_ways(uint32_t event, void (*cause)(void),
			 bool (*marks)(const struct hwpmc_record_sample *))
{
	long long counts[NR_MODES];

	pin_to(WAYS_CPU);
	reader_open(RING_BYTES);
	reader.on_sample = sort_sample;
	is_marked = marks;
	for (int mode = 0; mode < NR_MODES; mode++)
		allocate(event, mode);
	/* Each mode's time lies within that of the one before it. */
	for (int mode = 0; mode < NR_MODES; mode++)
		dev_start(handles[mode]);
	cause();
	for (int mode = NR_MODES; mode--;)
		dev_stop(handles[mode]);

	reader_drain();
	for (int mode = 0; mode < NR_MODES; mode++) {
		counts[mode] = dev_read(handles[mode]);
		CHECK(!mode || counts[mode] <= counts[mode - 1]);
		CHECK_EQUAL(nr_samples[mode] + nr_waiting[mode],
			    dev_status(handles[mode]).overflows -
				    dev_status(handles[mode]).lost);
		dev_release(handles[mode]);
	}
	reader_close();
	printf("event %u: process %lld (%lld samples, %lld marked), CPU %lld (%lld samples)\n",
	       event, counts[COUNTING], nr_samples[SAMPLING],
	       nr_marked[SAMPLING], counts[CPU_COUNTING],
	       nr_samples[CPU_SAMPLING]);
	CHECK_BETWEEN(nr_samples[SAMPLING], counts[COUNTING], counts[SAMPLING]);
	CHECK_BETWEEN(nr_samples[CPU_SAMPLING], counts[COUNTING],
		      counts[CPU_SAMPLING]);
	CHECK(nr_marked[CPU_SAMPLING] >= nr_marked[SAMPLING]);
	return (struct ways){ counts[COUNTING], counts[CPU_COUNTING],
			      nr_marked[SAMPLING] };
}
