// SPDX-License-Identifier: GPL-2.0
/* The life of a recording, which lasts until its last mapping is gone. */
#include <linux/slab.h>

#include "base/budget.h"
#include "base/owner.h"
#include "sample/recording.h"

static void pmc_recording_free(struct pmc_recording *recording)
{
	struct pmc_owner *owner = recording->rings.owner;

	pmc_rings_free(&recording->rings);
	pmc_unwind_free(recording->unwind);
	pmc_images_free(recording->images);
	pmc_budget_uncharge(owner, recording->charged_bytes);
	pmc_owner_put(owner);
	kfree(recording);
}

static void pmc_recording_free_work(struct work_struct *work)
{
	pmc_recording_free(container_of(to_rcu_work(work), struct pmc_recording,
					free_work));
}

static void pmc_recording_unused(struct kref *ref)
{
	struct pmc_recording *recording =
		container_of(ref, struct pmc_recording, ref);

	queue_rcu_work(pmc_free_workqueue, &recording->free_work);
}

static int pmc_recording_fill(struct pmc_recording *recording,
			      const struct hwpmc_rings *request)
{
	u64 bytes = (u64)request->map_bytes * num_present_cpus();
	bool images = request->flags & HWPMC_RINGS_F_IMAGES;
	bool unwind = request->flags & HWPMC_RINGS_F_UNWIND;
	struct pmc_owner *owner = recording->rings.owner;
	int err;

	if (bytes >> PAGE_SHIFT > totalram_pages() / 2 || bytes > SIZE_MAX / 2)
		return -ENOMEM;
	if (images)
		bytes += pmc_images_bytes();
	if (unwind)
		bytes += sizeof(*recording->unwind);
	err = pmc_budget_charge_wait(owner, bytes);
	if (err)
		return err;
	recording->charged_bytes = bytes;

	err = pmc_rings_alloc(&recording->rings, request);
	if (err)
		return err;
	if (images)
		recording->images = pmc_images_alloc();
	if (unwind)
		recording->unwind = pmc_unwind_alloc(owner);
	if ((images && !recording->images) || (unwind && !recording->unwind))
		return -ENOMEM;
	return 0;
}

/*
 * Gives the owner a recording, from a request that has been checked and has its
 * defaults filled in. Returns 0, -EBUSY if it has one, or another negative
 * errno.
 *
 * Context: process, under the owner's lock. May sleep.
 */
int pmc_recording_create(struct pmc_owner *owner,
			 const struct hwpmc_rings *request)
{
	struct pmc_recording *recording;
	int err;

	if (pmc_owner_rings(owner))
		return -EBUSY;
	recording = kzalloc(sizeof(*recording), GFP_KERNEL_ACCOUNT);
	if (!recording)
		return -ENOMEM;
	kref_init(&recording->ref);
	INIT_RCU_WORK(&recording->free_work, pmc_recording_free_work);
	kref_get(&owner->ref);
	recording->rings.owner = owner;
	recording->depth = request->depth;

	err = pmc_recording_fill(recording, request);
	if (err) {
		pmc_recording_free(recording);
		return err;
	}
	mutex_lock(&owner->map_lock);
	rcu_assign_pointer(owner->rings, &recording->rings);
	mutex_unlock(&owner->map_lock);
	return 0;
}

/*
 * Takes the recording, if there is one, from its owner. Rings that are mapped
 * stay readable until they are unmapped.
 *
 * Context: process, under the owner's lock. May sleep.
 */
void pmc_recording_destroy(struct pmc_owner *owner)
{
	struct pmc_recording *recording = pmc_owner_recording(owner);

	if (!recording)
		return;
	mutex_lock(&owner->map_lock);
	RCU_INIT_POINTER(owner->rings, NULL);
	mutex_unlock(&owner->map_lock);
	pmc_images_close(recording->images);
	kref_put(&recording->ref, pmc_recording_unused);
}

/* A mapping keeps its recording, and so keeps it charged to the user. */
static void pmc_recording_vma_open(struct vm_area_struct *vma)
{
	struct pmc_recording *recording = vma->vm_private_data;

	kref_get(&recording->ref);
}

static void pmc_recording_vma_close(struct vm_area_struct *vma)
{
	struct pmc_recording *recording = vma->vm_private_data;

	kref_put(&recording->ref, pmc_recording_unused);
}

static const struct vm_operations_struct pmc_recording_vm_ops = {
	.open = pmc_recording_vma_open,
	.close = pmc_recording_vma_close,
};

/*
 * Maps one ring for the owner. Returns 0 or a negative errno.
 *
 * Context: process, under the mmap lock and the owner's map_lock. May sleep.
 */
int pmc_recording_mmap(struct pmc_owner *owner, struct vm_area_struct *vma)
{
	struct pmc_recording *recording = pmc_owner_recording(owner);
	int err;

	if (!recording)
		return -ENOBUFS;
	err = pmc_rings_mmap(&recording->rings, vma);
	if (err)
		return err;
	vma->vm_private_data = recording;
	vma->vm_ops = &pmc_recording_vm_ops;
	pmc_recording_vma_open(vma);
	return 0;
}
