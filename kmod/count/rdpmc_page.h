/* SPDX-License-Identifier: GPL-2.0 */
/* The page through which a thread reads its count without a system call. */
#ifndef PMC_COUNT_RDPMC_PAGE_H
#define PMC_COUNT_RDPMC_PAGE_H

#include "base/core.h"

int pmc_rdpmc_page_prepare(struct pmc_owner *owner);
void pmc_rdpmc_page_add(struct pmc *pmc, u32 index, bool revocable);
int pmc_rdpmc_page_mmap(struct pmc_owner *owner, struct vm_area_struct *vma);
void pmc_rdpmc_page_end(struct pmc_owner *owner);

void pmc_rdpmc_page_publish(struct pmc_counter *counter);
void pmc_rdpmc_page_invalidate(struct pmc_counter *counter);

void pmc_rdpmc_page_revoke_all(void);

#endif /* PMC_COUNT_RDPMC_PAGE_H */
