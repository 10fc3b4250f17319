// SPDX-License-Identifier: BSD-2-Clause
/* pmc doctor --selftest: checks counts and samples against work of known size. */
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/driver.h"
#include "loop.h"

#define LENGTH	     20000000L
#define SHORT_LENGTH 10000000L
/* The period is long enough that the fastest CPU is not throttled. */
#define PERIOD	   500000L
#define NR_SAMPLES 100
#define NR_THREADS 4
#define NR_YIELDS  100
#define NR_PAGES   1000

static cpu_set_t *allowed_cpus;
static size_t cpu_set_bytes;

static void failed(const char *topic)
{
	finding_explained(VERDICT_FAIL, topic, pmc_last_error());
}

static void report_count(const char *topic, int64_t count, int64_t expected,
			 const char *where)
{
	finding(loop_is_exact(count, expected) ? VERDICT_OK : VERDICT_FAIL,
		topic, "%" PRId64 " of %" PRId64 " %s", count, expected, where);
}

static int count_work(const char *spec, uint32_t flags, pmc_value_t start,
		      void (*work)(unsigned long), unsigned long length,
		      int64_t *count)
{
	pmc_id_t id;
	int result;

	if (pmc_allocate(spec, PMC_MODE_TC, flags, PMC_CPU_ANY, &id, start))
		return -1;
	result = loop_count(id, work, length, count);
	pmc_release(id);
	return result;
}

static void run_on(int cpu)
{
	cpu_set_t *set = must(calloc(1, cpu_set_bytes));

	CPU_SET_S(cpu, cpu_set_bytes, set);
	if (sched_setaffinity(0, cpu_set_bytes, set))
		die(EX_OSERR, "cannot move to CPU %d: %m", cpu);
	free(set);
}

static void run_anywhere(void)
{
	sched_setaffinity(0, cpu_set_bytes, allowed_cpus);
}

/*
 * Runs one thread's part. The extra LOOP_STEP keeps each loop from being empty;
 * loop_count()'s short run has it too, so it cancels out.
 */
static void *run_thread_part(void *length)
{
	unsigned long piece = *(unsigned long *)length / NR_THREADS / NR_YIELDS;

	for (int i = 0; i < NR_YIELDS; i++) {
		loop_run(piece + LOOP_STEP);
		sched_yield();
	}
	return NULL;
}

