// SPDX-License-Identifier: GPL-2.0
/*
 * Writing to a ring: no lock, no allocation, and a deferred wakeup.
 *
 *	module				reader
 *	load tail, acquire	<--	store tail, release
 *	write records			read records
 *	store head, release	-->	load head, acquire
 *
 * The first pair of barriers keeps the module from overwriting a record that is
 * still being read. The second keeps the reader from seeing a record before it is
 * whole.
 *
 * An NMI can interrupt a writer. The NMI reserves after that writer's record, and
 * only the outermost writer publishes, so the head never passes a record that is
 * half written.
 *
 * The reader can store any tail at any time. A wrong one loses that reader's own
 * records, and can never lead a write outside the ring.
 */
#include "ring/ring.h"

/*
 * Returns room for @bytes in one piece, or NULL. If they do not fit before the
 * end of the ring, a PAD record fills the rest.
 */
static void *pmc_ring_claim(struct pmc_ring *ring, u32 bytes, u32 limit)
{
	u32 mask = ring->data_bytes - 1, offset, pad, used;
	/* Pairs with the reader's release of the tail. */
	u32 tail = smp_load_acquire(&ring->page->tail);
	long head;

	do {
		head = local_read(&ring->head);
		used = (u32)head - tail;
		offset = head & mask;
		pad = offset + bytes > ring->data_bytes ?
			      ring->data_bytes - offset :
			      0;
		/*
		 * Padding does not count towards the limit of the record's
		 * kind.
		 */
		if (used > limit || used + bytes > limit ||
		    used + pad + bytes > ring->data_bytes)
			return NULL;
	} while (local_cmpxchg(&ring->head, head, head + pad + bytes) != head);

	if (!pad)
		return ring->data + offset;
	*(u32 *)(ring->data + offset) =
		HWPMC_RECORD_HEADER(HWPMC_RECORD_PAD, pad);
	return ring->data;
}

/* Wakes the reader if enough is unread, or if the last record is urgent. */
static void pmc_ring_wake(struct pmc_ring *ring, u32 head, bool urgent)
{
	u32 tail = READ_ONCE(ring->page->tail);

	if (urgent && head != tail)
		WRITE_ONCE(ring->urgent_head, head);
	else if (head - tail < ring->wakeup_bytes)
		return;
	if (urgent) {
		/*
		 * An urgent record may be the last for a long time, so this
		 * wakeup must not be missed. Pairs with the barrier in
		 * pmc_rings_readable(): either this sees the reader's new tail,
		 * or the reader's poll sees the record.
		 */
		smp_mb();
		tail = READ_ONCE(ring->page->tail);
	}
	/*
	 * One wakeup is enough until the tail moves, since poll keeps reporting
	 * the ring until then. A nested urgent record is the exception: the
	 * reader could catch up and sleep before the outer writer publishes it.
	 * The irq_work runs after that writer has finished.
	 */
	if (ring->woken && tail == ring->woken_tail &&
	    !(urgent && ring->nesting))
		return;
	ring->woken = true;
	ring->woken_tail = tail;
	irq_work_queue(&ring->waker);
}

/*
 * Ends a write that a successful pmc_ring_reserve() began.
 *
 * Context: the ring's CPU, with interrupts off or in an NMI.
 */
void pmc_ring_commit(struct pmc_ring *ring, enum pmc_record_kind kind)
{
	bool urgent = kind == PMC_RECORD_URGENT ||
		      kind == PMC_RECORD_URGENT_SAMPLE;
	u32 head;

	if (ring->nesting > 1) {
		WRITE_ONCE(ring->nesting, ring->nesting - 1);
		if (urgent)
			pmc_ring_wake(ring, local_read(&ring->head), true);
		return;
	}
	/* An NMI may have left its record for us to publish. */
	do {
		head = local_read(&ring->head);
	} while (!pmc_ring_publish(ring, head));
	pmc_ring_wake(ring, head, urgent);
}

static void pmc_ring_count_loss(struct pmc_ring *ring,
				enum pmc_record_kind kind)
{
	local_inc(kind < PMC_RECORD_BULK ? &ring->lost_samples :
					   &ring->lost_others);
	this_cpu_inc(pmc_stats.records_lost);
}

