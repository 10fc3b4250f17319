// SPDX-License-Identifier: BSD-2-Clause
/*
 * On a kernel without kprobes or tracepoints, a PMC that needs one is refused
 * with that hook's name, and other PMCs work. tests/kernels/run boots such a
 * kernel.
 * lab: each-mode p5-direct
 */
#include "device.h"
#include "guest.h"

static bool has_kprobes, has_tracepoints;

/* Returns the PMC, or 0 if it was refused for want of this hook. */
static uint32_t allocate_unless(const char *lacking,
				struct hwpmc_allocate request)
{
	int rows = dev_busy_rows();

	if (!lacking)
		return dev_allocate(request);
	CHECK_ERRNO(DEV_TRY(ALLOCATE, &request), EOPNOTSUPP);
	CHECK_EQUAL(request.refusal, HWPMC_REFUSAL_NO_HOOK);
	if (strcmp(request.hook, lacking))
		FAIL("refused for %s, not %s", request.hook, lacking);
	CHECK_EQUAL(dev_busy_rows(), rows);
	return 0;
}

static const char *tracepoint(const char *name)
{
	return has_tracepoints ? NULL : name;
}

static const char *kprobe(const char *name)
{
	return has_kprobes ? NULL : name;
}

static void expect(const char *lacking, struct hwpmc_allocate request)
{
	uint32_t handle = allocate_unless(lacking, request);

	if (handle)
		dev_release(handle);
}

static void expect_count(const char *lacking, uint32_t mode)
{
	uint32_t handle =
		allocate_unless(lacking, instructions(mode, HWPMC_F_USER, 0));

	if (!handle)
		return;
	dev_start(handle);
	spin(10 * MILLION);
	dev_stop(handle);
	/* Other processes can run on the CPU too. */
	CHECK_BETWEEN(dev_read(handle), 10 * MILLION,
		      mode == COUNTING ? 10 * MILLION + SLACK : 20 * MILLION);
	dev_release(handle);
}

static void expect_soft(const char *name, uint32_t event)
{
	expect(tracepoint(name), soft_event(event, CPU_COUNTING, 0, 0));
}

int main(void)
{
	const char *for_processes, *for_samples;
	uint32_t clock;

	has_kprobes = !access("/sys/kernel/debug/kprobes", F_OK);
	has_tracepoints = !access("/sys/kernel/tracing/events", F_OK);
	printf("kprobes: %d, tracepoints: %d\n", has_kprobes, has_tracepoints);
	for_processes = tracepoint("sched_process_exec");
	for_samples = for_processes ?: kprobe("perf_event_mmap");
	pin_to(0);
	dev_open();

	expect_count(NULL, CPU_COUNTING);
	clock = dev_run(soft_event(HWPMC_SOFT_CLOCK_PROF, CPU_COUNTING, 0, 0));
	WAIT_UNTIL(dev_read(clock) > 100);
	dev_release(clock);

	expect_count(for_processes, COUNTING);
	expect((check_expect_direct() ? NULL : kprobe("perf_event_exit_task")) ?:
		       for_processes,
	       instructions(COUNTING, HWPMC_F_LOG_EXIT, 0));
	expect(for_samples, soft_event(HWPMC_SOFT_CLOCK_PROF, SAMPLING, 0, 0));
	expect(for_samples,
	       soft_event(HWPMC_SOFT_CLOCK_PROF, CPU_SAMPLING, 0, 0));

	expect_soft("page_fault_user", HWPMC_SOFT_PAGE_FAULT_ALL);
	expect_soft("contention_begin", HWPMC_SOFT_LOCK_FAILED);
	expect_soft("irq_handler_exit", HWPMC_SOFT_INTR_ALL);
	expect_soft("sched_switch", HWPMC_SOFT_SCHED_SWITCH);
	return 0;
}
