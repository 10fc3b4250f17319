/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The per-CPU rings that carry records to an owner. write.c gives the protocol.
 */
#ifndef PMC_RING_H
#define PMC_RING_H

#include <linux/irq_work.h>
#include <linux/ktime.h>
#include <asm/local.h>

#include "base/core.h"

/*
 * One CPU's ring. Only that CPU writes to it, with interrupts off or in an NMI, so
 * no lock is needed. Userspace can write to all of the mapping, so the head and the
 * size that count are the ones kept here. Positions are byte counts that wrap at
 * 2^32.
 */
struct pmc_ring {
	struct hwpmc_ring_page *page; /* the mapping's first page */
	void *data; /* NULL for a CPU without a ring */
	u32 data_bytes; /* a power of two */
	u32 wakeup_bytes; /* this much unread data wakes the reader */
	local_t head; /* the end of the last reservation */
	unsigned int nesting; /* writers between reserve and commit */
	u32 published; /* the head that the reader was given */
	u32 urgent_head; /* poll reports data until the tail gets here */
	bool woken; /* the reader was woken when the tail was woken_tail */
	u32 woken_tail;
	local_t lost_samples; /* since the last LOST record */
	local_t lost_others; /* likewise, of the other records */
	local_t captures; /* the number of the last capture */
	struct irq_work waker; /* an NMI cannot wake anyone itself */
	struct pmc_owner *owner;
	struct page **pages;
};

/* An owner's rings. They are part of a struct pmc_recording, which frees them. */
struct pmc_rings {
	struct pmc_ring __percpu *cpus;
	struct pmc_owner *owner;
	unsigned int nr_pages; /* of one ring */
};

/*
 * How a record is treated when the ring fills. Samples and other bulk may fill only
 * three quarters of the ring, so that the records that give samples their meaning,
 * such as MAP and FORK, still fit. The order of the values matters.
 */
enum pmc_record_kind {
	PMC_RECORD_SAMPLE, /* limited to three quarters */
	PMC_RECORD_URGENT_SAMPLE, /* limited, and wakes the reader */
	PMC_RECORD_BULK, /* limited, but not counted as a sample if lost */
	PMC_RECORD_CONTEXT, /* may fill the ring */
	PMC_RECORD_URGENT, /* may fill the ring, and wakes the reader */
};

/* write.c */
void *pmc_ring_reserve(struct pmc_ring *ring, u32 bytes,
		       enum pmc_record_kind kind, u64 time_ns);
void pmc_ring_commit(struct pmc_ring *ring, enum pmc_record_kind kind);
bool pmc_ring_write(struct pmc_rings *rings, const struct hwpmc_record *record,
		    enum pmc_record_kind kind);
void pmc_ring_lose(struct pmc_rings *rings, enum pmc_record_kind kind);
void pmc_ring_flush(void *rings);

/*
 * Returns whether @bytes more would leave at most @limit bytes unread. This
 * reserves nothing.
 *
 * Context: the ring's CPU, with preemption off.
 */
static inline bool pmc_ring_has_room(struct pmc_ring *ring, u32 bytes,
				     u32 limit)
{
	u32 used;

	if (!ring->data)
		return false;
	used = local_read(&ring->head) - READ_ONCE(ring->page->tail);
	return used <= limit && bytes <= limit - used;
}

/*
 * Returns whether records were dropped that no LOST record has reported yet.
 *
 * Context: any, on any CPU.
 */
static inline bool pmc_ring_owes_loss(struct pmc_ring *ring)
{
	return local_read(&ring->lost_samples) | local_read(&ring->lost_others);
}

/*
 * Returns how full a record of this kind may leave the ring.
 *
 * Context: any.
 */
static inline u32 pmc_ring_limit(const struct pmc_ring *ring,
				 enum pmc_record_kind kind)
{
	return ring->data_bytes -
	       (kind < PMC_RECORD_CONTEXT ? ring->data_bytes / 4 : 0);
}

/*
 * Does what pmc_ring_reserve() does, with the common case inline: the record
 * fits where the head is, no loss has to be reported, and no NMI comes between.
 *
 * Context: the ring's CPU, with interrupts off or in an NMI.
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
	/* Pairs with the reader's release of the tail; see write.c. */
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

/*
 * Gives the reader all records up to @head, and ends the outermost write.
 *
 * An NMI that comes after @head was read, but before nesting is cleared, takes
 * itself for a nested writer and publishes nothing. So the head is read again
 * afterwards. If it has moved, the write is reopened and this returns false,
 * and the caller has to publish again.
 *
 * Context: the ring's CPU, with interrupts off or in an NMI.
 */
static __always_inline bool pmc_ring_publish(struct pmc_ring *ring, u32 head)
{
	WRITE_ONCE(ring->published, head);
	/* Pairs with the reader's acquire of the head; see write.c. */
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

/*
 * Does what pmc_ring_commit() does, with the common case inline: a plain sample
 * that does not wake the reader.
 *
 * Context: the ring's CPU, with interrupts off or in an NMI.
 */
static __always_inline void pmc_ring_commit_quickly(struct pmc_ring *ring,
						    enum pmc_record_kind kind)
{
	u32 head = local_read(&ring->head);

	if (unlikely(kind != PMC_RECORD_SAMPLE || ring->nesting > 1 ||
		     head - READ_ONCE(ring->page->tail) >= ring->wakeup_bytes ||
		     !pmc_ring_publish(ring, head)))
		pmc_ring_commit(ring, kind);
}

/*
 * Returns a count of losses and zeroes it, without missing one that an NMI
 * adds.
 *
 * Context: the ring's CPU, or any CPU while that one is offline.
 */
static inline long pmc_ring_take_loss(local_t *lost)
{
	long count;

	do {
		count = local_read(lost);
	} while (local_cmpxchg(lost, count, 0) != count);
	return count;
}

/*
 * Returns the owner's rings, or NULL if it has none.
 *
 * Context: any, under RCU, with interrupts off, or under either of the owner's
 * locks.
 */
static inline struct pmc_rings *pmc_owner_rings(const struct pmc_owner *owner)
{
	return rcu_dereference_check(owner->rings,
				     irqs_disabled() ||
					     lockdep_is_held(&owner->lock) ||
					     lockdep_is_held(&owner->map_lock));
}

/*
 * Fills in the header that every record begins with.
 *
 * Context: any.
 */
static inline void pmc_record_init(struct hwpmc_record *record, u32 type,
				   u32 bytes, u64 time_ns)
{
	record->header = HWPMC_RECORD_HEADER(type, bytes);
	record->cpu = raw_smp_processor_id();
	record->time_ns = time_ns;
}

/* ring.c */
u32 pmc_rings_default_bytes(void);
int pmc_rings_alloc(struct pmc_rings *rings, const struct hwpmc_rings *request);
void pmc_rings_free(struct pmc_rings *rings);
void pmc_rings_flush(struct pmc_rings *rings);
int pmc_rings_mmap(struct pmc_rings *rings, struct vm_area_struct *vma);
bool pmc_rings_readable(struct pmc_owner *owner);

#endif /* PMC_RING_H */
