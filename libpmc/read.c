// SPDX-License-Identifier: BSD-2-Clause
/*
 * Reads a PMC, by RDPMC where the module allows it and otherwise by ioctl. A
 * successful pmc_read takes no lock. The rest of this file, which sets RDPMC
 * up, runs under the owner's lock.
 */
#include "owner.h"
#include "rdpmc.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* These values of reader_tid match no slot, so the thread uses the ioctl. */
#define TID_UNKNOWN (-2)
#define TID_UNSAFE  (-3)

/*
 * Which PMCs can be read by RDPMC, and the module's page that describes them.
 *
 * A forked child does not inherit the mapping of that page, and _Fork runs no
 * handlers that could forget it. So this struct lies in MADV_WIPEONFORK memory,
 * which the kernel zeroes in the child.
 */
struct rdpmc_state {
	const struct hwpmc_self_page *page;
	_Atomic uint64_t ids[HWPMC_ROWS_MAX]; /* id + 1, by row */
};

static struct rdpmc_state no_rdpmc_state;
static struct rdpmc_state *_Atomic rdpmc_state = &no_rdpmc_state;
static __thread pid_t reader_tid
	__attribute__((tls_model("initial-exec"))) = TID_UNKNOWN;

#define LOAD(field)	    __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define barrier()	    __asm__ volatile("" : : : "memory")
#define unlikely(condition) __builtin_expect(!!(condition), 0)

/*
 * Computes the count from the register and the module's slot. Returns false if
 * the caller must use the ioctl.
 *
 * The module changes a slot that names this thread only while the thread is
 * interrupted, so compiler barriers are enough. If the sequence number is the
 * same afterwards, the fields and the register belong together.
 */
static inline bool read_register(const struct hwpmc_self_page *page,
				 uint32_t row, pmc_value_t *value)
{
	const struct hwpmc_self_slot *slot = &page->slots[row];
	uint32_t sequence = slot->sequence;
	uint64_t raw;

	barrier();
	if (unlikely(slot->tid != reader_tid || !slot->mask ||
		     !pmc_rdpmc(&page->enabled, slot->index, &raw)))
		return false;
	*value = slot->count + ((raw - slot->start) & slot->mask);
	/* The count must be computed before the sequence is loaded again. */
	__asm__ volatile("" : "+r"(*value) : : "memory");
	return slot->sequence == sequence;
}

static void set_reader_tid(void)
{
	reader_tid = pmc_rdpmc_is_safe() ? gettid() : TID_UNSAFE;
}

static __attribute__((cold, noinline)) int fail_id(pmc_id_t id)
{
	if (pmc_lock_is_mine())
		return pmc_fail_id(id);
	pmc_lock();
	return pmc_unlock(pmc_fail_id(id));
}

static __attribute__((noinline)) int ask_module(pmc_id_t id, pmc_value_t *value)
{
	struct pmc_slot *slot = pmc_slot_of(id);
	uint64_t key = slot ? slot->key : 0;
	struct hwpmc_value request = { .size = sizeof(request), .handle = key };
	uint32_t wrong_bits;

	if (!key || key >> 32 != id)
		return fail_id(id);
	/* glibc's ioctl() does twice the work of its syscall(). */
	if (syscall(SYS_ioctl, slot->fd, HWPMC_IOC_READ, &request))
		return pmc_fail_ioctl("read the PMC");
	*value = request.value;
	wrong_bits = request.status & HWPMC_STATUS_WRONG_COUNT;
	if (wrong_bits)
		return pmc_fail(EIO, "%s",
				pmc_describe_status(wrong_bits & -wrong_bits));
	return 0;
}

static __attribute__((noinline)) int read_without_rdpmc(pmc_id_t id,
							pmc_value_t *value)
{
	if (reader_tid == TID_UNKNOWN)
		set_reader_tid();
	return ask_module(id, value);
}

