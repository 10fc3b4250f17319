// SPDX-License-Identifier: BSD-2-Clause
/*
 * A counting PMC can be started, stopped, read and written, with each kind of
 * target.
 * lab: each-mode
 */
#include "lib/helpers.h"

#include <pthread.h>
#include <sys/mount.h>
#include <sys/stat.h>

static volatile sig_atomic_t nr_signals;

static void count_signal(int number)
{
	nr_signals += number == SIGIO;
}

static void own_count(void)
{
	pmc_id_t id = new_counter(0);
	pmc_value_t old;
	long long first;

	PMC_FAILS(pmc_stop(id), EINVAL, "never started");
	measure_spin(id, MILLION);
	PMC_OK(pmc_stop(id));
	first = read_count(id);
	CHECK_BETWEEN(first, MILLION, MILLION + SLACK);
	spin_a_million();
	PMC_OK(pmc_rw(id, 7 * MILLION, &old));
	CHECK_EQUAL(old, first);

	PMC_OK(pmc_start(id));
	PMC_OK(pmc_start(id));
	spin_a_million();
	CHECK_BETWEEN(read_count(id), 8 * MILLION, 8 * MILLION + SLACK);
	CHECK_EQUAL(status_of(id).state, PMC_STATE_RUNNING);
	PMC_FAILS(pmc_write(id, 0), EBUSY, "running");
	PMC_FAILS(pmc_set(id, 0), EBUSY, "running");
	PMC_FAILS(pmc_rw(id, 0, &old), EBUSY, "running");
	PMC_FAILS(pmc_attach(id, getppid()), EBUSY, "running");
	PMC_OK(pmc_stop(id));

	PMC_OK(pmc_write(id, 5));
	CHECK_EQUAL(read_count(id), 5);
	PMC_OK(pmc_set(id, 6));
	CHECK_EQUAL(read_count(id), 6);
	PMC_FAILS(pmc_read(id, NULL), EFAULT, "NULL");
	PMC_FAILS(pmc_read(id ^ 1 << 16, &old), EINVAL, "no PMC with id");
	PMC_FAILS(pmc_read(0, &old), EINVAL, "no PMC with id");
	PMC_OK(pmc_release(id));
	PMC_FAILS(pmc_read(id, &old), ESRCH, "owns no PMC");
	PMC_FAILS(pmc_start(id), ESRCH, "owns no PMC");
}

static void other_process(void)
{
	struct child child = hold_child(spin_a_million);
	pmc_id_t id = new_counter(0), other = new_counter(0), system;

	PMC_OK(pmc_allocate("branches", PMC_MODE_SC, 0, 0, &system));
	PMC_FAILS(pmc_attach(system, child.pid), EINVAL, "system PMC");
	PMC_FAILS(pmc_attach(id, -1), EINVAL, "no process id");
	PMC_FAILS(pmc_detach(id, -1), EINVAL, "no process id");
	PMC_FAILS(pmc_detach(id, child.pid), ESRCH, "not a target");
	PMC_OK(pmc_attach(id, child.pid));
	PMC_FAILS(pmc_attach(id, child.pid), EEXIST, "already");
	PMC_FAILS(pmc_detach(other, child.pid), EINVAL, "not a target");

	/* Without a handler, the loss of the last target must not kill. */
	PMC_OK(pmc_detach(id, child.pid));
	signal(SIGIO, count_signal);
	PMC_OK(pmc_attach(id, child.pid));
	PMC_OK(pmc_start(id));
	finish_child(child);
	for (int tries = 0; !nr_signals && tries < 1000; tries++)
		usleep(10000);
	CHECK_EQUAL(nr_signals, 1);
	signal(SIGIO, SIG_DFL);

	PMC_OK(pmc_stop(id));
	CHECK_BETWEEN(read_count(id), MILLION, MILLION + SLACK);
	CHECK_EQUAL(status_of(id).status, HWPMC_STATUS_NO_TARGETS);
	PMC_FAILS(pmc_start(id), ESRCH, "has exited");
	PMC_FAILS(pmc_attach(id, child.pid), ESRCH, "there is no process");
	PMC_OK(pmc_release(id));
	PMC_OK(pmc_release(other));
	PMC_OK(pmc_release(system));
}

static void *spin_elsewhere(void *unused)
{
	spin(3 * MILLION);
	return unused;
}

static void one_thread(void)
{
	pmc_id_t id = new_counter(0);
	pthread_t thread;

	PMC_OK(pmc_attach_thread(id, 0));
	PMC_OK(pmc_start(id));
	CHECK(!pthread_create(&thread, NULL, spin_elsewhere, NULL));
	CHECK(!pthread_join(thread, NULL));
	spin_a_million();
	PMC_OK(pmc_detach_thread(id, gettid()));
	spin_a_million();
	CHECK_BETWEEN(read_count(id), MILLION, MILLION + SLACK);
	PMC_OK(pmc_release(id));
}

static void spin_in_cgroup(void)
{
	write_text("cgroups/libpmc/cgroup.procs", "0");
	usleep(1000);
	spin_a_million();
}

static void one_cgroup(void)
{
	pmc_id_t id = new_counter(0);

	CHECK_OK(mkdir("cgroups", 0755));
	CHECK_OK(mount("none", "cgroups", "cgroup2", 0, NULL));
	CHECK_OK(mkdir("cgroups/libpmc", 0755));
	PMC_FAILS(pmc_attach_cgroup(id, "absent"), ENOENT, "absent");
	PMC_FAILS(pmc_attach_cgroup(id, "."), EBADF, "not a cgroup");
	PMC_OK(pmc_attach_cgroup(id, "cgroups/libpmc"));
	PMC_FAILS(pmc_attach_cgroup(id, "cgroups/libpmc"), EEXIST,
		  "no other target");
	PMC_OK(pmc_start(id));
	spin_a_million();
	run_in_child(spin_in_cgroup);
	PMC_OK(pmc_detach_cgroup(id, "cgroups/libpmc"));
	PMC_FAILS(pmc_detach_cgroup(id, "cgroups/libpmc"), ESRCH,
		  "not this PMC's target");
	CHECK_BETWEEN(read_count(id), MILLION, MILLION + SLACK);
	PMC_OK(pmc_release(id));
	CHECK_OK(rmdir("cgroups/libpmc"));
	CHECK_OK(umount("cgroups"));
}

int main(void)
{
	PMC_OK(pmc_init());
	own_count();
	other_process();
	one_thread();
	one_cgroup();
	return 0;
}
