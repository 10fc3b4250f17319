/* SPDX-License-Identifier: BSD-2-Clause */
/* The functions of the ring reader that only libpmc itself calls. */
#ifndef PMC_RINGS_H
#define PMC_RINGS_H

#include "internal.h"

#include <stdbool.h>

/* Translates PMC_RINGS_F_* flags, and adds them to a request for rings. */
int pmc_rings_add_flags(struct hwpmc_rings *request, uint64_t flags);

/*
 * Creating, destroying and forking update pmc_owner.rings. The caller holds the
 * owner's lock.
 */
struct pmc_rings *pmc_rings_create(struct hwpmc_rings *request);
void pmc_rings_destroy(struct pmc_rings *rings);
void pmc_rings_after_fork(void);

/*
 * Queues whole records, which must be in time order, to be merged with those of
 * the rings. Any thread may call it.
 */
int pmc_rings_enqueue(struct pmc_rings *rings, const void *records,
		      size_t bytes);
size_t pmc_rings_queued_bytes(struct pmc_rings *rings);

/*
 * The reading thread starts a batch, which is all that is there at that moment,
 * and takes records until it gets NULL. So a batch ends however fast new
 * records come. A record is valid until the next one is taken.
 */
void pmc_rings_start_batch(struct pmc_rings *rings);
const struct hwpmc_record *pmc_rings_take(struct pmc_rings *rings);

/* Has the module write a LOST record for any drops not yet reported. */
void pmc_rings_flush(const struct pmc_rings *rings);

#endif /* PMC_RINGS_H */
