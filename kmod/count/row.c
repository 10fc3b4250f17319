// SPDX-License-Identifier: GPL-2.0
/*
 * Rows: which PMC has which counter. A row holds process PMCs, one for each
 * owner, or system PMCs, one for each CPU or for each unit that CPUs share.
 * Nothing is multiplexed.
 *
 * Ordinary users cannot keep root from the counters. They must leave one row of
 * each class free. And where a row stands for no register, as in shared mode, a
 * system PMC that finds no other may have one that their PMCs are in.
 */
#include <linux/cred.h>

#include "base/access.h"
#include "base/class.h"
#include "base/owner.h"
#include "count/core_type.h"
#include "count/row.h"

struct pmc_row {
	struct hlist_head pmcs;
	unsigned int nr_process;
	unsigned int nr_standalone; /* system PMCs and disabled counters */
	bool exclusive; /* its process PMC could be loaded beside any thread */
};

static struct pmc_row pmc_rows[HWPMC_ROWS_MAX];
static DEFINE_PER_CPU(u64, pmc_rows_disabled);
static DEFINE_MUTEX(pmc_rows_lock);

static bool pmc_row_disabled(unsigned int row, unsigned int cpu)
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

/* Whether the counter is disabled, through any CPU that shares it. */
static bool pmc_row_barred(unsigned int number, unsigned int cpu)
{
	unsigned int other;

	for_each_possible_cpu(other)
		if (pmc_row_disabled(number, other) &&
		    pmc_row_location(number, other).instance ==
			    pmc_row_location(number, cpu).instance)
			return true;
	return false;
}

/* Whether a system PMC has the counter that this CPU finds in its row. */
static bool pmc_row_reaches(const struct pmc *pmc, unsigned int cpu)
{
	return pmc_is_system(pmc) &&
	       pmc_row_location(pmc->row, pmc->cpu).instance ==
		       pmc_row_location(pmc->row, cpu).instance;
}

static struct pmc *pmc_row_on_cpu(const struct pmc_row *row, unsigned int cpu)
{
	struct pmc *pmc;

	hlist_for_each_entry(pmc, &row->pmcs, row_node)
		if (pmc_row_reaches(pmc, cpu))
			return pmc;
	return NULL;
}

static struct pmc *pmc_row_of_owner(const struct pmc_row *row,
				    const struct pmc_owner *owner)
{
	struct pmc *pmc;

	hlist_for_each_entry(pmc, &row->pmcs, row_node)
		if (pmc->owner == owner)
			return pmc;
	return NULL;
}

/* Whether a process PMC lets a system PMC, or one for a cgroup, share its row. */
static bool pmc_row_yields(const struct pmc *pmc)
{
	return !pmc->privileged &&
	       (pmc->class->registerless ||
		READ_ONCE(pmc->backend) == HWPMC_BACKEND_SHARED);
}

static bool pmc_row_all_yield(const struct pmc_row *row)
{
	struct pmc *pmc;

	hlist_for_each_entry(pmc, &row->pmcs, row_node)
		if (!pmc_is_system(pmc) && !pmc_row_yields(pmc))
			return false;
	return true;
}

/*
 * How well a row suits a PMC: lower is better, and negative is not at all.
 * System PMCs pack, which leaves rows for processes. Process PMCs spread, so
 * that two owners can measure the same target.
 */
static int pmc_row_cost(const struct pmc_row *row, const struct pmc *pmc)
{
	if (pmc_is_system(pmc)) {
		if (row->exclusive || !pmc_row_all_yield(row) ||
		    pmc_row_on_cpu(row, pmc->cpu))
			return -1;
		return row->nr_standalone ? 0 : 1 + row->nr_process;
	}
	if (row->nr_standalone || row->exclusive ||
	    pmc_row_of_owner(row, pmc->owner))
		return -1;
	return row->nr_process;
}

static bool pmc_row_has_users(const struct pmc_row *row)
{
	struct pmc *pmc;

	hlist_for_each_entry(pmc, &row->pmcs, row_node)
		if (!pmc->privileged)
			return true;
	return false;
}

/*
 * The rows of a class that an unprivileged PMC may not enter: the last that is
 * free, and the last that would become free if the privileged owners left theirs.
 * Only rows that can take any event on any CPU are worth keeping.
 */
