/* SPDX-License-Identifier: GPL-2.0 */
/* Writing the records that carry a count. */
#ifndef PMC_COUNT_RECORD_H
#define PMC_COUNT_RECORD_H

#include "base/core.h"

void pmc_record_slice(struct pmc_thread_counter *tc);
void pmc_record_count(struct pmc *pmc, u32 type, u64 value);

#endif /* PMC_COUNT_RECORD_H */
