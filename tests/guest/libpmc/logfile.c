// SPDX-License-Identifier: BSD-2-Clause
/*
 * A log in a file can be configured, flushed, closed and replaced, and it holds
 * the samples that a process takes of itself.
 * lab: each-mode
 */
#include "lib/helpers.h"

#define PERIOD 100000

static void without_a_log(void)
{
	pmc_id_t id;
	int fd;

	PMC_FAILS(pmc_configure_logfile(-1), EINVAL, "no open log");
	PMC_FAILS(pmc_flush_logfile(), EINVAL, "no open log");
	PMC_FAILS(pmc_close_logfile(), EINVAL, "no open log");
	PMC_FAILS(pmc_wait_logfile(), EINVAL, "no open log");
	PMC_FAILS(pmc_writelog(1), EINVAL, "no open log");
	PMC_FAILS(pmc_configure_logfile(999), EBADF, "not open for writing");
	CHECK_OK(fd = open("/dev/null", O_RDONLY));
	PMC_FAILS(pmc_configure_logfile(fd), EBADF, "not open for writing");

	id = new_sampler(0, PERIOD);
	PMC_FAILS(pmc_start(id), EDOOFUS, "pmc_configure_logfile");
	PMC_OK(pmc_close_logfile());
	PMC_OK(pmc_release(id));
	id = new_counter(PMC_F_LOG_PROCEXIT);
	PMC_FAILS(pmc_start(id), EDOOFUS, "pmc_configure_logfile");
	PMC_OK(pmc_release(id));
}

static pid_t sampled_pid;
static uint64_t text_start, text_end;
static long long nr_in_text;

/* The mapping of this program has to come before the samples in it. */
static void find_own_text(const struct hwpmc_record *record)
{
	const struct hwpmc_record_sample *sample = (const void *)record;
	const struct hwpmc_record_map *map = (const void *)record;

	if (type_of(record) == HWPMC_RECORD_MAP &&
	    (uintptr_t)measure_spin - map->start < map->length) {
		text_start = map->start;
		text_end = map->start + map->length;
	}
	if (type_of(record) == HWPMC_RECORD_SAMPLE) {
		CHECK_EQUAL(sample->tid, sampled_pid);
		nr_in_text += *frames_of(sample) >= text_start &&
			      *frames_of(sample) < text_end;
	}
}

static void check_own_samples(const char *path)
{
	struct log_totals totals;

	text_start = text_end = nr_in_text = 0;
	totals = read_log_file(path, find_own_text);
	CHECK_BETWEEN(totals.records[HWPMC_RECORD_SAMPLE], 99, 101);
	CHECK_BETWEEN(nr_in_text, 98, 101);
	CHECK_EQUAL(totals.weight,
		    totals.records[HWPMC_RECORD_SAMPLE] * PERIOD);
	CHECK_EQUAL(totals.records[PMCLOG_RECORD_ALLOCATE], 1);
	CHECK_EQUAL(totals.records[PMCLOG_RECORD_ATTACH], 1);
	CHECK_EQUAL(totals.records[PMCLOG_RECORD_STATUS], 1);
	CHECK_EQUAL(totals.allocate.value, PERIOD);
	CHECK_EQUAL(totals.last_type, PMCLOG_RECORD_CLOSE);
}

/* Samples as programs for FreeBSD 11 do: five arguments, and then pmc_set. */
static void sample_self(void)
{
	int fd = start_log("log", NULL);
	pmc_id_t id;

	PMC_FAILS(pmc_configure_logfile(fd), EBUSY, "already");
	CHECK(!pmc_rings_open(NULL) && errno == EBUSY);
	close(fd);
	PMC_OK(pmc_allocate(USER_INSTRUCTIONS, PMC_MODE_TS, PMC_F_CALLCHAIN,
			    PMC_CPU_ANY, &id));
	PMC_OK(pmc_set(id, PERIOD));
	measure_spin(id, 100 * PERIOD);
	PMC_OK(pmc_writelog(0xfeed));
	PMC_OK(pmc_flush_logfile());
	CHECK_EQUAL(read_log_file("log", NULL).userdata, 0xfeed);

	PMC_OK(pmc_close_logfile());
	PMC_OK(pmc_close_logfile());
	PMC_FAILS(pmc_writelog(1), EINVAL, "no open log");
	PMC_FAILS(pmc_start(id), EDOOFUS, "nowhere");
	check_own_samples("log");
	CHECK_EQUAL(read_log_file("log", NULL).status.count, read_count(id));

	/* A later log learns of the PMC, its target and its mappings. */
	start_log("second", NULL);
	measure_spin(id, 100 * PERIOD);
	PMC_OK(pmc_start(id));
	PMC_OK(pmc_configure_logfile(-1));
	CHECK_EQUAL(status_of(id).state, PMC_STATE_STOPPED);
	check_own_samples("second");
	PMC_OK(pmc_release(id));
}

static void exit_while_sampling(void)
{
	start_log("exit", NULL);
	PMC_OK(pmc_start(new_sampler(0, PERIOD)));
	spin(100 * PERIOD);
}

static void written_unasked(void)
{
	struct log_totals totals = { 0 };

	start_log("idle", NULL);
	PMC_OK(pmc_writelog(7));
	for (int tries = 0; !totals.records[PMCLOG_RECORD_SYNC] && tries < 300;
	     tries++) {
		usleep(100000);
		totals = read_log_file("idle", NULL);
	}
	CHECK_EQUAL(totals.userdata, 7);
	CHECK_EQUAL(totals.last_type, PMCLOG_RECORD_SYNC);
	PMC_OK(pmc_configure_logfile(-1));
}

int main(void)
{
	struct child child;

	lift_throttles();
	sampled_pid = getpid();
	PMC_OK(pmc_init());
	without_a_log();
	sample_self();
	child = hold_child(exit_while_sampling);
	sampled_pid = child.pid;
	finish_child(child);
	check_own_samples("exit");
	written_unasked();
	return 0;
}
