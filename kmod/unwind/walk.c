// SPDX-License-Identifier: GPL-2.0
/*
 * Walking a user stack by tables when a sample is taken. Where a table or a
 * mapping is missing, the registers and the stack are copied to the ring as a
 * capture, from which the reader finishes the walk.
 */
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "ring/ring.h"
#include "unwind/fast_path.h"
#include "unwind/unwind.h"

#define PMC_CAPTURE_MAX_BYTES SZ_512K
/* For a stack whose top is unknown: a coroutine's, or one for signals. */
#define PMC_CAPTURE_GUESS_BYTES SZ_32K
/* A top further away than this belongs to some other stack. */
#define PMC_STACK_MAX_BYTES SZ_64M

static __always_inline int pmc_unwind_read(void *context, u64 address,
					   u64 *word)
{
	return !get_user(*word, (u64 __user *)u64_to_user_ptr(address));
}

/* Finds the rule for an address that is not in the cache, and caches it. */
static noinline enum hwpmc_walk_result pmc_unwind_look_up(
	const struct pmc_unwind_context *walk, u64 address, u32 *rule)
{
	const struct pmc_exec_maps *maps = walk->maps;
	const struct pmc_region *region = pmc_exec_maps_search(maps, address);
	struct pmc_cached_rule *set = pmc_rule_cache_set(walk->cache, address);
	u64 serial = READ_ONCE(maps->serial);
	const struct pmc_unwind_table *table;

	if (region == maps->regions + maps->nr_regions ||
	    address < region->start)
		return READ_ONCE(maps->grown) ? HWPMC_WALK_NO_MAP :
						HWPMC_WALK_BROKEN;
	/*
	 * Read the serial before the table's pointer, or a dropped table's rule
	 * could be cached under the new serial. Pairs with smp_wmb() in
	 * pmc_exec_maps_renumber().
	 */
	smp_rmb();
	/* Pairs with pmc_unwind_image_set_table(). */
	table = smp_load_acquire(&region->image->table);
	if (!table)
		return HWPMC_WALK_NO_TABLE;
	*rule = hwpmc_unwind_find(table->rows, table->nr_rows,
				  address - region->start +
					  region->file_offset);
	set[1] = set[0];
	set[0] = (struct pmc_cached_rule){ address, serial, *rule };
	return HWPMC_WALK_MORE;
}

static __always_inline enum hwpmc_walk_result pmc_unwind_rule(void *context,
							      u64 address,
							      u32 *rule)
{
	const struct pmc_unwind_context *walk = context;

	if (pmc_rule_cache_find(walk->cache, walk->maps->serial, address, rule))
		return HWPMC_WALK_MORE;
	return pmc_unwind_look_up(walk, address, rule);
}

/**
 * pmc_unwind_walk() - add the callers of a thread's user code
 * @unwind: the owner's tables and mappings
 * @cache: this CPU's cache, the one for NMIs or the other
 * @stack: gets HWPMC_SAMPLE_CAPTURED if a capture would let the reader go on
 * @task: the thread, whose address space is the current one
 * @regs: its user registers
 *
 * Context: interrupts off or an NMI, with page faults disabled.
 * Return: false if tables cannot describe this code, as for a 32-bit process.
 */
bool pmc_unwind_walk(struct pmc_unwind *unwind, struct pmc_rule_cache *cache,
		     struct pmc_stack *stack, struct task_struct *task,
		     struct pt_regs *regs)
{
	struct pmc_unwind_context walk = { .cache = cache, .stack = stack };
	enum hwpmc_walk_result result = HWPMC_WALK_NO_MAP;
	struct hwpmc_unwind_state state;

	if (!pmc_unwind_begin(&state, task, regs))
		return false;
	walk.maps = pmc_exec_maps_find(unwind, current->mm);
	if (walk.maps && !READ_ONCE(walk.maps->stale))
		result = hwpmc_walk(&state, stack->frames, &stack->count,
				    stack->room, pmc_unwind_advance,
				    pmc_unwind_rule, pmc_unwind_read, &walk);

