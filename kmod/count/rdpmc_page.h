/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMC_COUNT_RDPMC_PAGE_H
#define PMC_COUNT_RDPMC_PAGE_H

#include "base/core.h"

/* These sleep. */
int pmc_rdpmc_page_prepare(struct pmc_owner *owner);
void pmc_rdpmc_page_add(struct pmc *pmc, u32 index, bool watched);
int pmc_rdpmc_page_mmap(struct pmc_owner *owner, struct vm_area_struct *vma);
void pmc_rdpmc_page_end(struct pmc_owner *owner);

/* On a loaded counter's CPU, with interrupts off. */
void pmc_rdpmc_page_publish(struct pmc_counter *counter);
void pmc_rdpmc_page_withdraw(struct pmc_counter *counter);

/* The kernel may be about to withdraw RDPMC. Any context but the NMI. */
void pmc_rdpmc_page_revoke_all(void);

#endif /* PMC_COUNT_RDPMC_PAGE_H */
