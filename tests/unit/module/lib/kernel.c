// SPDX-License-Identifier: BSD-2-Clause
/* What the module's sources under test need of the kernel, and of the rest of the module. */
#include "kernel.h"

#include "base/access.h"
#include "base/budget.h"
#include "count/core_type.h"

u64 kernel_now_ns;
unsigned int kernel_wakeups;
void (*kernel_nmi)(void);

DEFINE_PER_CPU(struct hwpmc_stats, pmc_stats);
DEFINE_PER_CPU(u8, pmc_core_type_bit);

struct pmc_params pmc_params = {
	.max_sample_rate = 100000,
	.max_sample_percent = 33,
};

u64 kernel_random(u64 limit)
{
	static unsigned short state[3] = { 1, 2, 3 };

	return (u64)(erand48(state) * (double)limit);
}

/* The linker collects CPU 0's variables in one section, and the others have copies. */
extern char percpu_start[] __asm__("__start_percpu");

void *kernel_per_cpu(void *variable, unsigned int cpu)
{
	static u64 copies[KERNEL_CPUS][512];
	size_t offset = (uintptr_t)variable - (uintptr_t)percpu_start;

	assert(cpu < KERNEL_CPUS && offset < sizeof(copies[0]));
	return cpu ? (char *)copies[cpu] + offset : variable;
}

void hlist_add_head(struct hlist_node *node, struct hlist_head *head)
{
	*node = (struct hlist_node){ head->first, &head->first };
	if (node->next)
		node->next->pprev = &node->next;
	head->first = node;
}

void hlist_del(struct hlist_node *node)
{
	*node->pprev = node->next;
	if (node->next)
		node->next->pprev = node->pprev;
}

bool pmc_access_privileged(const struct pmc_owner *owner)
{
	return owner->privileged;
}

int pmc_budget_charge(struct pmc_owner *owner, size_t bytes)
{
	(void)owner, (void)bytes;
	return 0;
}

void pmc_budget_uncharge(struct pmc_owner *owner, size_t bytes)
{
	(void)owner, (void)bytes;
}