	if (result == HWPMC_WALK_TRUNCATED)
		stack->flags |= HWPMC_SAMPLE_TRUNCATED;
	if (result >= HWPMC_WALK_BROKEN)
		stack->flags |= HWPMC_SAMPLE_BROKEN;
	if (result >= HWPMC_WALK_NO_TABLE)
		stack->flags |= HWPMC_SAMPLE_CAPTURED;
	if (result == HWPMC_WALK_NO_MAP)
		stack->flags |= HWPMC_SAMPLE_UNMAPPED;
	return true;
}

/*
 * Returns how much of the stack lies above @sp. The first thread's stack ends
 * at start_stack. The C libraries put any other thread's control block, where
 * its thread pointer points, at the top of its stack.
 */
static unsigned long pmc_capture_bytes(struct task_struct *task,
				       unsigned long sp)
{
	unsigned long bytes = min(current->mm->start_stack - sp,
				  pmc_unwind_thread_pointer(task) - sp);

	if (bytes > PMC_STACK_MAX_BYTES)
		return PMC_CAPTURE_GUESS_BYTES;
	return min_t(unsigned long, bytes, PMC_CAPTURE_MAX_BYTES);
}

/* Writes the part of the stack that lies in one page. */
static bool pmc_capture_piece(struct pmc_ring *ring, u16 capture, u64 time_ns,
			      unsigned long address, u32 bytes)
{
	struct hwpmc_record_stack *piece;
	u32 record_bytes = sizeof(*piece) + bytes;

	piece = pmc_ring_reserve(ring, record_bytes, PMC_RECORD_BULK, time_ns);
	if (!piece)
		return false;
	pmc_record_init(&piece->record, HWPMC_RECORD_STACK, record_bytes,
			time_ns + ring->owner->clock_offset_ns);
	piece->capture = capture;
	piece->data_offset = sizeof(*piece);
	piece->address = address;
	if (copy_from_user_nmi(piece + 1, (void __user *)address, bytes))
		bytes = 0;
	piece->data_bytes = bytes;
	pmc_ring_commit(ring, PMC_RECORD_BULK);
	return true;
}

/*
 * Writes a capture and returns its number, or 0 if the ring is too full.
 *
 * Context: interrupts off or an NMI, with page faults disabled.
 */
u16 pmc_unwind_capture(struct pmc_rings *rings, struct task_struct *task,
		       struct pt_regs *regs, u64 time_ns)
{
	unsigned long sp = round_down(user_stack_pointer(regs), 8);
	unsigned long left =
		round_up(pmc_capture_bytes(task, sp), 8) + PMC_UNWIND_RED_ZONE;
	unsigned long address = sp - PMC_UNWIND_RED_ZONE;
	struct pmc_ring *ring = this_cpu_ptr(rings->cpus);
	struct hwpmc_record_registers registers = {
		.machine = PMC_UNWIND_MACHINE,
	};

	/* Samples matter more than their stacks: leave room for them. */
	if (!pmc_ring_has_room(ring, left + left / 64 + 2 * sizeof(registers),
			       ring->data_bytes / 8 * 5))
		return 0;
	registers.capture = (u16)local_inc_return(&ring->captures) ?:
				    (u16)local_inc_return(&ring->captures);
	pmc_unwind_begin(&registers.state, task, regs);
	pmc_record_init(&registers.record, HWPMC_RECORD_REGISTERS,
			sizeof(registers), time_ns);
	if (!pmc_ring_write(rings, &registers.record, PMC_RECORD_BULK))
		return 0;

	while (left) {
		u32 bytes = min(left, SZ_4K - address % SZ_4K);

		if (!pmc_capture_piece(ring, registers.capture, time_ns,
				       address, bytes))
			break;
		address += bytes;
		left -= bytes;
	}
	return registers.capture;
}
