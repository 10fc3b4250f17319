// SPDX-License-Identifier: GPL-2.0
/*
 * Rows: which PMC has which hardware counter. Nothing is multiplexed.
 *
 * A row is one counter of a class, on all CPUs. It holds either process PMCs,
 * at most one of each owner, or system PMCs, at most one for each CPU or for
 * each unit that CPUs share. Process PMCs in the same row conflict only if they
 * follow the same thread, which count/thread_counter.c refuses.
 *
 * Unprivileged users cannot keep root from the counters. They must leave one
 * row of each class free. And where a row stands for no particular register, as
 * under the perf backend, a system PMC that finds no other row may overlap with
 * their PMCs.
 */
#include <linux/cred.h>

#include "base/access.h"
#include "base/class.h"
#include "count/core_type.h"
#include "count/row.h"

/* pmc_rows_lock protects the rows, and the masks in pmc_rows_disabled. */
struct pmc_row {
	struct hlist_head pmcs; /* by row_node */
	unsigned int nr_process; /* process PMCs */
	unsigned int nr_standalone; /* system PMCs and disabled counters */
	bool exclusive; /* a process PMC in it has a cgroup as its target */
};

static struct pmc_row pmc_rows[HWPMC_ROWS_MAX];
static DEFINE_PER_CPU(u64, pmc_rows_disabled);
static DEFINE_MUTEX(pmc_rows_lock);

/* Returns whether a request to disable the row named this very CPU. */
static bool pmc_row_disabled_through(unsigned int row, unsigned int cpu)
{
	return per_cpu(pmc_rows_disabled, cpu) & BIT_ULL(row);
}

static struct pmc_counter_location pmc_row_location(unsigned int number,
						    unsigned int cpu)
{
	const struct pmc_class *class = pmc_class_by_row(number);
	struct pmc_counter_location location = { .unit = HWPMC_UNIT_CORE,
						 .instance = cpu };

	if (class->locate)
		class->locate(number - class->info.first_row, cpu, &location);
	return location;
}

/*
 * Returns whether a CPU's counter is disabled, through any CPU that shares it.
 */
static bool pmc_row_counter_disabled(unsigned int number, unsigned int cpu)
{
	unsigned int other;

	for_each_possible_cpu(other)
		if (pmc_row_disabled_through(number, other) &&
		    pmc_row_location(number, other).instance ==
			    pmc_row_location(number, cpu).instance)
			return true;
	return false;
}

/* Returns whether this is a system PMC on the counter that the CPU has. */
static bool pmc_uses_counter_of(const struct pmc *pmc, unsigned int cpu)
{
	return pmc_is_system(pmc) &&
	       pmc_row_location(pmc->row, pmc->cpu).instance ==
		       pmc_row_location(pmc->row, cpu).instance;
}

static struct pmc *pmc_row_find_by_cpu(const struct pmc_row *row,
				       unsigned int cpu)
{
	struct pmc *pmc;

	hlist_for_each_entry(pmc, &row->pmcs, row_node)
		if (pmc_uses_counter_of(pmc, cpu))
			return pmc;
	return NULL;
}

static struct pmc *pmc_row_find_by_owner(const struct pmc_row *row,
					 const struct pmc_owner *owner)
{
	struct pmc *pmc;

	hlist_for_each_entry(pmc, &row->pmcs, row_node)
		if (pmc->owner == owner)
			return pmc;
	return NULL;
}

/*
 * Returns whether a process PMC lets a system PMC, or a PMC for a cgroup, into
 * its row.
 */
static bool pmc_allows_overlap(const struct pmc *pmc)
{
	return !pmc->privileged &&
	       (pmc->class->registerless ||
		READ_ONCE(pmc->backend) == HWPMC_BACKEND_SHARED);
}

static bool pmc_row_allows_overlap(const struct pmc_row *row)
{
	struct pmc *pmc;

	hlist_for_each_entry(pmc, &row->pmcs, row_node)
		if (!pmc_is_system(pmc) && !pmc_allows_overlap(pmc))
			return false;
	return true;
}

/*
 * Returns how well a row suits a PMC: lower is better, and negative means not
 * at all. System PMCs are packed together, which leaves rows for processes.
 * Process PMCs are spread out, so that two owners can measure the same target.
 */
static int pmc_row_cost(const struct pmc_row *row, const struct pmc *pmc)
{
	if (pmc_is_system(pmc)) {
		if (row->exclusive || !pmc_row_allows_overlap(row) ||
		    pmc_row_find_by_cpu(row, pmc->cpu))
			return -1;
		return row->nr_standalone ? 0 : 1 + row->nr_process;
	}
	if (row->nr_standalone || row->exclusive ||
	    pmc_row_find_by_owner(row, pmc->owner))
		return -1;
	return row->nr_process;
}

