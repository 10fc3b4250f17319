/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMC_RING_H
#define PMC_RING_H

#include <linux/irq_work.h>
#include <linux/ktime.h>
#include <asm/local.h>

#include "base/core.h"

/* One CPU's ring. Only that CPU writes, with interrupts off or in an NMI. */
struct pmc_ring {
	struct hwpmc_ring_page *page; /* userspace can write all of it */
	void *data; /* NULL for a CPU without a ring */
	u32 data_bytes;
	u32 wakeup_bytes;
	local_t head; /* reserved so far */
	unsigned int nesting;
	u32 published; /* the head that the reader was given */
	u32 urgent_head; /* the reader is wanted until it gets here */
	bool woken; /* the reader was woken when tail was woken_tail */
	u32 woken_tail;
	local_t lost_samples;
	local_t lost_others;
	local_t captures;
	struct irq_work waker;
	struct pmc_owner *owner;
	struct page **pages;
};

struct pmc_rings {
	struct pmc_ring __percpu *cpus;
	struct pmc_owner *owner;
	unsigned int nr_pages; /* of one ring */
};

enum pmc_record_kind {
	PMC_RECORD_SAMPLE, /* cannot use the last quarter */
	PMC_RECORD_URGENT_SAMPLE, /* neither; wakes the reader */
	PMC_RECORD_BULK, /* neither, but is no sample */
	PMC_RECORD_CONTEXT,
	PMC_RECORD_URGENT, /* context that wakes the reader */
};

/* ring/write.c. With interrupts off, or in an NMI. */
void *pmc_ring_reserve(struct pmc_ring *ring, u32 bytes,
		       enum pmc_record_kind kind, u64 time_ns);
void pmc_ring_commit(struct pmc_ring *ring, enum pmc_record_kind kind);
bool pmc_ring_write(struct pmc_rings *rings, const struct hwpmc_record *record,
		    enum pmc_record_kind kind);
void pmc_ring_lose(struct pmc_rings *rings, enum pmc_record_kind kind);
void pmc_ring_flush(void *rings);

/* Whether this many more bytes would leave the ring no fuller than a limit. */
static inline bool pmc_ring_has_room(struct pmc_ring *ring, u32 bytes,
				     u32 limit)
{
	u32 used;

	if (!ring->data)
		return false;
	used = local_read(&ring->head) - READ_ONCE(ring->page->tail);
	return used <= limit && bytes <= limit - used;
}

static inline bool pmc_ring_owes_loss(struct pmc_ring *ring)
{
	return local_read(&ring->lost_samples) | local_read(&ring->lost_others);
}

/* How full a record of this kind may leave the ring. */
static inline u32 pmc_ring_limit(const struct pmc_ring *ring,
				 enum pmc_record_kind kind)
{
	return ring->data_bytes -
	       (kind < PMC_RECORD_CONTEXT ? ring->data_bytes / 4 : 0);
}

/*
 * pmc_ring_reserve(), with the common case inline: the record fits where the
 * head is, no loss has to be told, and no NMI comes between.
 */
static __always_inline void *pmc_ring_reserve_quickly(struct pmc_ring *ring,
						      u32 bytes,
						      enum pmc_record_kind kind,
						      u64 time_ns)
{
	long head = local_read(&ring->head);
	u32 offset = head & (ring->data_bytes - 1), used;

	if (unlikely(!ring->data || offset + bytes > ring->data_bytes ||
		     pmc_ring_owes_loss(ring)))
		return pmc_ring_reserve(ring, bytes, kind, time_ns);
	/* The reader has finished with all before it; see ring/write.c. */
	used = (u32)head - smp_load_acquire(&ring->page->tail);
	if (unlikely((u64)used + bytes > pmc_ring_limit(ring, kind)))
		return pmc_ring_reserve(ring, bytes, kind, time_ns);

	WRITE_ONCE(ring->nesting, ring->nesting + 1);
	barrier();
	if (unlikely(local_cmpxchg(&ring->head, head, head + bytes) != head)) {
		pmc_ring_commit(ring, kind);
		return pmc_ring_reserve(ring, bytes, kind, time_ns);
	}
	this_cpu_inc(pmc_stats.records);
	return ring->data + offset;
}

/* Gives the reader all that is reserved. False if an NMI has added to that. */
static __always_inline bool pmc_ring_publish(struct pmc_ring *ring, u32 head)
{
	WRITE_ONCE(ring->published, head);
	/* The records before it are whole; see ring/write.c. */
	smp_store_release(&ring->page->head, head);
	barrier();
	WRITE_ONCE(ring->nesting, 0);
	barrier();
	if (likely(head == (u32)local_read(&ring->head)))
		return true;
	WRITE_ONCE(ring->nesting, 1);
	barrier();
	return false;
}

/* pmc_ring_commit(), with the common case inline: the reader sleeps on. */
static __always_inline void pmc_ring_commit_quickly(struct pmc_ring *ring,
						    enum pmc_record_kind kind)
{
	u32 head = local_read(&ring->head);

	if (unlikely(kind != PMC_RECORD_SAMPLE || ring->nesting > 1 ||
		     head - READ_ONCE(ring->page->tail) >= ring->wakeup_bytes ||
		     !pmc_ring_publish(ring, head)))
		pmc_ring_commit(ring, kind);
}

static inline long pmc_ring_take_loss(local_t *lost)
{
	long count;

	do {
		count = local_read(lost);
	} while (local_cmpxchg(lost, count, 0) != count);
	return count;
}

static inline struct pmc_rings *pmc_owner_rings(const struct pmc_owner *owner)
{
	return rcu_dereference_check(owner->rings,
				     irqs_disabled() ||
					     lockdep_is_held(&owner->lock) ||
					     lockdep_is_held(&owner->map_lock));
}

static inline void pmc_record_init(struct hwpmc_record *record, u32 type,
				   u32 bytes, u64 time_ns)
{
	record->header = HWPMC_RECORD_HEADER(type, bytes);
	record->cpu = raw_smp_processor_id();
	record->time_ns = time_ns;
}

/* ring/ring.c. These sleep. */
u32 pmc_rings_default_bytes(void);
int pmc_rings_alloc(struct pmc_rings *rings, const struct hwpmc_rings *request);
void pmc_rings_free(struct pmc_rings *rings);
void pmc_rings_flush(struct pmc_rings *rings);
int pmc_rings_mmap(struct pmc_rings *rings, struct vm_area_struct *vma);
bool pmc_rings_readable(struct pmc_owner *owner);

#endif /* PMC_RING_H */
