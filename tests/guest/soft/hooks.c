// SPDX-License-Identifier: BSD-2-Clause
/*
 * A tracepoint or kprobe is attached only while a PMC needs it.
 * lab: each-mode
 */
#include "device.h"
#include "guest.h"

static bool attached(const char *name)
{
	return strstr(read_text(TEST_MODULE "probes"), name) ||
	       strstr(read_text("/sys/kernel/debug/kprobes/list"), name);
}

static bool none_attached(void)
{
	return !*read_text(TEST_MODULE "probes") &&
	       !*read_text("/sys/kernel/debug/kprobes/list");
}

static void expect(uint32_t event, uint32_t mode, const char *hook)
{
	uint32_t first, second;

	CHECK(!attached(hook));
	first = dev_allocate(soft_event(event, mode, 0, 0));
	second = dev_allocate(soft_event(event, mode, 0, 0));
	dev_release(first);
	/* Longer than an unused hook lingers. */
	usleep(300000);
	CHECK(attached(hook));
	dev_release(second);
	WAIT_UNTIL(none_attached());
}

int main(void)
{
	load_test_module();
	dev_open();
	WAIT_UNTIL(none_attached());
	expect(HWPMC_SOFT_PAGE_FAULT_ALL, COUNTING, "page_fault_user");
	expect(HWPMC_SOFT_LOCK_FAILED, CPU_COUNTING, "contention_begin");
	expect(HWPMC_SOFT_INTR_ALL, CPU_COUNTING, "irq_handler_exit");
	expect(HWPMC_SOFT_SCHED_SWITCH, CPU_SAMPLING, "sched_switch");
	expect(HWPMC_SOFT_CLOCK_PROF, SAMPLING, "perf_event_mmap");

	dev_run(instructions(CPU_COUNTING, 0, 0));
	CHECK(!attached("sched_switch") && !attached("perf_event_mmap"));
	return 0;
}