static bool pmc_row_has_unprivileged(const struct pmc_row *row)
{
	struct pmc *pmc;

	hlist_for_each_entry(pmc, &row->pmcs, row_node)
		if (!pmc->privileged)
			return true;
	return false;
}

/*
 * Returns the mask of a class's rows that an unprivileged PMC may not take: the
 * last that is free, and the last that would become free if the privileged
 * owners left theirs. Only rows that can take any event on any CPU are worth
 * reserving.
 */
static u32 pmc_rows_reserved(const struct pmc_class *class)
{
	u32 general = GENMASK(class->info.nr_rows - 1, 0) &
		      ~class->special_rows;
	u32 free = 0, privileged_only = 0;
	unsigned int i;

	if (hweight32(general) < 2)
		return 0;
	for (i = 0; i < class->info.nr_rows; i++) {
		const struct pmc_row *row =
			&pmc_rows[class->info.first_row + i];

		if (!(general & BIT(i)) || row->nr_standalone ||
		    pmc_row_has_unprivileged(row))
			continue;
		privileged_only |= BIT(i);
		if (!row->nr_process)
			free |= BIT(i);
	}
	return (hweight32(free) == 1 ? free : 0) |
	       (hweight32(privileged_only) == 1 ? privileged_only : 0);
}

/*
 * Returns whether the owner already counts this event on the same unit, through
 * another CPU. An owner that adds up its CPUs would count that unit twice.
 */
static bool pmc_row_has_duplicate(const struct pmc_row *row,
				  const struct pmc *pmc)
{
	const struct pmc *holder;

	if (!pmc_is_system(pmc))
		return false;
	hlist_for_each_entry(holder, &row->pmcs, row_node)
		if (holder->owner == pmc->owner && holder->cpu != pmc->cpu &&
		    holder->config == pmc->config &&
		    holder->config1 == pmc->config1 &&
		    (holder->same_count_cpus ?
			     cpumask_test_cpu(pmc->cpu,
					      holder->same_count_cpus) :
			     pmc_uses_counter_of(holder, pmc->cpu)))
			return true;
	return false;
}

/**
 * pmc_row_claim() - choose a row for a new PMC, and put the PMC in it
 * @pmc: the PMC, whose row is set on success
 * @request: gives the counters that suit the event, and takes the refusal
 *
 * Context: process, under the owner's lock; may sleep.
 * Return: 0, -ENOSPC if no row can be had, -EPERM if a suitable one is
 * disabled, or -EEXIST if the owner already counts the event on this unit.
 */
int pmc_row_claim(struct pmc *pmc, struct hwpmc_allocate *request)
{
	const struct hwpmc_class_info *class = &pmc->class->info;
	enum hwpmc_refusal refusal = HWPMC_REFUSAL_NO_COUNTER;
	int best_cost = INT_MAX;
	struct pmc_row *row;
	unsigned int i;
	u32 reserved;

	mutex_lock(&pmc_rows_lock);
	reserved = pmc->privileged ? 0 : pmc_rows_reserved(pmc->class);
	for (i = 0; i < class->nr_rows; i++) {
		unsigned int number = class->first_row + i;
		int cost = pmc_row_cost(&pmc_rows[number], pmc);

		if (pmc_row_has_duplicate(&pmc_rows[number], pmc)) {
			refusal = HWPMC_REFUSAL_SAME_UNIT;
			best_cost = INT_MAX;
			break;
		}
		if (!(request->counter_mask & BIT(i)) || cost < 0)
			continue;
		if (pmc_is_system(pmc) &&
		    pmc_row_counter_disabled(number, pmc->cpu)) {
			refusal = HWPMC_REFUSAL_DISABLED;
		} else if (reserved & BIT(i)) {
			refusal = HWPMC_REFUSAL_LAST_COUNTER;
		} else if (cost < best_cost ||
			   (cost == best_cost &&
			    pmc->class->prefers_last_rows)) {
			best_cost = cost;
			pmc->row = number;
		}
	}
	if (best_cost != INT_MAX) {
		row = &pmc_rows[pmc->row];
		hlist_add_head(&pmc->row_node, &row->pmcs);
		if (pmc_is_system(pmc))
			row->nr_standalone++;
		else
			row->nr_process++;
	}
	mutex_unlock(&pmc_rows_lock);
	return best_cost == INT_MAX ? pmc_refuse(request, refusal) : 0;
}

/*
 * Takes a PMC out of its row.
 *
 * Context: process, under the owner's lock; may sleep.
 */
void pmc_row_release(struct pmc *pmc)
{
	struct pmc_row *row = &pmc_rows[pmc->row];

	mutex_lock(&pmc_rows_lock);
	hlist_del(&pmc->row_node);
	if (pmc_is_system(pmc))
		row->nr_standalone--;
	else
		row->nr_process--;
	mutex_unlock(&pmc_rows_lock);
}