int pmc_read(pmc_id_t id, pmc_value_t *value)
{
	const struct rdpmc_state *known = rdpmc_state;
	uint32_t row = id % HWPMC_ROWS_MAX;
	pmc_value_t count;

	if (!value)
		return pmc_fail_null();
	if (known->ids[row] != id + 1ULL)
		return ask_module(id, value);
	/* After an interruption, the ioctl is as good as another try. */
	if (unlikely(!read_register(known->page, row, &count)))
		return read_without_rdpmc(id, value);
	*value = count;
	return 0;
}

static bool map_rdpmc_state(void)
{
	struct rdpmc_state *new = rdpmc_state;
	void *page;

	if (new == &no_rdpmc_state) {
		new = mmap(NULL, sizeof(*new), PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (new == MAP_FAILED)
			return false;
		if (madvise(new, sizeof(*new), MADV_WIPEONFORK)) {
			munmap(new, sizeof(*new));
			return false;
		}
		rdpmc_state = new;
	}
	if (new->page)
		return true;
	page = mmap(NULL, sizeof(*new->page), PROT_READ,
		    MAP_SHARED | MAP_POPULATE, pmc_owner.fd,
		    HWPMC_PAGE_SELF * (off_t)getpagesize());
	if (page != MAP_FAILED)
		new->page = page;
	return new->page;
}

static int ask_rdpmc(const struct pmc_counter *counter, uint32_t flags,
		     uint32_t *index)
{
	struct hwpmc_rdpmc request = { .size = sizeof(request),
				       .handle = counter->allocation.handle,
				       .flags = flags };

	if (ioctl(counter->fd, HWPMC_IOC_RDPMC, &request))
		return -1;
	*index = request.index;
	return 0;
}

/*
 * Returns whether to ask the module for RDPMC. A PMC asks again if the page has
 * been disabled, which any write to the kernel's rdpmc setting does.
 */
static bool is_worth_trying(const struct pmc_counter *counter)
{
	if (!counter->has_tried_rdpmc)
		return true;
	return rdpmc_state->ids[counter->allocation.row] &&
	       !LOAD(rdpmc_state->page->enabled);
}

void pmc_rdpmc_try(struct pmc_counter *counter)
{
	uint32_t index;

	if (!is_worth_trying(counter) ||
	    counter->allocation.mode != PMC_MODE_TC ||
	    counter->allocation.backend != HWPMC_BACKEND_DIRECT ||
	    !(counter->flags & PMC_F_ATTACHED_TO_OWNER) || !pmc_rdpmc_is_safe())
		return;
	counter->has_tried_rdpmc = true;
	if (ask_rdpmc(counter, 0, &index) || !map_rdpmc_state())
		return;
	set_reader_tid();
	rdpmc_state->ids[counter->allocation.row] = counter->id + 1ULL;
}

void pmc_rdpmc_forget(struct pmc_counter *counter)
{
	if (counter->has_tried_rdpmc)
		rdpmc_state->ids[counter->allocation.row] = 0;
	counter->has_tried_rdpmc = false;
}

void pmc_rdpmc_after_fork(void)
{
	reader_tid = TID_UNKNOWN;
}

static int get_msr(const struct pmc_counter *counter, uint32_t *index)
{
	if (!counter)
		return -1;
	if (!index)
		return pmc_fail_null();
	if (!ask_rdpmc(counter, HWPMC_RDPMC_F_RAW, index))
		return 0;
	switch (errno) {
	case EINVAL:
		return pmc_fail(
			EINVAL,
			"%s is not for RDPMC; that takes a PMC_MODE_TC PMC without descendants, attached to its owner alone",
			counter->spec);
	case EOPNOTSUPP:
		return pmc_fail(
			ENOSYS,
			"RDPMC cannot read %s: it needs a hardware counter in direct mode; use pmc_read",
			counter->spec);
	case EACCES:
		return pmc_fail(
			ENOSYS,
			"the kernel does not allow RDPMC; write 2 to /sys/bus/event_source/devices/cpu/rdpmc, or use pmc_read");
	default:
		return pmc_fail_ioctl("prepare the PMC for RDPMC");
	}
}

int pmc_get_msr(pmc_id_t id, uint32_t *index)
{
	pmc_lock();
	return pmc_unlock(get_msr(pmc_counter_find_own(id), index));
}
