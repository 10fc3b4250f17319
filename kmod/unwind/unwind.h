/* SPDX-License-Identifier: GPL-2.0 */
/* Walking user stacks by tables. */
#ifndef PMC_UNWIND_H
#define PMC_UNWIND_H

#include <linux/hashtable.h>
#include <linux/rbtree.h>

#include "arch/arch.h"
#include "image/image.h"

#define PMC_EXEC_MAPS_HASH_BITS 8
#define PMC_RULE_CACHE_BITS	8

/* Files with the same rows share one. */
struct pmc_table {
	struct rb_node node;
	struct pmc_owner *owner;
	unsigned int users; /* files */
	struct rcu_work free_work;
	u32 nr_rows;
	struct hwpmc_unwind_row rows[];
};

/*
 * One version of a file, for as long as it has a table or lies in a region. It
 * is found by what it is, since an image's number may not last as long as that.
 */
struct pmc_unwind_image {
	struct pmc_table *table; /* or NULL */
	struct rb_node node;
	struct hwpmc_file_id id;
	unsigned int users; /* regions, and one for the table */
	struct rcu_head rcu;
};

struct pmc_region {
	unsigned long start;
	unsigned long end;
	u64 file_offset;
	struct pmc_unwind_image *code;
};

/* A process's executable mappings at one moment, in ascending order. */
struct pmc_exec_maps {
	struct hlist_node hash;
	struct mm_struct *mm;
	u64 serial; /* no two spaces have the same */
	bool stale; /* a region has been replaced since */
	bool grown; /* code has been mapped elsewhere since */
	unsigned int nr_regions;
	struct rcu_head rcu;
	struct pmc_region regions[];
};

/* Changed under the owner's lock; read with interrupts off. */
struct pmc_unwind {
	struct pmc_owner *owner;
	unsigned int nr_exec_maps;
	unsigned int sweep_at;
	DECLARE_HASHTABLE(exec_maps, PMC_EXEC_MAPS_HASH_BITS);
	struct rb_root tables; /* by their rows; the walker uses neither tree */
	struct rb_root codes; /* by id */
	struct pmc_unwind_image
		vdso; /* these two are in no tree, and always stay */
	struct pmc_unwind_image anonymous;
};

/*
 * Rules that this CPU has looked up, at one level of nesting. With one in each
 * set, two frames of a hot stack could evict each other at every sample.
 */
struct pmc_rule_cache {
	struct pmc_cached_rule {
		u64 address;
		u64 serial;
		u32 rule;
	} sets[1 << PMC_RULE_CACHE_BITS][2];
};

/* One walk's surroundings. */
struct pmc_unwind_context {
	const struct pmc_exec_maps *maps;
	struct pmc_rule_cache *cache;
	struct pmc_stack *stack;
};

static __always_inline struct pmc_cached_rule *
pmc_rule_cache_set(struct pmc_rule_cache *cache, u64 address)
{
	return cache->sets[hash_32(address, PMC_RULE_CACHE_BITS)];
}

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

/* The first region that ends above an address, or the end of the array. */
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

/* unwind/table.c. These sleep; the last takes NULL. */
struct pmc_unwind_image *pmc_unwind_image_get(struct pmc_unwind *unwind,
					      const struct hwpmc_file_id *id);
void pmc_unwind_image_put(struct pmc_unwind *unwind,
			  struct pmc_unwind_image *code);
struct pmc_unwind *pmc_unwind_alloc(struct pmc_owner *owner);
int pmc_unwind_set_table(struct pmc_unwind *unwind,
			 const struct hwpmc_file_id *id,
			 const struct hwpmc_unwind_table *request);
int pmc_unwind_drop_table(struct pmc_unwind *unwind,
			  const struct hwpmc_file_id *id);
void pmc_unwind_free(struct pmc_unwind *unwind);

/* unwind/exec_maps.c. The first two sleep. */
void pmc_exec_maps_renumber(struct pmc_unwind *unwind);
void pmc_exec_maps_free_all(struct pmc_unwind *unwind);
int pmc_exec_maps_update(struct pmc_unwind *unwind, struct mm_struct *mm);
void pmc_exec_maps_note_code(struct pmc_unwind *unwind,
			     struct vm_area_struct *vma, unsigned long start,
			     unsigned long end);

/* unwind/walk.c. With interrupts off or in an NMI, and page faults disabled. */
struct pmc_rings;

bool pmc_unwind_walk(struct pmc_unwind *unwind, struct pmc_rule_cache *cache,
		     struct pmc_stack *stack, struct task_struct *task,
		     struct pt_regs *regs);
u16 pmc_unwind_capture(struct pmc_rings *rings, struct task_struct *task,
		       struct pt_regs *regs, u64 time_ns);

#endif /* PMC_UNWIND_H */
