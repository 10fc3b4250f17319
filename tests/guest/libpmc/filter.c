// SPDX-License-Identifier: BSD-2-Clause
/*
 * A log's filter sees each record and can open its image, and it runs on a thread
 * that the owner's PMCs do not count.
 * lab: each-mode
 */
#include "lib/helpers.h"

#include <sys/stat.h>

#define PERIOD 100000

static struct hwpmc_record_map passed_over;
static long long nr_samples, nr_opened;

static void see_map(struct pmc_log *log, const struct hwpmc_record_map *map)
{
	struct stat status;
	int fd;

	if ((uintptr_t)see_map - map->start >= map->length) {
		if (map->image && !passed_over.image)
			passed_over = *map;
		return;
	}
	PMC_OK(fd = pmc_log_open_image(log, map));
	CHECK_OK(fstat(fd, &status));
	CHECK_EQUAL(status.st_ino, map->inode);
	close(fd);
	nr_opened++;
}

static void keep_every_other(void *context, struct pmc_log *log,
			     const struct hwpmc_record *record)
{
	CHECK(context == &nr_samples);
	CHECK(type_of(record) < PMCLOG_RECORD_ALLOCATE);
	if (type_of(record) == HWPMC_RECORD_MAP)
		see_map(log, (const void *)record);
	if (type_of(record) != HWPMC_RECORD_SAMPLE || nr_samples++ % 2)
		PMC_OK(pmc_log_write(log, record));
	spin(PERIOD);
}

static void finish(void *context, struct pmc_log *log)
{
	struct pmclog_record_userdata last = {
		.record.header = HWPMC_RECORD_HEADER(PMCLOG_RECORD_USERDATA,
						     sizeof(last)),
		.value = *(long long *)context,
	};
	sigset_t blocked;

	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	CHECK(sigismember(&blocked, SIGINT) && sigismember(&blocked, SIGIO));
	PMC_FAILS(pmc_flush_logfile(), EDEADLK, "another thread");
	passed_over.path_offset = 0;
	PMC_FAILS(pmc_log_open_image(log, &passed_over), ENOENT,
		  "first mapping");
	/*
	 * The record's time is zero, so the log must move it to after the last
	 * SYNC.
	 */
	PMC_OK(pmc_log_write(log, &last.record));
	last.record.header -= 8;
	PMC_FAILS(pmc_log_write(log, &last.record), EINVAL, "too short");
}

int main(void)
{
	struct pmc_log_filter filter = { .size = sizeof(filter),
					 .context = &nr_samples,
					 .record = keep_every_other,
					 .finish = finish };
	struct pmc_log_options options = { .size = sizeof(options),
					   .filter = &filter };
	pmc_id_t counter, sampler;
	struct log_totals totals;

	lift_throttles();
	counter = new_counter(0);
	sampler = new_sampler(0, PERIOD);
	PMC_OK(pmc_start(counter));
	start_log("log", &options);
	PMC_OK(pmc_start(sampler));
	for (int i = 0; i < 4; i++) {
		spin(25 * PERIOD);
		usleep(30000);
		PMC_OK(pmc_flush_logfile());
	}
	PMC_OK(pmc_close_logfile());

	/*
	 * The filter executed as many instructions again, and none of them was
	 * counted.
	 */
	CHECK_BETWEEN(read_count(counter), 100 * PERIOD, 103 * PERIOD);
	CHECK_BETWEEN(nr_samples, 99, 102);
	CHECK_EQUAL(nr_opened, 1);
	totals = read_log_file("log", NULL);
	CHECK_EQUAL(totals.records[HWPMC_RECORD_SAMPLE], nr_samples / 2);
	CHECK(totals.records[PMCLOG_RECORD_SYNC]);
	CHECK_EQUAL(totals.userdata, nr_samples);
	CHECK_EQUAL(totals.last_type, PMCLOG_RECORD_CLOSE);
	return 0;
}
