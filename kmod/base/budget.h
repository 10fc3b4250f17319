/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMC_BASE_BUDGET_H
#define PMC_BASE_BUDGET_H

#include "base/core.h"

/* The calling user's budget, or NULL for lack of memory. Both sleep. */
struct pmc_budget *pmc_budget_get(void);
void pmc_budget_put(struct pmc_budget *budget);

/* An owner begins, unless the user has too many (-EUSERS), and ends. */
int pmc_budget_enter(struct pmc_budget *budget);
void pmc_budget_leave(struct pmc_budget *budget);

/* Any context. A privileged owner has no budget, and is never refused. */
int pmc_budget_charge(struct pmc_owner *owner, size_t bytes);
void pmc_budget_uncharge(struct pmc_owner *owner, size_t bytes);

/* Before it refuses, this one sleeps until pending frees have been done. */
int pmc_budget_charge_wait(struct pmc_owner *owner, size_t bytes);

#endif /* PMC_BASE_BUDGET_H */
