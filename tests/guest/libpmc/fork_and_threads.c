// SPDX-License-Identifier: BSD-2-Clause
/*
 * A child is a fresh owner, and calls from many threads and forks all return.
 * lab: each-mode native
 */
#include "lib/helpers.h"

#include <pthread.h>
#include <sys/wait.h>

#define NR_THREADS 3
#define NR_ROUNDS  40

static pmc_id_t parents;

static void count_alone(void)
{
	pmc_value_t value;
	pmc_id_t id;

	PMC_FAILS(pmc_read(parents, &value), ESRCH, "fork");
	PMC_FAILS(pmc_writelog(1), EINVAL, "no open log");
	id = new_counter(0);
	measure_spin(id, MILLION);
	CHECK_BETWEEN(read_count(id), MILLION, MILLION + SLACK);
}

static void child_is_fresh(void)
{
	struct log_totals totals;
	pmc_value_t value;
	int status;

	start_log("log", NULL);
	parents = new_counter(0);
	PMC_OK(pmc_start(parents));
	run_in_child(count_alone);

	/* _Fork() runs no atfork handler, and the child has no RDPMC page. */
	if (!_Fork())
		exit(pmc_read(parents, &value) == -1 && errno == EPERM ? 0 : 1);
	CHECK_OK(wait(&status));
	CHECK_EQUAL(status, 0);

	CHECK_BETWEEN(read_count(parents), 1, SLACK);
	PMC_OK(pmc_release(parents));
	PMC_OK(pmc_configure_logfile(-1));
	totals = read_log_file("log", NULL);
	CHECK_EQUAL(totals.records[PMCLOG_RECORD_ALLOCATE], 1);
	CHECK_EQUAL(totals.records[PMCLOG_RECORD_CLOSE], 1);
}

static void use_inherited(void)
{
	long long before = read_count(parents);
	pmc_id_t own = new_counter(0);

	CHECK(own != parents);
	PMC_FAILS(pmc_release(parents), EPERM, "ancestor");
	PMC_OK(pmc_stop(parents));
	measure_spin(own, 2 * MILLION);
	PMC_OK(pmc_start(parents));
	spin_a_million();
	CHECK_BETWEEN(read_count(parents) - before, MILLION, 2 * MILLION - 1);
	CHECK_BETWEEN(read_count(own), 2 * MILLION, 2 * MILLION + SLACK);
}

static void child_is_followed(void)
{
	parents = new_counter(PMC_F_DESCENDANTS);
	PMC_OK(pmc_start(parents));
	run_in_child(use_inherited);
	CHECK_BETWEEN(read_count(parents), MILLION, 2 * MILLION - 1);
	PMC_OK(pmc_release(parents));
}

static void *churn(void *unused)
{
	for (int round = 0; round < NR_ROUNDS; round++) {
		pmc_id_t id = new_counter(0);

		PMC_OK(pmc_attach_thread(id, 0));
		measure_spin(id, 100000);
		CHECK_BETWEEN(read_count(id), 100000, 100000 + SLACK);
		PMC_OK(pmc_release(id));
		PMC_OK(pmc_writelog(round));
		PMC_OK(pmc_flush_logfile());
		/* The text is this thread's own, whatever the others do. */
		PMC_FAILS(pmc_npmc(-gettid()), EINVAL, "no CPU");
		sched_yield();
		CHECK_EQUAL(strtol(strchr(pmc_last_error(), '-'), NULL, 10),
			    -gettid());
	}
	return unused;
}

static void open_device(void)
{
	PMC_OK(pmc_init());
}

static void threads_and_forks(void)
{
	pthread_t threads[NR_THREADS];
	struct log_totals totals;

	start_log("log", NULL);
	for (int i = 0; i < NR_THREADS; i++)
		CHECK(!pthread_create(&threads[i], NULL, churn, NULL));
	for (int i = 0; i < 20; i++)
		run_in_child(open_device);
	for (int i = 0; i < NR_THREADS; i++)
		CHECK(!pthread_join(threads[i], NULL));
	PMC_OK(pmc_close_logfile());
	totals = read_log_file("log", NULL);
	CHECK_EQUAL(totals.records[PMCLOG_RECORD_ALLOCATE],
		    NR_THREADS * NR_ROUNDS);
	CHECK_EQUAL(totals.records[PMCLOG_RECORD_STATUS],
		    NR_THREADS * NR_ROUNDS);
	CHECK_EQUAL(totals.records[PMCLOG_RECORD_USERDATA],
		    NR_THREADS * NR_ROUNDS);
}

int main(void)
{
	child_is_fresh();
	child_is_followed();
	threads_and_forks();
	return 0;
}