/**
 * pmc_row_set_exclusive() - close a process PMC's row to new PMCs, or open it
 * @pmc: the PMC
 * @exclusive: whether to close the row
 *
 * A PMC for a cgroup can be loaded while any thread runs, so the check for each
 * thread would not protect its register.
 *
 * Context: process, under the owner's lock; may sleep.
 * Return: 0, or -EBUSY if the row has another PMC that would conflict.
 */
int pmc_row_set_exclusive(struct pmc *pmc, bool exclusive)
{
	struct pmc_row *row = &pmc_rows[pmc->row];
	struct pmc *other;
	int err = 0;

	mutex_lock(&pmc_rows_lock);
	hlist_for_each_entry(other, &row->pmcs, row_node)
		if (exclusive && other != pmc && !pmc_allows_overlap(other) &&
		    (row->exclusive || pmc_rows_collide(pmc, other)))
			err = -EBUSY;
	if (!err)
		row->exclusive = exclusive;
	mutex_unlock(&pmc_rows_lock);
	return err;
}

/*
 * Returns the PMC to report for a row on a CPU: the owner's own, or else one
 * that the caller may know about, or NULL.
 */
static struct pmc *pmc_row_find_visible(const struct pmc_row *row,
					unsigned int cpu,
					const struct pmc_owner *owner)
{
	bool privileged = pmc_access_privileged(owner);
	struct pmc *pmc, *found = NULL;

	hlist_for_each_entry(pmc, &row->pmcs, row_node) {
		if (pmc_is_system(pmc) && !pmc_uses_counter_of(pmc, cpu))
			continue;
		if (pmc->owner == owner)
			return pmc;
		if (privileged || uid_eq(pmc->cred->euid, current_euid()))
			found = pmc;
	}
	return found;
}

/**
 * pmc_row_describe() - fill in the answer to HWPMC_IOC_ROW_INFO
 * @number: a valid row
 * @cpu: a valid CPU
 * @owner: the caller; if unprivileged, it is shown only its own user's PMCs
 * @info: the answer
 *
 * Context: process, under the owner's lock; may sleep.
 */
void pmc_row_describe(unsigned int number, unsigned int cpu,
		      const struct pmc_owner *owner,
		      struct hwpmc_row_info *info)
{
	struct pmc_counter_location location = pmc_row_location(number, cpu);
	struct pmc_row *row = &pmc_rows[number];
	unsigned int type;
	struct pmc *pmc;

	*info = (struct hwpmc_row_info){
		.cpu = cpu,
		.row = number,
		.class_id = pmc_class_by_row(number)->info.class_id,
		.disposition = HWPMC_DISP_FREE,
		.row_flags = location.absent ? HWPMC_ROW_ABSENT : 0,
		.core_type = pmc_core_type_of(cpu),
		.unit = location.unit,
	};

	mutex_lock(&pmc_rows_lock);
	if (row->nr_process)
		info->disposition = HWPMC_DISP_THREAD;
	else if (row->nr_standalone)
		info->disposition = HWPMC_DISP_STANDALONE;
	if (pmc_row_counter_disabled(number, cpu))
		info->row_flags |= HWPMC_ROW_DISABLED;
	pmc = pmc_row_find_visible(row, cpu, owner);
	if (pmc) {
		info->row_flags |= HWPMC_ROW_IN_USE;
		info->owner = pid_nr_ns(pmc->owner->tgid, owner->pid_ns);
		info->mode = pmc->mode;
		info->flags = pmc->flags;
		/* A PMC that is still being set up may lose all its types. */
		type = READ_ONCE(pmc->core_types) ?: BIT(0);
		type = type & BIT(info->core_type) ? info->core_type :
						     __ffs(type);
		info->config = pmc->encodings[type].config;
		info->config1 = pmc->encodings[type].config1;
		info->period = pmc->period;
	}
	mutex_unlock(&pmc_rows_lock);
}

/**
 * pmc_row_set_disabled() - disable or enable one CPU's counter in a row
 * @number: a valid row
 * @cpu: a valid CPU
 * @disable: whether to disable the counter
 *
 * Context: process; may sleep.
 * Return: 0, or -EBUSY if a PMC is using the counter.
 */
int pmc_row_set_disabled(unsigned int number, unsigned int cpu, bool disable)
{
	struct pmc_row *row = &pmc_rows[number];
	int err = 0;

	mutex_lock(&pmc_rows_lock);
	if (pmc_row_find_by_cpu(row, cpu) || (disable && row->nr_process)) {
		err = -EBUSY;
	} else if (disable != pmc_row_disabled_through(number, cpu)) {
		per_cpu(pmc_rows_disabled, cpu) ^= BIT_ULL(number);
		row->nr_standalone += disable ? 1 : -1;
	}
	mutex_unlock(&pmc_rows_lock);
	return err;
}
