// SPDX-License-Identifier: GPL-2.0
/*
 * Machines with several types of core. A PMC has an encoding for each type that
 * it covers, and the same row on all of them.
 *
 * The threads of a process PMC can run on a core that it does not cover. Such a
 * PMC gets a wrapper around its class's operations, which does not call the
 * class on that core, and reports that the count is incomplete.
 */
#include <linux/slab.h>

#include "base/class.h"
#include "count/core_type.h"

DEFINE_PER_CPU(u8, pmc_core_type_bit);

/*
 * Returns a CPU of that type, or -1 if none is online. Unless the caller holds
 * off hotplug, the CPU may go offline at any time.
 *
 * Context: any.
 */
int pmc_core_type_cpu(unsigned int type)
{
	unsigned int cpu;

	for_each_online_cpu(cpu)
		if (per_cpu(pmc_core_type_bit, cpu) == BIT(type))
			return cpu;
	return -1;
}

static bool pmc_encodings_well_formed(const struct hwpmc_allocate *request)
{
	unsigned int type;

	if (request->reserved || request->core_types >> HWPMC_CORE_TYPES_MAX)
		return false;
	if (request->core_types && (request->config || request->config1))
		return false;
	for (type = 0; type < HWPMC_CORE_TYPES_MAX; type++) {
		const struct hwpmc_encoding *given = &request->encodings[type];

		if (given->reserved || (!(request->core_types & BIT(type)) &&
					memchr_inv(given, 0, sizeof(*given))))
			return false;
	}
	return true;
}

/**
 * pmc_core_types_choose() - set a new PMC's core types and their encodings
 * @pmc: the PMC
 * @request: the request, whose counter_mask is narrowed to suit all those types
 *
 * A class without core types is given one, numbered zero.
 *
 * Context: process, during the PMC's allocation; does not sleep.
 * Return: 0, -EINVAL, or -ENODEV if the PMC would cover no core.
 */
int pmc_core_types_choose(struct pmc *pmc, struct hwpmc_allocate *request)
{
	u32 machine = pmc->class->info.core_types;
	unsigned int type;

	if (!pmc_encodings_well_formed(request))
		return -EINVAL;
	if (request->core_types && !machine)
		return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
	pmc->core_types = (request->core_types ?: ~0U) & (machine ?: BIT(0));
	if (machine && pmc_is_system(pmc))
		pmc->core_types &= per_cpu(pmc_core_type_bit, pmc->cpu);
	if (!pmc->core_types)
		return pmc_refuse(request, HWPMC_REFUSAL_CORE_TYPE);

	pmc_for_each_core_type(type, pmc->core_types) {
		struct hwpmc_encoding *encoding = &pmc->encodings[type];

		*encoding = request->encodings[type];
		encoding->config |= request->config;
		encoding->config1 |= request->config1;
		request->counter_mask &= encoding->counter_mask ?: ~0U;
	}
	pmc->config = pmc->encodings[__ffs(pmc->core_types)].config;
	pmc->config1 = pmc->encodings[__ffs(pmc->core_types)].config1;
	return 0;
}

/* Returns the class's operations, or NULL if the PMC does not cover the CPU. */
static const struct pmc_ops *pmc_ops_on(const struct pmc *pmc, unsigned int cpu)
{
	return pmc->core_types & per_cpu(pmc_core_type_bit, cpu) ?
		       pmc->class_ops :
		       NULL;
}

static const struct pmc_ops *pmc_ops_here(const struct pmc_counter *counter)
{
	return pmc_ops_on(counter->pmc, smp_processor_id());
}

static void pmc_wrapper_load(struct pmc_counter *counter)
{
	const struct pmc_ops *ops = pmc_ops_here(counter);

	if (ops)
		ops->load(counter);
	else
		pmc_set_status(counter->pmc, HWPMC_STATUS_UNCOVERED);
}

static void pmc_wrapper_save(struct pmc_counter *counter)
{
	const struct pmc_ops *ops = pmc_ops_here(counter);

	if (ops)
		ops->save(counter);
}

static u64 pmc_wrapper_read(struct pmc_counter *counter)
{
	const struct pmc_ops *ops = pmc_ops_here(counter);

	return ops ? ops->read(counter) : local64_read(&counter->count);
}

static void pmc_wrapper_suspend(struct pmc_counter *counter)
{
	const struct pmc_ops *ops = pmc_ops_here(counter);

	if (ops && ops->suspend)
		ops->suspend(counter);
}

static void pmc_wrapper_resume(struct pmc_counter *counter)
{
	const struct pmc_ops *ops = pmc_ops_here(counter);

	if (ops && ops->resume)
		ops->resume(counter);
}

static int pmc_wrapper_open(struct pmc_cpu_counter *cc)
{
	const struct pmc_ops *ops = pmc_ops_on(cc->counter.pmc, cc->cpu);

	return ops && ops->open ? ops->open(cc) : 0;
}

static void pmc_wrapper_close(struct pmc_cpu_counter *cc)
{
	const struct pmc_ops *ops = pmc_ops_on(cc->counter.pmc, cc->cpu);

	if (ops && ops->close)
		ops->close(cc);
}

static const struct pmc_ops pmc_wrapper_ops = {
	.load = pmc_wrapper_load,
	.save = pmc_wrapper_save,
	.read = pmc_wrapper_read,
	.suspend = pmc_wrapper_suspend,
	.resume = pmc_wrapper_resume,
	.open = pmc_wrapper_open,
	.close = pmc_wrapper_close,
};

/*
 * Wraps the operations that the class's setup has chosen, if the PMC's targets
 * can reach a core that it does not cover. Returns 0 or -ENOMEM.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_core_types_wrap_ops(struct pmc *pmc)
{
	struct pmc_ops *ops;

	if (pmc_is_system(pmc) ||
	    !(pmc->class->info.core_types & ~pmc->core_types))
		return 0;
	ops = kmemdup(&pmc_wrapper_ops, sizeof(*ops), GFP_KERNEL_ACCOUNT);
	if (!ops)
		return -ENOMEM;
	ops->threads = pmc->ops->threads;
	pmc->class_ops = pmc->ops;
	pmc->ops = ops;
	pmc->follows_switches = true;
	return 0;
}

/*
 * Frees the wrapper, if the PMC has one. Nothing may be able to reach the PMC.
 *
 * Context: process or an RCU callback; does not sleep.
 */
void pmc_core_types_free(struct pmc *pmc)
{
	if (pmc->class_ops)
		kfree(pmc->ops);
}
