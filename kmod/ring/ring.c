// SPDX-License-Identifier: GPL-2.0
/*
 * The memory of an owner's rings: allocating, mapping, polling and freeing it.
 */
#include <linux/cacheflush.h>
#include <linux/cpu.h>
#include <linux/nospec.h>
#include <linux/poll.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "ring/ring.h"

/*
 * Returns the size of one ring that the module's parameters ask for.
 *
 * Context: any.
 */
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

/*
 * Where the data cache aliases, it would hide the module's and the reader's
 * writes from each other, so the ring is not cached.
 */
static pgprot_t pmc_ring_protection(pgprot_t usual)
{
	return pmc_dcache_aliases() ? pgprot_noncached(usual) : usual;
}

/* After a failure, pmc_ring_free() frees what was allocated. */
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

/*
 * Allocates a ring for each present CPU. Returns 0, -ENOMEM or -EINTR. After a
 * failure, pmc_rings_free() frees what was allocated.
 *
 * Context: process, under the owner's lock. May sleep.
 */
int pmc_rings_alloc(struct pmc_rings *rings, const struct hwpmc_rings *request)
{
	unsigned int cpu;
	int err;

	rings->nr_pages = request->map_bytes >> PAGE_SHIFT;
	rings->cpus = alloc_percpu_gfp(struct pmc_ring, GFP_KERNEL_ACCOUNT);
	if (!rings->cpus)
		return -ENOMEM;
	for_each_present_cpu(cpu) {
		err = pmc_ring_alloc(rings, cpu, request);
		if (err)
			return err;
	}
	return 0;
}

/*
 * Frees the rings, which no writer or mapping can reach any more.
 *
 * Context: process. May sleep.
 */
void pmc_rings_free(struct pmc_rings *rings)
{
	unsigned int cpu;

	if (rings->cpus)
		for_each_possible_cpu(cpu)
			pmc_ring_free(per_cpu_ptr(rings->cpus, cpu),
				      rings->nr_pages);
	free_percpu(rings->cpus);
}

static bool pmc_ring_has_losses(int cpu, void *data)
{
	struct pmc_rings *rings = data;

	return pmc_ring_owes_loss(per_cpu_ptr(rings->cpus, cpu));
}

struct pmc_ring_losses {
	struct pmc_ring *ring;
	long samples;
	long others;
};

static void pmc_ring_collect_losses(void *data)
{
	struct pmc_ring_losses *losses = data;

	losses->samples += pmc_ring_take_loss(&losses->ring->lost_samples);
	losses->others += pmc_ring_take_loss(&losses->ring->lost_others);
}

/*
 * A CPU that is offline, or has no ring, cannot report what it lost, so this
 * CPU's ring takes its counts over. The counts are local_t, so an online CPU
 * has to hand them over itself.
 */
static void pmc_rings_move_losses_here(struct pmc_rings *rings)
{
	struct pmc_ring_losses losses = {};
	struct pmc_ring *ring;
	unsigned int cpu;

	cpus_read_lock();
	for_each_possible_cpu(cpu) {
		losses.ring = per_cpu_ptr(rings->cpus, cpu);
		if (!cpu_online(cpu))
			pmc_ring_collect_losses(&losses);
		else if (!losses.ring->data)
			smp_call_function_single(cpu, pmc_ring_collect_losses,
						 &losses, true);
	}
	cpus_read_unlock();

	ring = get_cpu_ptr(rings->cpus);
	local_add(losses.samples, &ring->lost_samples);
	local_add(losses.others, &ring->lost_others);
	put_cpu_ptr(rings->cpus);
}

/*
 * Writes the LOST records that are due, where there is room for them.
 *
 * Context: process, under the owner's lock. May sleep.
 */
void pmc_rings_flush(struct pmc_rings *rings)
{
	pmc_rings_move_losses_here(rings);
	on_each_cpu_cond(pmc_ring_has_losses, pmc_ring_flush, rings, true);
}

/*
 * Maps the ring that the mapping's offset names. The caller keeps the rings
 * alive for as long as the mapping. Returns 0 or a negative errno.
 *
 * Context: process, under the mmap lock and the owner's map_lock. May sleep.
 */
int pmc_rings_mmap(struct pmc_rings *rings, struct vm_area_struct *vma)
{
	unsigned long cpu = vma->vm_pgoff - HWPMC_PAGE_RING(0);
	unsigned long nr_pages = vma_pages(vma);
	struct pmc_ring *ring;

	if (cpu >= nr_cpu_ids || !cpu_possible(cpu))
		return -ENXIO;
	ring = per_cpu_ptr(rings->cpus, array_index_nospec(cpu, nr_cpu_ids));
	if (!ring->data)
		return -ENXIO;
	if (nr_pages != rings->nr_pages)
		return -EINVAL;

	vma->vm_page_prot = pmc_ring_protection(vma->vm_page_prot);
	return vm_insert_pages(vma, vma->vm_start, ring->pages, &nr_pages);
}

static bool pmc_ring_readable(struct pmc_ring *ring)
{
	u32 head = READ_ONCE(ring->published);
	u32 unread = head - READ_ONCE(ring->page->tail);

	return unread >= ring->wakeup_bytes ||
	       (unread && head - READ_ONCE(ring->urgent_head) < unread);
}

/*
 * Returns whether any of the owner's rings has enough unread, or an urgent
 * record.
 *
 * Context: process, on any CPU. Does not sleep.
 */
bool pmc_rings_readable(struct pmc_owner *owner)
{
	struct pmc_rings *rings;
	bool readable = false;
	unsigned int cpu;

	/*
	 * Order the reader's store to the tail before these loads. Pairs with
	 * the barrier in pmc_ring_wake().
	 */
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
