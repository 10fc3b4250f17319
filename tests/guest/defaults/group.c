// SPDX-License-Identifier: BSD-2-Clause
/*
 * A group of PMCs starts whole or not at all, and reports when it started. It
 * takes no sample after its stop, even in threads that inherited their counters.
 * lab: each-mode
 */
#include <fcntl.h>
#include <pthread.h>
#include <time.h>

#include <pmc_linux.h>

#include "guest.h"
#include "reader.h"

#define NR_ROUNDS 20

static long long latest_sample_ns;
static volatile bool done;

static int try_group(uint32_t action, struct hwpmc_member *members,
		     uint32_t count, struct hwpmc_group *group)
{
	*group = (struct hwpmc_group){ .action = action,
				       .members = (uintptr_t)members,
				       .nr_members = count };
	return DEV_TRY(GROUP, group);
}

static void refusals(void)
{
	struct hwpmc_member members[] = {
		{ .handle = dev_counter(0) },
		{ .handle = dev_allocate(instructions(SAMPLING, 0, 0)) },
	};
	uint32_t sampler = members[1].handle;
	struct hwpmc_group group;

	/* The sampler has no rings. */
	CHECK_ERRNO(try_group(HWPMC_GROUP_START, members, 2, &group), ENOBUFS);
	CHECK_EQUAL(group.failed, 1);
	CHECK_EQUAL(dev_status(members[0].handle).state, HWPMC_STATE_ALLOCATED);
	spin_a_million();
	CHECK_EQUAL(dev_read(members[0].handle), 0);
	CHECK_ERRNO(try_group(HWPMC_GROUP_STOP, members, 2, &group), EINVAL);
	CHECK_ERRNO(try_group(HWPMC_GROUP_READ + 1, members, 2, &group),
		    EINVAL);
	CHECK_ERRNO(try_group(HWPMC_GROUP_READ, members, 0, &group), EINVAL);
	CHECK_ERRNO(try_group(HWPMC_GROUP_READ, members, ~0U, &group), EINVAL);
	CHECK_ERRNO(try_group(HWPMC_GROUP_READ, NULL, 2, &group), EFAULT);
	members[1].handle = members[0].handle;
	CHECK_ERRNO(try_group(HWPMC_GROUP_START, members, 2, &group), EINVAL);
	members[1].handle = 999;
	CHECK_ERRNO(try_group(HWPMC_GROUP_START, members, 2, &group), ENOENT);
	CHECK_EQUAL(group.failed, 1);
	dev_release(members[0].handle);
	dev_release(sampler);
}

static void note_time(const struct hwpmc_record_sample *sample)
{
	if (latest_sample_ns < (long long)sample->record.time_ns)
		latest_sample_ns = sample->record.time_ns;
}

static void *work(void *unused)
{
	pin_to(1);
	while (!done)
		spin(1000);
	return unused;
}

/* The stop may take long, but samples end at the same moment as the count. */
static void no_sample_after_stop(void)
{
	struct hwpmc_member member = {
		.handle = dev_allocate(
			instructions(SAMPLING, HWPMC_F_USER, 20011)),
	};
	long long overflows = 0;
	struct hwpmc_group group;
	pthread_t thread;

	reader_open(0);
	reader.on_sample = note_time;
	for (int round = 0; round < NR_ROUNDS; round++) {
		long long before_ns = clock_ns(CLOCK_MONOTONIC), stopped_ns;

		CHECK_OK(try_group(HWPMC_GROUP_START, &member, 1, &group));
		CHECK_BETWEEN(group.time_ns, before_ns,
			      clock_ns(CLOCK_MONOTONIC));
		done = false;
		CHECK(!pthread_create(&thread, NULL, work, NULL));
		WAIT_UNTIL((long long)dev_status(member.handle).overflows >
			   overflows + 20);
		CHECK_OK(try_group(HWPMC_GROUP_STOP, &member, 1, &group));
		stopped_ns = clock_ns(CLOCK_MONOTONIC);
		overflows = dev_status(member.handle).overflows;
		done = true;
		CHECK(!pthread_join(thread, NULL));
		reader_drain();
		CHECK(latest_sample_ns <= stopped_ns);
	}
	reader_finish(member.handle);
	/* Each of the 40 threads has started at a random point of a period. */
	CHECK_BETWEEN(seen.weight, 0, dev_read(member.handle) + 12 * 20011LL);
	reader_forget(member.handle);
}

static void library(void)
{
	struct pmc_member members[2];
	uint64_t start_ns, stop_ns;

	CHECK_OK(pmc_init());
	CHECK_OK(pmc_allocate("instructions,usr", PMC_MODE_TC, 0, PMC_CPU_ANY,
			      &members[0].id, 0));
	members[1].id = members[0].id;
	CHECK_ERRNO(pmc_group_start(members, 2, 0, NULL), EINVAL);
	CHECK(!members[0].error && members[1].error == EINVAL);
	CHECK(strstr(pmc_last_error(), "twice"));
	CHECK_ERRNO(pmc_group_start(members, 0, 0, NULL), EINVAL);
	CHECK_OK(pmc_allocate("cycles,usr", PMC_MODE_TC, 0, PMC_CPU_ANY,
			      &members[1].id, 0));

	CHECK_OK(pmc_group_start(members, 2, 0, &start_ns));
	spin_a_million();
	CHECK_OK(pmc_group_stop(members, 2, &stop_ns));
	spin_a_million();
	CHECK_OK(pmc_group_read(members, 2, NULL));
	CHECK(start_ns < stop_ns);
	CHECK_BETWEEN(members[0].value, MILLION, MILLION + SLACK);
	CHECK_BETWEEN(members[1].value - members[0].value * 3 / 2, -2, 2);

	/*
	 * The module stops them by itself, and a later stop says when. That is never
	 * early. A busy host can make it late, but not five times in a row.
	 */
	for (int tries = 0; tries < 5; tries++) {
		CHECK_OK(pmc_group_start(members, 2, 100 * MILLISECOND,
					 &start_ns));
		usleep(600000);
		CHECK_OK(pmc_group_stop(members, 2, &stop_ns));
		CHECK(stop_ns - start_ns >= 100 * MILLISECOND);
		if (stop_ns - start_ns <= 500 * MILLISECOND)
			break;
	}
	CHECK_BETWEEN(stop_ns - start_ns, 100 * MILLISECOND, 500 * MILLISECOND);
}

/* A sampler whose group failed to start does not hide the samples of its twin. */
static void failed_start_in_log(void)
{
	int fd = open("log", O_WRONLY | O_CREAT, 0600);
	struct pmc_member members[2];
	pmc_id_t twin;

	CHECK_OK(pmc_configure_logfile(fd));
	CHECK_OK(pmc_allocate("instructions,usr", PMC_MODE_TS, 0, PMC_CPU_ANY,
			      &members[0].id, 100003));
	CHECK_OK(pmc_allocate("instructions,usr", PMC_MODE_TS, 0, PMC_CPU_ANY,
			      &twin, 100003));
	members[1].id = PMC_ID_INVALID;
	CHECK(pmc_group_start(members, 2, 0, NULL));
	CHECK_OK(pmc_start(twin));
	spin(10 * MILLION);
	CHECK_OK(pmc_stop(twin));
	CHECK_OK(pmc_close_logfile());
	CHECK_OK(pmc_configure_logfile(-1));
	shell("pmcstat -R log --folded - | awk '{ n += $NF } END { exit n < 90 }'");
}

int main(void)
{
	lift_throttles();
	dev_open();
	pin_to(0);
	refusals();
	no_sample_after_stop();
	library();
	failed_start_in_log();
	return 0;
}
