// SPDX-License-Identifier: GPL-2.0
/*
 * Seats: counters that stay on one CPU. A system PMC has one; a process PMC
 * with a cgroup has one on every CPU.
 */
#include <linux/slab.h>

#include "counter.h"
#include "cpu.h"

int pmc_seats_alloc(struct pmc *pmc)
{
	unsigned int count = pmc_is_system(pmc) ? 1 : num_possible_cpus();
	unsigned int cpu, i = 0;

	pmc->seats = kvcalloc(count, sizeof(*pmc->seats), GFP_KERNEL_ACCOUNT);
	if (!pmc->seats)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		if (pmc_is_system(pmc) && cpu != pmc->cpu)
			continue;
		pmc->seats[i].cpu = cpu;
		INIT_LIST_HEAD(&pmc->seats[i].node);
		pmc_counter_init(&pmc->seats[i++].counter, pmc, NULL);
	}
	pmc->nr_seats = count;
	return 0;
}

void pmc_seats_free(struct pmc *pmc)
{
	raw_spin_lock_irq(&pmc->lock);
	while (pmc->nr_seats)
		pmc_counter_depart(&pmc->seats[--pmc->nr_seats].counter);
	raw_spin_unlock_irq(&pmc->lock);
	kvfree(pmc->seats);
	pmc->seats = NULL;
}

int pmc_seat_open(struct pmc_seat *seat)
{
	const struct pmc_ops *ops = seat->counter.pmc->ops;
	int err = ops->open ? ops->open(seat) : 0;

	seat->open = !err;
	return err;
}

void pmc_seat_close(struct pmc_seat *seat)
{
	const struct pmc_ops *ops = seat->counter.pmc->ops;

	if (seat->open && ops->close)
		ops->close(seat);
	seat->open = false;
}

static void pmc_seat_enter(void *data)
{
	struct pmc_seat *seat = data;

	list_add_tail(&seat->node, this_cpu_ptr(&pmc_cpus.seats));
	pmc_cpu_sync(NULL);
}

static void pmc_seat_leave(void *data)
{
	struct pmc_seat *seat = data;

	list_del_init(&seat->node);
	if (pmc_counter_loaded(&seat->counter))
		pmc_counter_save(&seat->counter);
	pmc_cpu_sync(NULL);
}

static int pmc_seat_start(struct pmc_seat *seat)
{
	struct pmc_cpu *cpu = per_cpu_ptr(&pmc_cpus, seat->cpu);
	int err = 0;

	mutex_lock(&cpu->lock);
	if (cpu->online) {
		err = pmc_seat_open(seat);
		if (!err)
			smp_call_function_single(seat->cpu, pmc_seat_enter,
						 seat, true);
	} else if (pmc_is_system(seat->counter.pmc)) {
		err = -ENXIO;
	} else {
		list_add_tail(&seat->node, &cpu->seats);
	}
	mutex_unlock(&cpu->lock);
	return err;
}

static void pmc_seat_stop(struct pmc_seat *seat)
{
	struct pmc_cpu *cpu = per_cpu_ptr(&pmc_cpus, seat->cpu);

	mutex_lock(&cpu->lock);
	if (cpu->online && !list_empty(&seat->node))
		smp_call_function_single(seat->cpu, pmc_seat_leave, seat, true);
	else
		list_del_init(&seat->node);
	pmc_seat_close(seat);
	mutex_unlock(&cpu->lock);
}

void pmc_seats_stop(struct pmc *pmc)
{
	unsigned int i;

	for (i = 0; i < pmc->nr_seats; i++)
		pmc_seat_stop(&pmc->seats[i]);
}

/* They are loaded once the PMC runs. pmc_seats_stop() undoes a failure too. */
int pmc_seats_start(struct pmc *pmc)
{
	unsigned int i;
	int err = 0;

	for (i = 0; i < pmc->nr_seats && !err; i++)
		err = pmc_seat_start(&pmc->seats[i]);
	return err;
}
