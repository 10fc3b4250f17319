// SPDX-License-Identifier: GPL-2.0
/* An owner's rings: making, mapping, polling and freeing them. */
#include <linux/cacheflush.h>
#include <linux/cpu.h>
#include <linux/nospec.h>
#include <linux/poll.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "budget.h"
#include "device.h"
#include "group.h"
#include "image.h"
#include "owner.h"
#include "ring.h"
#include "unwind.h"

u32 pmc_rings_default_bytes(void)
{
	u32 sample_bytes = sizeof(struct hwpmc_record_sample) +
			   READ_ONCE(pmc_params.callchaindepth) * sizeof(u64);
	u32 buffer_bytes = READ_ONCE(pmc_params.logbuffersize_kb) * SZ_1K;

	return roundup_pow_of_two(
		max3(READ_ONCE(pmc_params.nsamples) * sample_bytes,
		     READ_ONCE(pmc_params.nbuffers_pcpu) * buffer_bytes,
		     (u32)PAGE_SIZE));
}

static void pmc_ring_wake_reader(struct irq_work *work)
{
	struct pmc_ring *ring = container_of(work, struct pmc_ring, waker);

	this_cpu_inc(pmc_stats.wakeups);
	wake_up_interruptible_poll(&ring->owner->wait, EPOLLIN | EPOLLRDNORM);
}

/* A cache that aliases would hide each side's writes from the other. */
static pgprot_t pmc_ring_protection(pgprot_t usual)
{
	return pmc_dcache_aliases() ? pgprot_noncached(usual) : usual;
}

/* What it leaves on failure, pmc_ring_free() takes away. */
static int pmc_ring_alloc(struct pmc_rings *rings, unsigned int cpu,
			  const struct hwpmc_rings *request)
{
	struct pmc_ring *ring = per_cpu_ptr(rings->cpus, cpu);
	gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN |
		    __GFP_RETRY_MAYFAIL;
	unsigned int i;

	ring->pages = kvcalloc(rings->nr_pages, sizeof(*ring->pages),
			       GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!ring->pages)
		return -ENOMEM;
	for (i = 0; i < rings->nr_pages; i++) {
		if (fatal_signal_pending(current))
			return -EINTR;
		ring->pages[i] = alloc_pages_node(cpu_to_node(cpu), gfp, 0);
		if (!ring->pages[i])
			return -ENOMEM;
		if (pmc_dcache_aliases())
			flush_dcache_page(ring->pages[i]);
	}
	ring->page = vmap(ring->pages, rings->nr_pages, VM_MAP | VM_USERMAP,
			  pmc_ring_protection(PAGE_KERNEL));
	if (!ring->page)
		return -ENOMEM;

	ring->page->data_offset = PAGE_SIZE;
	ring->page->data_bytes = request->data_bytes;
	ring->page->cpu = cpu;
	ring->data = (void *)ring->page + PAGE_SIZE;
	ring->data_bytes = request->data_bytes;
	ring->wakeup_bytes = request->wakeup_bytes;
	ring->owner = rings->owner;
	init_irq_work(&ring->waker, pmc_ring_wake_reader);
	return 0;
}

static void pmc_ring_free(struct pmc_ring *ring, unsigned int nr_pages)
{
	unsigned int i;

	if (ring->page) {
		irq_work_sync(&ring->waker);
		vunmap(ring->page);
	}
	for (i = 0; ring->pages && i < nr_pages && ring->pages[i]; i++)
		__free_page(ring->pages[i]);
	kvfree(ring->pages);
}

static void pmc_rings_free(struct work_struct *work)
{
	struct pmc_rings *rings =
		container_of(to_rcu_work(work), struct pmc_rings, free_work);
	unsigned int cpu;

	if (rings->cpus)
		for_each_possible_cpu(cpu)
			pmc_ring_free(per_cpu_ptr(rings->cpus, cpu),
				      rings->nr_pages);
	free_percpu(rings->cpus);
	pmc_unwind_free(rings->unwind);
	pmc_images_free(rings->images);
	pmc_budget_uncharge(rings->owner, rings->charged_bytes);
	pmc_owner_put(rings->owner);
	kfree(rings);
}

static void pmc_rings_unused(struct kref *ref)
{
	struct pmc_rings *rings = container_of(ref, struct pmc_rings, ref);

	queue_rcu_work(pmc_free_workqueue, &rings->free_work);
}

/*
 * Captures pile up while the reader opens an image. A few CPUs can each have more
 * room than many, and a user's budget must last for several recordings.
 */
static u32 pmc_rings_capture_scale(const struct pmc_owner *owner)
{
	return clamp((owner->budget ? 8U : 32U) / num_present_cpus(), 2U, 8U);
}