static u32 pmc_rows_kept(const struct pmc_class *class)
{
	u32 general = GENMASK(class->info.nr_rows - 1, 0) &
		      ~class->special_rows;
	u32 free = 0, without_users = 0;
	unsigned int i;

	if (hweight32(general) < 2)
		return 0;
	for (i = 0; i < class->info.nr_rows; i++) {
		const struct pmc_row *row =
			&pmc_rows[class->info.first_row + i];

		if (!(general & BIT(i)) || row->nr_standalone ||
		    pmc_row_has_users(row))
			continue;
		without_users |= BIT(i);
		if (!row->nr_process)
			free |= BIT(i);
	}
	return (hweight32(free) == 1 ? free : 0) |
	       (hweight32(without_users) == 1 ? without_users : 0);
}

/* An owner that adds up its CPUs would count a shared unit once for each. */
static bool pmc_row_repeats(const struct pmc_row *row, const struct pmc *pmc)
{
	const struct pmc *holder;

	if (!pmc_is_system(pmc))
		return false;
	hlist_for_each_entry(holder, &row->pmcs, row_node)
		if (holder->owner == pmc->owner && holder->cpu != pmc->cpu &&
		    holder->config == pmc->config &&
		    holder->config1 == pmc->config1 &&
		    (holder->alike ? cpumask_test_cpu(pmc->cpu, holder->alike) :
				     pmc_row_reaches(holder, pmc->cpu)))
			return true;
	return false;
}

int pmc_row_claim(struct pmc *pmc, struct hwpmc_allocate *request)
{
	const struct hwpmc_class_info *class = &pmc->class->info;
	enum hwpmc_refusal refusal = HWPMC_REFUSAL_NO_COUNTER;
	int best_cost = INT_MAX;
	struct pmc_row *row;
	unsigned int i;
	u32 kept;

	mutex_lock(&pmc_rows_lock);
	kept = pmc->privileged ? 0 : pmc_rows_kept(pmc->class);
	for (i = 0; i < class->nr_rows; i++) {
		unsigned int number = class->first_row + i;
		int cost = pmc_row_cost(&pmc_rows[number], pmc);

		if (pmc_row_repeats(&pmc_rows[number], pmc)) {
			refusal = HWPMC_REFUSAL_SAME_UNIT;
			best_cost = INT_MAX;
			break;
		}
		if (!(request->counter_mask & BIT(i)) || cost < 0)
			continue;
		if (pmc_is_system(pmc) && pmc_row_barred(number, pmc->cpu)) {
			refusal = HWPMC_REFUSAL_DISABLED;
		} else if (kept & BIT(i)) {
			refusal = HWPMC_REFUSAL_LAST_COUNTER;
		} else if (cost < best_cost ||
			   (cost == best_cost &&
			    pmc->class->spares_first_rows)) {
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

int pmc_row_set_exclusive(struct pmc *pmc, bool exclusive)
{
	struct pmc_row *row = &pmc_rows[pmc->row];
	struct pmc *other;
	int err = 0;

	mutex_lock(&pmc_rows_lock);
	hlist_for_each_entry(other, &row->pmcs, row_node)
		if (exclusive && other != pmc && !pmc_row_yields(other) &&
		    (row->exclusive || pmc_rows_collide(pmc, other)))
			err = -EBUSY;
	if (!err)
		row->exclusive = exclusive;
	mutex_unlock(&pmc_rows_lock);
	return err;
}

static struct pmc *pmc_row_to_show(const struct pmc_row *row, unsigned int cpu,
				   const struct pmc_owner *owner)
{
	bool privileged = pmc_access_privileged(owner);
	struct pmc *pmc, *found = NULL;

	hlist_for_each_entry(pmc, &row->pmcs, row_node) {
		if (pmc_is_system(pmc) && !pmc_row_reaches(pmc, cpu))
			continue;
		if (pmc->owner == owner)
			return pmc;
		if (privileged || uid_eq(pmc->cred->euid, current_euid()))
			found = pmc;
	}
	return found;
}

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
	if (pmc_row_barred(number, cpu))
		info->row_flags |= HWPMC_ROW_DISABLED;
	pmc = pmc_row_to_show(row, cpu, owner);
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

int pmc_row_set_disabled(unsigned int number, unsigned int cpu, bool disable)
{
	struct pmc_row *row = &pmc_rows[number];
	int err = 0;

	mutex_lock(&pmc_rows_lock);
	if (pmc_row_on_cpu(row, cpu) || (disable && row->nr_process)) {
		err = -EBUSY;
	} else if (disable != pmc_row_disabled(number, cpu)) {
		per_cpu(pmc_rows_disabled, cpu) ^= BIT_ULL(number);
		row->nr_standalone += disable ? 1 : -1;
	}
	mutex_unlock(&pmc_rows_lock);
	return err;
}
