/* SPDX-License-Identifier: GPL-2.0 */
/* The assignment of rows to PMCs. */
#ifndef PMC_COUNT_ROW_H
#define PMC_COUNT_ROW_H

#include "base/class.h"

/*
 * Returns whether two PMCs cannot be loaded for the same thread. Two PMCs in
 * one row usually cannot. The exception is a fixed counter under the perf
 * backend, where perf gives the second PMC a programmable counter instead.
 *
 * Context: any.
 */
static inline bool pmc_rows_collide(const struct pmc *pmc,
				    const struct pmc *other)
{
	if (pmc->row != other->row)
		return false;
	return pmc == other ||
	       READ_ONCE(pmc->backend) != HWPMC_BACKEND_SHARED ||
	       READ_ONCE(other->backend) != HWPMC_BACKEND_SHARED ||
	       !(pmc->class->substitutable_rows & BIT(pmc_class_index(pmc)));
}

int pmc_row_claim(struct pmc *pmc, struct hwpmc_allocate *request);
void pmc_row_release(struct pmc *pmc);
int pmc_row_set_exclusive(struct pmc *pmc, bool exclusive);
void pmc_row_describe(unsigned int number, unsigned int cpu,
		      const struct pmc_owner *owner,
		      struct hwpmc_row_info *info);
int pmc_row_set_disabled(unsigned int number, unsigned int cpu, bool disable);

#endif /* PMC_COUNT_ROW_H */