static int pmc_rings_settle(const struct pmc_owner *owner,
			    struct hwpmc_rings *request)
{
	u64 scale = request->flags & HWPMC_RINGS_F_UNWIND ?
			    pmc_rings_capture_scale(owner) :
			    1;
	u32 bytes =
		request->data_bytes ?:
			min_t(u64, scale * pmc_rings_default_bytes(), SZ_1G);

	if (request->flags & ~(HWPMC_RINGS_F_IMAGES | HWPMC_RINGS_F_UNWIND) ||
	    request->flags == HWPMC_RINGS_F_UNWIND || bytes > SZ_1G ||
	    request->depth > HWPMC_DEPTH_MAX)
		return -EINVAL;
	bytes = roundup_pow_of_two(max_t(u32, bytes, PAGE_SIZE));
	request->data_bytes = bytes;
	request->map_bytes = PAGE_SIZE + bytes;
	request->wakeup_bytes =
		min(request->wakeup_bytes ?: bytes / 4, bytes / 2);
	request->depth = request->depth ?: READ_ONCE(pmc_params.callchaindepth);
	return 0;
}

/* Memory that was let go comes back only after a grace period. */
int pmc_rings_charge(struct pmc_owner *owner, size_t bytes)
{
	if (!pmc_budget_charge(owner, bytes))
		return 0;
	rcu_barrier();
	flush_workqueue(pmc_free_workqueue);
	return pmc_budget_charge(owner, bytes);
}

static int pmc_rings_fill(struct pmc_rings *rings,
			  const struct hwpmc_rings *request)
{
	u64 bytes = (u64)request->map_bytes * num_present_cpus();
	bool images = request->flags & HWPMC_RINGS_F_IMAGES;
	bool unwind = request->flags & HWPMC_RINGS_F_UNWIND;
	unsigned int cpu;
	int err;

	if (bytes >> PAGE_SHIFT > totalram_pages() / 2 || bytes > SIZE_MAX / 2)
		return -ENOMEM;
	if (images)
		bytes += pmc_images_bytes();
	if (unwind)
		bytes += sizeof(*rings->unwind);
	err = pmc_rings_charge(rings->owner, bytes);
	if (err)
		return err;
	rings->charged_bytes = bytes;

	rings->cpus = alloc_percpu_gfp(struct pmc_ring, GFP_KERNEL_ACCOUNT);
	if (!rings->cpus)
		return -ENOMEM;
	for_each_present_cpu(cpu) {
		err = pmc_ring_alloc(rings, cpu, request);
		if (err)
			return err;
	}
	if (images)
		rings->images = pmc_images_alloc();
	if (unwind)
		rings->unwind = pmc_unwind_alloc(rings->owner);
	return (images && !rings->images) || (unwind && !rings->unwind) ?
		       -ENOMEM :
		       0;
}

int pmc_rings_create_ioctl(struct pmc_owner *owner, void *argument)
{
	struct hwpmc_rings *request = argument;
	int err = pmc_rings_settle(owner, request);
	struct pmc_rings *rings;

	if (err)
		return err;
	if (pmc_owner_rings(owner))
		return -EBUSY;
	rings = kzalloc(sizeof(*rings), GFP_KERNEL_ACCOUNT);
	if (!rings)
		return -ENOMEM;
	kref_init(&rings->ref);
	INIT_RCU_WORK(&rings->free_work, pmc_rings_free);
	kref_get(&owner->ref);
	rings->owner = owner;
	rings->depth = request->depth;
	rings->nr_pages = request->map_bytes >> PAGE_SHIFT;

	err = pmc_rings_fill(rings, request);
	if (err) {
		pmc_rings_free(&rings->free_work.work);
		return err;
	}
	mutex_lock(&owner->map_lock);
	rcu_assign_pointer(owner->rings, rings);
	mutex_unlock(&owner->map_lock);
	return 0;
}

void pmc_rings_destroy(struct pmc_owner *owner)
{
	struct pmc_rings *rings = pmc_owner_rings(owner);

	if (!rings)
		return;
	mutex_lock(&owner->map_lock);
	RCU_INIT_POINTER(owner->rings, NULL);
	mutex_unlock(&owner->map_lock);
	pmc_images_close(rings->images);
	kref_put(&rings->ref, pmc_rings_unused);
}

static int pmc_rings_check_plain(struct pmc_owner *owner,
				 const struct hwpmc_plain *plain)
{
	if (plain->reserved)
		return -EINVAL;
	return pmc_owner_rings(owner) ? 0 : -ENOBUFS;
}

