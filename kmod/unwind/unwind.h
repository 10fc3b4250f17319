/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Walking user stacks by tables. The owner compiles each image's call frame
 * information into a table of rules and hands it in (table.c). It also has the
 * module copy each process's executable mappings (exec_maps.c). A sample then
 * finds each frame's rule through those two (walk.c).
 *
 * All of it changes under the owner's lock. A walk takes no lock: it runs with
 * interrupts off, and whatever it can reach is freed only after an RCU grace
 * period.
 */
#ifndef PMC_UNWIND_H
#define PMC_UNWIND_H

#include <linux/hashtable.h>
#include <linux/rbtree.h>

#include "arch/arch.h"
#include "image/image.h"

#define PMC_EXEC_MAPS_HASH_BITS 8
#define PMC_RULE_CACHE_BITS	8

/*
 * An image's rules, sorted by file offset. Images with equal rows share a
 * table.
 */
struct pmc_unwind_table {
	struct rb_node node;
	struct pmc_owner *owner;
	unsigned int users; /* the images that have it */
	struct rcu_work free_work;
	u32 nr_rows;
	struct hwpmc_unwind_row rows[];
};

/*
 * One version of a file, for as long as it has a table or a region maps it. It
 * is found by its file id, since the image's number in image/ may not last that
 * long.
 */
struct pmc_unwind_image {
	struct pmc_unwind_table *table; /* or NULL */
	struct rb_node node;
	struct hwpmc_file_id id;
	unsigned int users; /* regions, and one for the table */
	struct rcu_head rcu;
};

/* One executable mapping. */
struct pmc_region {
	unsigned long start;
	unsigned long end;
	u64 file_offset;
	struct pmc_unwind_image *image;
};

/* A process's executable mappings at one moment, in ascending order. */
struct pmc_exec_maps {
	struct hlist_node hash;
	struct mm_struct *mm;
	u64 serial; /* unique; it keys the rule caches */
	bool stale; /* code was mapped over a region after the copy */
	bool grown; /* code was mapped anywhere after the copy */
	unsigned int nr_regions;
	struct rcu_head rcu;
	struct pmc_region regions[];
};

/* The tables and the mappings of one recording. */
struct pmc_unwind {
	struct pmc_owner *owner;
	unsigned int nr_exec_maps;
	unsigned int sweep_at; /* at this many, those of dead processes go */
	DECLARE_HASHTABLE(exec_maps, PMC_EXEC_MAPS_HASH_BITS);
	struct rb_root tables; /* by their rows; the walker uses neither tree */
	struct rb_root images; /* by id */
	/* These two images are in no tree, and are never freed. */
	struct pmc_unwind_image vdso;
	struct pmc_unwind_image anonymous;
};

/*
 * The rules that one CPU has looked up, either in NMIs or outside them. A set
 * has two entries, because with one, two frames of a hot stack could evict each
 * other at every sample.
 */
struct pmc_rule_cache {
	struct pmc_cached_rule {
		u64 address;
		u64 serial;
		u32 rule;
	} sets[1 << PMC_RULE_CACHE_BITS][2];
};

/* What the callbacks of one walk need. */
struct pmc_unwind_context {
	const struct pmc_exec_maps *maps;
	struct pmc_rule_cache *cache;
	struct pmc_stack *stack;
};

/*
 * Returns the two entries in which an address's rule can be.
 *
 * Context: interrupts off, or an NMI.
 */
static __always_inline struct pmc_cached_rule *
pmc_rule_cache_set(struct pmc_rule_cache *cache, u64 address)
{
	return cache->sets[hash_32(address, PMC_RULE_CACHE_BITS)];
}

/*
 * Looks for an address's rule, among those cached for the mappings with this
 * serial.
 *
 * Context: interrupts off, or an NMI.
 */
static __always_inline bool pmc_rule_cache_find(struct pmc_rule_cache *cache,
						u64 serial, u64 address,
						u32 *rule)
{
	const struct pmc_cached_rule *cached =
		pmc_rule_cache_set(cache, address);

	if (unlikely(cached->address != address || cached->serial != serial)) {
		cached++;
		if (cached->address != address || cached->serial != serial)
			return false;
	}
	*rule = cached->rule;
	return true;
}

/*
 * Returns the copy of an address space's mappings, or NULL.
 *
 * Context: any, under RCU, with interrupts off, or under the owner's lock.
 */
static inline struct pmc_exec_maps *
pmc_exec_maps_find(struct pmc_unwind *unwind, const struct mm_struct *mm)
{
	struct pmc_exec_maps *maps;

	hash_for_each_possible_rcu(unwind->exec_maps, maps, hash,
				   (unsigned long)mm, true)
		if (maps->mm == mm)
			return maps;
	return NULL;
}

/*
 * Returns the first region that ends above an address, or the end of the array.
 *
 * Context: any.
 */
static inline const struct pmc_region *
pmc_exec_maps_search(const struct pmc_exec_maps *maps, u64 address)
{
	unsigned int low = 0, high = maps->nr_regions;

	while (low < high) {
		unsigned int middle = low + (high - low) / 2;

		if (maps->regions[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return &maps->regions[low];
}

/* table.c */
struct pmc_unwind_image *pmc_unwind_image_get(struct pmc_unwind *unwind,
					      const struct hwpmc_file_id *id);
void pmc_unwind_image_put(struct pmc_unwind *unwind,
			  struct pmc_unwind_image *image);
struct pmc_unwind *pmc_unwind_alloc(struct pmc_owner *owner);
int pmc_unwind_set_table(struct pmc_unwind *unwind,
			 const struct hwpmc_file_id *id,
			 const struct hwpmc_unwind_table *request);
int pmc_unwind_drop_table(struct pmc_unwind *unwind,
			  const struct hwpmc_file_id *id);
void pmc_unwind_free(struct pmc_unwind *unwind);

/* exec_maps.c */
void pmc_exec_maps_renumber(struct pmc_unwind *unwind);
void pmc_exec_maps_free_all(struct pmc_unwind *unwind);
int pmc_exec_maps_update(struct pmc_unwind *unwind, struct mm_struct *mm);
void pmc_exec_maps_note_code(struct pmc_unwind *unwind,
			     struct vm_area_struct *vma, unsigned long start,
			     unsigned long end);

/* walk.c */
struct pmc_rings;

bool pmc_unwind_walk(struct pmc_unwind *unwind, struct pmc_rule_cache *cache,
		     struct pmc_stack *stack, struct task_struct *task,
		     struct pt_regs *regs);
u16 pmc_unwind_capture(struct pmc_rings *rings, struct task_struct *task,
		       struct pt_regs *regs, u64 time_ns);

#endif /* PMC_UNWIND_H */
