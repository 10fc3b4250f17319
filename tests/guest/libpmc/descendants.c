// SPDX-License-Identifier: BSD-2-Clause
/*
 * PMC_F_DESCENDANTS covers both existing descendants and new ones. The records of
 * PMC_F_LOG_PROCEXIT and PMC_F_LOG_PROCCSW, read by pmclog_read, add up to the
 * count.
 * lab: each-mode debug* native
 */
#include "lib/helpers.h"

#include <sys/wait.h>

#define NR_SLEEPS 5

static int ready[2], go[2];

static void spin_and_sleep(void)
{
	for (int i = 0; i < NR_SLEEPS; i++) {
		spin(MILLION / NR_SLEEPS);
		usleep(1000);
	}
}

static void grandchild(void)
{
	char byte;

	CHECK_OK(write(ready[1], "", 1));
	CHECK_OK(read(go[0], &byte, 1));
	run_in_child(spin_and_sleep);
	spin_and_sleep();
}

static void child_with_child(void)
{
	run_in_child(grandchild);
	spin_and_sleep();
}

struct sums {
	long long nr_exits, exits, nr_slices, slices, nr_attached;
};

static struct sums read_sums(int fd, pmc_id_t id)
{
	void *parser = pmclog_open(fd);
	struct sums sums = { 0 };
	struct pmclog_ev event;

	CHECK_OK(lseek(fd, 0, SEEK_SET));
	while (!pmclog_read(parser, &event)) {
		if (event.pl_type == PMCLOG_TYPE_PROCEXIT) {
			CHECK_EQUAL(event.pl_u.pl_e.pl_pmcid, id);
			CHECK_BETWEEN(event.pl_u.pl_e.pl_value, MILLION,
				      MILLION + SLACK);
			sums.exits += event.pl_u.pl_e.pl_value;
			sums.nr_exits++;
		} else if (event.pl_type == PMCLOG_TYPE_PROCCSW) {
			CHECK_EQUAL(event.pl_u.pl_c.pl_pmcid, id);
			sums.slices += event.pl_u.pl_c.pl_value;
			sums.nr_slices++;
		} else if (event.pl_type == PMCLOG_TYPE_PMCATTACH) {
			CHECK(strstr(event.pl_u.pl_t.pl_pathname,
				     "/descendants"));
			sums.nr_attached++;
		}
	}
	CHECK_EQUAL(event.pl_type, PMCLOG_TYPE_CLOSELOG);
	pmclog_close(parser);
	close(fd);
	return sums;
}

static struct sums measure_tree(uint32_t flags, long long nr_counted)
{
	struct child child = hold_child(child_with_child);
	pmc_id_t id = new_counter(flags);
	int fd = start_log("log", NULL);
	struct sums sums;
	char byte;

	CHECK_OK(write(child.gate, "", 1));
	CHECK_OK(read(ready[0], &byte, 1));
	PMC_OK(pmc_attach(id, child.pid));
	PMC_OK(pmc_start(id));
	CHECK_OK(write(go[1], "", 1));
	CHECK_OK(waitpid(child.pid, NULL, 0));
	/* The last of a process's count comes when it leaves the CPU. */
	while (status_of(id).nr_threads)
		usleep(1000);
	PMC_OK(pmc_stop(id));
	PMC_OK(pmc_configure_logfile(-1));

	sums = read_sums(fd, id);
	CHECK_EQUAL(sums.nr_exits, nr_counted);
	CHECK_EQUAL(sums.exits, read_count(id));
	PMC_OK(pmc_release(id));
	return sums;
}

int main(void)
{
	struct sums sums;

	CHECK_OK(pipe(ready));
	CHECK_OK(pipe(go));
	sums = measure_tree(PMC_F_LOG_PROCEXIT, 1);
	CHECK_EQUAL(sums.nr_attached, 1);
	CHECK_EQUAL(sums.nr_slices, 0);

	sums = measure_tree(PMC_F_LOG_PROCCSW | PMC_F_DESCENDANTS, 3);
	CHECK_EQUAL(sums.nr_attached, 2);
	CHECK(sums.nr_slices >= 3 * NR_SLEEPS);
	CHECK_EQUAL(sums.slices, sums.exits);
	return 0;
}