int pmc_rings_destroy_ioctl(struct pmc_owner *owner, void *argument)
{
	int err = pmc_rings_check_plain(owner, argument);
	unsigned long handle;
	struct pmc *pmc;

	if (err)
		return err;
	xa_for_each(&owner->pmcs, handle, pmc)
		if (pmc_makes_records(pmc))
			pmc_stop(pmc);
	pmc_rings_destroy(owner);
	return 0;
}

static bool pmc_ring_has_losses(int cpu, void *data)
{
	struct pmc_rings *rings = data;

	return pmc_ring_owes_loss(per_cpu_ptr(rings->cpus, cpu));
}

struct pmc_handover {
	struct pmc_ring *ring;
	long samples;
	long others;
};

static void pmc_ring_give_losses(void *data)
{
	struct pmc_handover *losses = data;

	losses->samples += pmc_ring_take_loss(&losses->ring->lost_samples);
	losses->others += pmc_ring_take_loss(&losses->ring->lost_others);
}

/* A CPU that is offline, or has no ring, cannot report what it lost. */
static void pmc_rings_adopt_losses(struct pmc_rings *rings)
{
	struct pmc_handover losses = {};
	struct pmc_ring *ring;
	unsigned int cpu;

	cpus_read_lock();
	for_each_possible_cpu(cpu) {
		losses.ring = per_cpu_ptr(rings->cpus, cpu);
		if (!cpu_online(cpu))
			pmc_ring_give_losses(&losses);
		else if (!losses.ring->data)
			smp_call_function_single(cpu, pmc_ring_give_losses,
						 &losses, true);
	}
	cpus_read_unlock();

	ring = get_cpu_ptr(rings->cpus);
	local_add(losses.samples, &ring->lost_samples);
	local_add(losses.others, &ring->lost_others);
	put_cpu_ptr(rings->cpus);
}

int pmc_rings_flush_ioctl(struct pmc_owner *owner, void *argument)
{
	int err = pmc_rings_check_plain(owner, argument);

	if (err)
		return err;
	pmc_rings_adopt_losses(pmc_owner_rings(owner));
	on_each_cpu_cond(pmc_ring_has_losses, pmc_ring_flush,
			 pmc_owner_rings(owner), true);
	return 0;
}

/* A mapping keeps its rings, and so keeps them charged to the user. */
static void pmc_rings_vma_open(struct vm_area_struct *vma)
{
	struct pmc_rings *rings = vma->vm_private_data;

	kref_get(&rings->ref);
}

static void pmc_rings_vma_close(struct vm_area_struct *vma)
{
	struct pmc_rings *rings = vma->vm_private_data;

	kref_put(&rings->ref, pmc_rings_unused);
}

static const struct vm_operations_struct pmc_rings_vm_ops = {
	.open = pmc_rings_vma_open,
	.close = pmc_rings_vma_close,
};

int pmc_rings_mmap(struct pmc_owner *owner, struct vm_area_struct *vma)
{
	unsigned long cpu = vma->vm_pgoff - HWPMC_PAGE_RING(0);
	struct pmc_rings *rings = pmc_owner_rings(owner);
	unsigned long nr_pages = vma_pages(vma);
	struct pmc_ring *ring;
	int err;

	if (!rings)
		return -ENOBUFS;
	if (cpu >= nr_cpu_ids || !cpu_possible(cpu))
		return -ENXIO;
	ring = per_cpu_ptr(rings->cpus, array_index_nospec(cpu, nr_cpu_ids));
	if (!ring->data)
		return -ENXIO;
	if (nr_pages != rings->nr_pages)
		return -EINVAL;

	vma->vm_page_prot = pmc_ring_protection(vma->vm_page_prot);
	err = vm_insert_pages(vma, vma->vm_start, ring->pages, &nr_pages);
	if (err)
		return err;
	vma->vm_private_data = rings;
	vma->vm_ops = &pmc_rings_vm_ops;
	pmc_rings_vma_open(vma);
	return 0;
}

static bool pmc_ring_readable(struct pmc_ring *ring)
{
	u32 head = READ_ONCE(ring->published);
	u32 unread = head - READ_ONCE(ring->page->tail);

	return unread >= ring->wakeup_bytes ||
	       (unread && head - READ_ONCE(ring->urgent_head) < unread);
}

bool pmc_rings_readable(struct pmc_owner *owner)
{
	struct pmc_rings *rings;
	bool readable = false;
	unsigned int cpu;

	/* After the reader's store to tail. Pairs with pmc_ring_wake(). */
	smp_mb();
	rcu_read_lock();
	rings = pmc_owner_rings(owner);
	if (rings) {
		for_each_possible_cpu(cpu) {
			struct pmc_ring *ring = per_cpu_ptr(rings->cpus, cpu);

			readable |= ring->data && pmc_ring_readable(ring);
		}
	}
	rcu_read_unlock();
	return readable;
}