static void run_in_threads(unsigned long length)
{
	pthread_t threads[NR_THREADS];

	for (size_t i = 0; i < NR_THREADS; i++)
		if (pthread_create(&threads[i], NULL, run_thread_part, &length))
			die(EX_OSERR, "cannot start a thread");
	for (size_t i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void run_with_child(unsigned long length)
{
	pid_t child = fork();

	if (child < 0)
		die(EX_OSERR, "cannot start a process: %m");
	loop_run(length);
	if (!child)
		_exit(0);
	waitpid(child, NULL, 0);
}

static void check_counts(void)
{
	static const struct {
		const char *topic, *where;
		void (*work)(unsigned long);
		uint32_t flags;
		pmc_value_t start;
		int64_t expected;
	} checks[] = {
		{ "loop", "instructions", loop_run, 0, 0, LENGTH },
		{ "wrap", "as the count passes 48 bits", loop_run, 0,
		  (1ULL << 48) - LENGTH / 2, LENGTH },
		{ "threads", "in threads that take turns", run_in_threads, 0, 0,
		  LENGTH },
		{ "child", "with a child that is followed", run_with_child,
		  PMC_F_DESCENDANTS, 0, 2 * LENGTH },
		{ "neighbour", "beside a child that is not", run_with_child, 0,
		  0, LENGTH },
	};
	int64_t count;

	/* Stay on one CPU, so that the tasks take turns at its counters. */
	run_on(sched_getcpu());
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		if (count_work(LOOP_EVENT, checks[i].flags, checks[i].start,
			       checks[i].work, LENGTH, &count))
			failed(checks[i].topic);
		else
			report_count(checks[i].topic, count, checks[i].expected,
				     checks[i].where);
	}
	run_anywhere();
}

/* The count that is furthest from SHORT_LENGTH, and its CPU or counter. */
struct worst {
	int64_t count;
	int which, among;
};

static void note_count(struct worst *worst, int which, int64_t count)
{
	if (!worst->among++ ||
	    llabs(count - SHORT_LENGTH) > llabs(worst->count - SHORT_LENGTH)) {
		worst->count = count;
		worst->which = which;
	}
}

static void report_worst(const char *topic, const char *noun,
			 const struct worst *worst)
{
	char *where = format_text("on %s %d, the worst of %d", noun,
				  worst->which, worst->among);

	report_count(topic, worst->count, SHORT_LENGTH, where);
	free(where);
}

static void check_each_cpu(void)
{
	struct worst worst = { 0 };
	int64_t count;
	int result = 0;

	for (int cpu = 0; !result && cpu < pmc_ncpu(); cpu++) {
		if (!CPU_ISSET_S(cpu, cpu_set_bytes, allowed_cpus))
			continue;
		run_on(cpu);
		result = count_work(LOOP_EVENT, 0, 0, loop_run, SHORT_LENGTH,
				    &count);
		if (!result)
			note_count(&worst, cpu, count);
	}
	run_anywhere();
	if (result)
		failed("each CPU");
	else
		report_worst("each CPU", "CPU", &worst);
}

/* Each PMC keeps running after its check, so the last is checked with all busy. */
static void check_each_counter(void)
{
	pmc_id_t ids[HWPMC_ROWS_MAX];
	struct worst worst = { 0 };
	size_t held = 0;
	int64_t count;
	int result = 0;

	while (!result && held < ARRAY_SIZE(ids) &&
	       !pmc_allocate(LOOP_EVENT, PMC_MODE_TC, 0, PMC_CPU_ANY,
			     &ids[held])) {
		pmc_id_t id = ids[held++];

		result = loop_count(id, loop_run, SHORT_LENGTH, &count) ?:
				 pmc_start(id);
		if (!result)
			note_count(&worst, PMC_ID_TO_ROWINDEX(id), count);
	}
	if (result || !held)
		failed("each counter");
	else
		report_worst("each counter", "counter", &worst);
	while (held)
		pmc_release(ids[--held]);
}

/* Other programs may run on that CPU too, so only a shortfall is a fault. */
static void check_system(void)
{
	int cpu = sched_getcpu();
	pmc_value_t count;
	pmc_id_t id;

	if (pmc_allocate(LOOP_EVENT, PMC_MODE_SC, 0, cpu, &id)) {
		finding_explained(errno == EPERM ? VERDICT_SKIP : VERDICT_FAIL,
				  "whole CPU", pmc_last_error());
		return;
	}
	run_on(cpu);
	if (pmc_start(id) || (loop_run(LENGTH), pmc_read(id, &count)))
		failed("whole CPU");
	else
		finding(count >= LENGTH ? VERDICT_OK : VERDICT_FAIL,
			"whole CPU", "%" PRIu64 " of at least %ld", count,
			LENGTH);
	run_anywhere();
	pmc_release(id);
}

static void report_samples(pmc_id_t id, struct pmc_rings *rings)
{
	struct hwpmc_status status = driver_status(id);
	const struct hwpmc_record *record;
	long samples = 0, in_loop = 0;

	while ((record = pmc_rings_next(rings))) {
		const struct hwpmc_record_sample *sample = (const void *)record;

		if (HWPMC_RECORD_TYPE(record->header) != HWPMC_RECORD_SAMPLE)
			continue;
		samples++;
		in_loop += loop_contains(pmclog_frames_of(sample)[0]);
	}
	if (status.status & HWPMC_STATUS_THROTTLED)
		finding(VERDICT_SKIP, "samples",
			"%ld, but they were throttled: see kernel.perf_event_max_sample_rate",
			samples);
	else
		finding(labs(samples - NR_SAMPLES) <= 1 ? VERDICT_OK :
							  VERDICT_FAIL,
			"samples", "%ld of %d, give or take one", samples,
			NR_SAMPLES);
	finding(samples + status.lost == status.overflows ? VERDICT_OK :
							    VERDICT_FAIL,
		"losses", "%ld delivered and %llu lost, of %llu overflows",
		samples, (unsigned long long)status.lost,
		(unsigned long long)status.overflows);
	/* Skid can move a sample into an interrupt, or past the loop's end. */
	finding(samples && in_loop >= samples * 95 / 100 ? VERDICT_OK :
							   VERDICT_FAIL,
		"addresses", "%ld of %ld samples are in the loop", in_loop,
		samples);
}

static void check_samples(void)
{
	struct pmc_rings *rings;
	pmc_id_t id;

	if (pmc_allocate(LOOP_EVENT, PMC_MODE_TS, 0, PMC_CPU_ANY, &id,
			 PERIOD)) {
		finding_explained(errno == EPERM ? VERDICT_SKIP : VERDICT_FAIL,
				  "samples", pmc_last_error());
		return;
	}
	rings = pmc_rings_open(NULL);
	if (!rings || pmc_start(id) ||
	    (loop_run(NR_SAMPLES * PERIOD), pmc_stop(id)))
		failed("samples");
	else
		report_samples(id, rings);
	pmc_release(id);
	if (rings)
		pmc_rings_close(rings);
}

static void touch_pages(unsigned long count)
{
	size_t page = getpagesize(), bytes = count * page;
	volatile char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		die(EX_OSERR, "out of memory");
	madvise((void *)memory, bytes, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < bytes; at += page)
		memory[at] = 1;
	munmap((void *)memory, bytes);
}

/* The kernel adds faults of its own, as when it moves pages between nodes. */
static void check_faults(void)
{
	int64_t count;

	if (count_work("PAGE_FAULT.WRITE,usr", 0, 0, touch_pages, NR_PAGES,
		       &count))
		finding_explained(errno == EOPNOTSUPP ? VERDICT_SKIP :
							VERDICT_FAIL,
				  "page faults", pmc_last_error());
	else
		finding(llabs(count - NR_PAGES) <= NR_PAGES / 100 ?
				VERDICT_OK :
				VERDICT_FAIL,
			"page faults", "%" PRId64 " of %d", count, NR_PAGES);
}

void doctor_selftest(bool has_pmu)
{
	cpu_set_bytes = CPU_ALLOC_SIZE(pmc_ncpu());
	allowed_cpus = must(calloc(1, cpu_set_bytes));
	if (sched_getaffinity(0, cpu_set_bytes, allowed_cpus))
		die(EX_OSERR, "cannot learn which CPUs are ours: %m");

	check_faults();
	if (!has_pmu || !loop_is_known) {
		finding(VERDICT_SKIP, "loop", "%s",
			has_pmu ? "this architecture has no known loop" :
				  "there is no hardware counter to check");
	} else {
		check_counts();
		check_each_cpu();
		check_each_counter();
		check_system();
		check_samples();
	}
	free(allowed_cpus);
}
