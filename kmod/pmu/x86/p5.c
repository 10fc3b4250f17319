// SPDX-License-Identifier: GPL-2.0
/*
 * Implements the P5 class, for the two counters of the Pentium. They cannot
 * interrupt. The kernel has no driver for them, so they need not be taken from
 * it, and there is no shared mode.
 */
#include <asm/msr.h>

#include "count/cpu.h"
#include "pmu/backend/backend.h"
#include "pmu/probe.h"

#define PMC_P5_COUNTERS 2
#define PMC_P5_WIDTH	40
#define PMC_P5_MASK	GENMASK_ULL(PMC_P5_WIDTH - 1, 0)

#define PMC_P5_CESR 0x11 /* control and event select, half for each counter */
#define PMC_P5_CTR0 0x12

#define PMC_P5_EVENT GENMASK(5, 0)
#define PMC_P5_OS    BIT(6)
#define PMC_P5_USR   BIT(7)
/* From this number on, counter 0 and counter 1 have different events. */
#define PMC_P5_FIRST_MMX_EVENT 0x2a

/* A counter takes half an hour to wrap. */
#define PMC_P5_POLL_JIFFIES (60 * HZ)

static DEFINE_PER_CPU(u32, pmc_p5_cesr);

static void pmc_p5_select(const struct pmc *pmc, u32 select)
{
	unsigned int shift = 16 * pmc_class_index(pmc);
	u32 *cesr = this_cpu_ptr(&pmc_p5_cesr);

	*cesr = (*cesr & ~(0xffffU << shift)) | select << shift;
	wrmsrq(PMC_P5_CESR, *cesr);
}

/* This reads the MSR, because only Pentiums with MMX have RDPMC. */
static u64 pmc_p5_value(const struct pmc *pmc)
{
	u64 value;

	rdmsrq(PMC_P5_CTR0 + pmc_class_index(pmc), value);
	return value;
}

static void pmc_p5_load(struct pmc_counter *counter)
{
	const struct pmc *pmc = counter->pmc;
	u32 select = pmc->config & ~HWPMC_P5_COUNTER1;

	if (pmc->flags & HWPMC_F_KERNEL)
		select |= PMC_P5_OS;
	if (pmc->flags & HWPMC_F_USER)
		select |= PMC_P5_USR;
	/* The manual wants a counter stopped and preset for a new event. */
	wrmsrq(PMC_P5_CTR0 + pmc_class_index(pmc), 0);
	counter->raw = 0;
	pmc_p5_select(pmc, select);
}

static u64 pmc_p5_read(struct pmc_counter *counter)
{
	u64 raw = pmc_p5_value(counter->pmc);

	local64_add((raw - counter->raw) & PMC_P5_MASK, &counter->count);
	counter->raw = raw;
	return local64_read(&counter->count);
}

static void pmc_p5_save(struct pmc_counter *counter)
{
	pmc_p5_select(counter->pmc, 0);
	pmc_p5_read(counter);
}

static const struct pmc_ops pmc_p5_ops = {
	.load = pmc_p5_load,
	.save = pmc_p5_save,
	.read = pmc_p5_read,
};

static void pmc_p5_poll(struct work_struct *work)
{
	pmc_cpu_publish_all();
	queue_delayed_work(pmc_workqueue, to_delayed_work(work),
			   PMC_P5_POLL_JIFFIES);
}

static DECLARE_DELAYED_WORK(pmc_p5_poller, pmc_p5_poll);

static int pmc_p5_acquire(bool forced)
{
	queue_delayed_work(pmc_workqueue, &pmc_p5_poller, PMC_P5_POLL_JIFFIES);
	return HWPMC_REASON_PMU_FREE;
}

static void pmc_p5_release(void)
{
	cancel_delayed_work_sync(&pmc_p5_poller);
}

static int pmc_p5_direct_setup(struct pmc *pmc, struct hwpmc_allocate *request)
{
	pmc->ops = &pmc_p5_ops;
	return 0;
}

/* Neither perf nor the watchdog could use these counters. */
static bool pmc_p5_is_open_to_users(void)
{
	return true;
}

static const struct pmc_direct pmc_p5_direct = {
	.acquire = pmc_p5_acquire,
	.release = pmc_p5_release,
	.setup = pmc_p5_direct_setup,
	.is_open_to_users = pmc_p5_is_open_to_users,
};

static int pmc_p5_check(struct pmc *pmc, struct hwpmc_allocate *request)
{
	u64 allowed = PMC_P5_EVENT | HWPMC_P5_CLOCKS;

	if ((pmc->config & PMC_P5_EVENT) >= PMC_P5_FIRST_MMX_EVENT) {
		if (!boot_cpu_has(X86_FEATURE_MMX))
			return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
		allowed |= HWPMC_P5_COUNTER1;
		request->counter_mask &=
			BIT(!!(pmc->config & HWPMC_P5_COUNTER1));
	}
	if (pmc->config & ~allowed || pmc->config1)
		return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
	return 0;
}

static int pmc_p5_setup(struct pmc *pmc, struct hwpmc_allocate *request)
{
	struct pmc_hardware_event event = {
		.direct = &pmc_p5_direct,
		.perf_type = PERF_TYPE_RAW,
	};

	return pmc_backend_setup(pmc, request, &event);
}

static struct pmc_class pmc_p5_class = {
	.info = {
		.class_id = HWPMC_CLASS_P5,
		.caps = HWPMC_CAP_USER | HWPMC_CAP_SYSTEM | HWPMC_CAP_READ |
			HWPMC_CAP_WRITE,
		.width = PMC_P5_WIDTH,
		.nr_rows = PMC_P5_COUNTERS,
	},
	.check = pmc_p5_check,
	.setup = pmc_p5_setup,
	.teardown = pmc_backend_teardown,
};

/* Tests a counter, because an emulator may fault on it or ignore a write. */
static bool pmc_p5_works(void)
{
	bool works;
	u64 value;

	preempt_disable();
	works = !rdmsrq_safe(PMC_P5_CTR0, &value);
	if (works) {
		wrmsrq(PMC_P5_CESR, 0);
		wrmsrq(PMC_P5_CTR0, 0xffff);
		rdmsrq(PMC_P5_CTR0, value);
		works = value == 0xffff;
	}
	preempt_enable();
	return works;
}

/*
 * Adds the P5 class, if the CPU is a Pentium whose counters work.
 * Context: process, while the module loads.
 */
void pmc_p5_probe(void)
{
	const struct cpuinfo_x86 *cpu = &boot_cpu_data;

	/* Later models are Quarks. */
	if (cpu->x86_vendor == X86_VENDOR_INTEL && cpu->x86 == 5 &&
	    cpu->x86_model <= 8 && pmc_p5_works())
		pmc_class_add(&pmc_p5_class);
}
