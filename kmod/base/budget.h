/* SPDX-License-Identifier: GPL-2.0 */
/* The limits on each unprivileged user's owners and kernel memory. */
#ifndef PMC_BASE_BUDGET_H
#define PMC_BASE_BUDGET_H

#include "base/core.h"

struct pmc_budget *pmc_budget_get(void);
void pmc_budget_put(struct pmc_budget *budget);

int pmc_budget_add_owner(struct pmc_budget *budget);
void pmc_budget_remove_owner(struct pmc_budget *budget);

int pmc_budget_charge(struct pmc_owner *owner, size_t bytes);
void pmc_budget_uncharge(struct pmc_owner *owner, size_t bytes);

int pmc_budget_charge_wait(struct pmc_owner *owner, size_t bytes);

#endif /* PMC_BASE_BUDGET_H */