/*
 * Counts a record that could not even be put together as lost in this CPU's
 * ring.
 *
 * Context: interrupts off, or an NMI.
 */
void pmc_ring_lose(struct pmc_rings *rings, enum pmc_record_kind kind)
{
	this_cpu_inc(pmc_stats.records);
	pmc_ring_count_loss(this_cpu_ptr(rings->cpus), kind);
}

/*
 * Opens a write and returns its room, or NULL. A LOST record that is due goes
 * first, in the same reservation, so that the loss is reported where it
 * happened.
 */
static void *pmc_ring_begin(struct pmc_ring *ring, u32 bytes, u32 limit,
			    u64 time_ns)
{
	bool owes = pmc_ring_owes_loss(ring);
	struct hwpmc_record_lost *lost;

	if (unlikely(!ring->data))
		return NULL;
	WRITE_ONCE(ring->nesting, ring->nesting + 1);
	barrier();
	lost = pmc_ring_claim(ring, bytes + (owes ? sizeof(*lost) : 0), limit);
	if (unlikely(!lost)) {
		/*
		 * Wake the reader, since a full ring may hold less than
		 * wakeup_bytes.
		 */
		pmc_ring_commit(ring, PMC_RECORD_URGENT);
		return NULL;
	}
	if (likely(!owes))
		return lost;

	pmc_record_init(&lost->record, HWPMC_RECORD_LOST, sizeof(*lost),
			time_ns + ring->owner->clock_offset_ns);
	lost->samples = pmc_ring_take_loss(&ring->lost_samples);
	lost->others = pmc_ring_take_loss(&ring->lost_others);
	return lost + 1;
}

/**
 * pmc_ring_reserve() - get room for a record
 * @ring: this CPU's ring
 * @bytes: a multiple of 8
 * @kind: what the record is
 * @time_ns: its time
 *
 * Userspace can change the room at any moment, so the caller must read nothing
 * back from it.
 *
 * Context: the ring's CPU, with interrupts off or in an NMI.
 * Return: the room, or NULL with the loss counted.
 */
void *pmc_ring_reserve(struct pmc_ring *ring, u32 bytes,
		       enum pmc_record_kind kind, u64 time_ns)
{
	void *room;

	this_cpu_inc(pmc_stats.records);
	room = pmc_ring_begin(ring, bytes, pmc_ring_limit(ring, kind), time_ns);
	if (unlikely(!room))
		pmc_ring_count_loss(ring, kind);
	return room;
}

/*
 * Copies a finished record to this CPU's ring, with its time moved into the
 * owner's time namespace. Returns false if the record was lost.
 *
 * Context: interrupts off, or an NMI.
 */
bool pmc_ring_write(struct pmc_rings *rings, const struct hwpmc_record *record,
		    enum pmc_record_kind kind)
{
	struct pmc_ring *ring = this_cpu_ptr(rings->cpus);
	u32 bytes = HWPMC_RECORD_LENGTH(record->header);
	u64 *room = pmc_ring_reserve(ring, bytes, kind, record->time_ns);
	const u64 *words = (const u64 *)record;
	u32 i;

	if (!room)
		return false;
	/* Records are short: a string instruction would cost more to start. */
	room[0] = words[0];
	room[1] = record->time_ns + ring->owner->clock_offset_ns;
	for (i = 2; i < bytes / sizeof(u64); i++)
		room[i] = words[i];
	pmc_ring_commit(ring, kind);
	return true;
}

/*
 * Writes the LOST record that this CPU's ring owes, if there is room.
 *
 * Context: interrupts off; it is called by IPI.
 */
void pmc_ring_flush(void *rings)
{
	struct pmc_ring *ring = this_cpu_ptr(((struct pmc_rings *)rings)->cpus);

	if (pmc_ring_owes_loss(ring) &&
	    pmc_ring_begin(ring, 0, ring->data_bytes, ktime_get_mono_fast_ns()))
		pmc_ring_commit(ring, PMC_RECORD_CONTEXT);
}
