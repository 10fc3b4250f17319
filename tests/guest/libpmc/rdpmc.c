// SPDX-License-Identifier: BSD-2-Clause
/*
 * pmc_read by RDPMC is right and cheap, and is safe while the administrator turns
 * RDPMC off and on.
 * lab: amd-6.12-direct intel-6.*-direct intel-6.1-shared
 */
#include "lib/helpers.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>

#define SETTING	 "/sys/bus/event_source/devices/cpu/rdpmc"
#define NR_READS 1000

static pmc_id_t id;
static long long cost; /* user instructions in a read, with its loop */

static unsigned int nr_ioctls(void)
{
	struct pmc_driverstats stats;

	PMC_OK(pmc_get_driver_stats(&stats));
	return stats.pm_syscalls;
}

/* Returns how many of the reads were ioctls. */
static long long read_often(void)
{
	pmc_value_t value = 0, first;
	long long before = nr_ioctls();

	PMC_OK(pmc_read(id, &first));
	for (int i = 1; i < NR_READS; i++)
		PMC_OK(pmc_read(id, &value));
	cost = (value - first) / (NR_READS - 1);
	return nr_ioctls() - before - 1;
}

static void *spin_elsewhere(void *unused)
{
	spin_a_million();
	CHECK(read_count(id) > MILLION);
	return unused;
}

static void covers_other_threads(void)
{
	long long before = read_count(id);
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, spin_elsewhere, NULL));
	CHECK(!pthread_join(thread, NULL));
	CHECK_BETWEEN(read_count(id) - before, MILLION, MILLION + SLACK);
}

static void flip_setting(void)
{
	for (int i = 0; i < 10; i++) {
		usleep(10000);
		write_text(SETTING, i % 2 ? "2" : "0");
	}
}

static void survives_withdrawal(void)
{
	struct child flipper = hold_child(flip_setting);
	long long last = 0, next;
	int status;

	CHECK_OK(write(flipper.gate, "", 1));
	while (!waitpid(flipper.pid, &status, WNOHANG)) {
		for (int i = 0; i < 1000; i++, last = next) {
			next = read_count(id);
			CHECK(next > last);
		}
	}
	CHECK_EQUAL(status, 0);
}

/* The module distrusts the setting for a while after each change. */
static void wait_for_fast_reads(void)
{
	for (int tries = 0; read_often() > NR_READS / 10; tries++) {
		CHECK(tries < 100);
		usleep(300000);
		PMC_OK(pmc_start(id));
	}
}

static void raw_register(void)
{
	pmc_id_t raw = new_counter(0), family = new_counter(PMC_F_DESCENDANTS);
	uint32_t index;
	uint64_t before;

	PMC_OK(pmc_attach(family, 0));
	PMC_FAILS(pmc_get_msr(family, &index), EINVAL, "without descendants");
	PMC_OK(pmc_attach(raw, 0));
	if (!check_expect_direct()) {
		PMC_FAILS(pmc_get_msr(raw, &index), ENOSYS, "direct mode");
		return;
	}
	write_text(SETTING, "1");
	PMC_FAILS(pmc_get_msr(raw, &index), ENOSYS, SETTING);
	write_text(SETTING, "2");
	PMC_OK(pmc_get_msr(raw, &index));
	PMC_FAILS(pmc_attach(raw, getppid()), EPERM, "pmc_get_msr");
	PMC_OK(pmc_start(raw));
	before = __builtin_ia32_rdpmc(index);
	spin_a_million();
	usleep(1000);
	CHECK_BETWEEN(__builtin_ia32_rdpmc(index) - before, MILLION,
		      MILLION + SLACK);
}

int main(void)
{
	long long before;

	write_text(SETTING, "2");
	id = new_counter(0);
	PMC_OK(pmc_start(id));
	if (check_expect_direct())
		wait_for_fast_reads();
	else
		CHECK_EQUAL(read_often(), NR_READS);
	printf("%lld instructions a read\n", cost);
	fflush(stdout);
	CHECK_BETWEEN(cost, 20, check_expect_direct() ? 75 : 100);
	before = read_count(id);
	spin_a_million();
	usleep(1000);
	CHECK_BETWEEN(read_count(id) - before, MILLION, MILLION + SLACK);
	for (int round = 0; round < 2 && check_expect_direct(); round++) {
		survives_withdrawal();
		wait_for_fast_reads();
	}
	covers_other_threads();

	PMC_OK(pmc_stop(id));
	PMC_OK(pmc_write(id, 5 * MILLION));
	CHECK_EQUAL(read_count(id), 5 * MILLION);
	PMC_OK(pmc_start(id));
	CHECK_BETWEEN(read_count(id), 5 * MILLION, 5 * MILLION + SLACK);
	PMC_OK(pmc_release(id));

	raw_register();
	write_text(SETTING, "1");
	return 0;
}
