/* SPDX-License-Identifier: GPL-2.0 */
/* What an owner has while it logs: rings, images and unwind tables. */
#ifndef PMC_SAMPLE_RECORDING_H
#define PMC_SAMPLE_RECORDING_H

#include "image/image.h"
#include "ring/ring.h"
#include "unwind/unwind.h"

/*
 * The owner holds one reference to its recording, and each mapping of a ring
 * holds another. Probes and interrupts hold none: they find the recording
 * through pmc_owner.rings under RCU or with interrupts off. So when the last
 * reference goes, a worker frees the recording after a grace period. The
 * recording holds a reference to its owner until then.
 */
struct pmc_recording {
	struct pmc_rings rings; /* pmc_owner.rings points here */
	u32 depth; /* the most frames in a sample */
	struct pmc_images *images; /* NULL without HWPMC_RINGS_F_IMAGES */
	struct pmc_unwind *unwind; /* NULL without HWPMC_RINGS_F_UNWIND */
	struct kref ref; /* the owner's, and one for each mapping */
	size_t charged_bytes;
	struct rcu_work free_work;
};

/*
 * Returns the recording that the rings are part of.
 *
 * Context: any.
 */
static inline struct pmc_recording *pmc_recording_of(struct pmc_rings *rings)
{
	return container_of(rings, struct pmc_recording, rings);
}

/*
 * Returns the owner's recording, or NULL.
 *
 * Context: any, under RCU, with interrupts off, or under either of the owner's
 * locks.
 */
static inline struct pmc_recording *
pmc_owner_recording(const struct pmc_owner *owner)
{
	struct pmc_rings *rings = pmc_owner_rings(owner);

	return rings ? pmc_recording_of(rings) : NULL;
}

/*
 * Returns the owner's unwind tables and mappings, or NULL.
 *
 * Context: any, under RCU, with interrupts off, or under either of the owner's
 * locks.
 */
static inline struct pmc_unwind *pmc_owner_unwind(const struct pmc_owner *owner)
{
	struct pmc_recording *recording = pmc_owner_recording(owner);

	return recording ? recording->unwind : NULL;
}

int pmc_recording_create(struct pmc_owner *owner,
			 const struct hwpmc_rings *request);
void pmc_recording_destroy(struct pmc_owner *owner);
int pmc_recording_mmap(struct pmc_owner *owner, struct vm_area_struct *vma);

#endif /* PMC_SAMPLE_RECORDING_H */
