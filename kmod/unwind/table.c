// SPDX-License-Identifier: GPL-2.0
/*
 * The unwind tables that an owner has handed in, and the images that have them.
 * The owner's lock guards all of it. A walk goes from a region to its image and
 * on to the table with interrupts off, so both are freed after a grace period.
 */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "arch/unwind.h"
#include "base/budget.h"
#include "base/owner.h"
#include "unwind/unwind.h"

static struct pmc_unwind_table pmc_empty_table;

static size_t pmc_table_bytes(u32 nr_rows)
{
	return sizeof(struct pmc_unwind_table) +
	       nr_rows * sizeof(struct hwpmc_unwind_row);
}

static void pmc_table_free(struct pmc_unwind_table *table)
{
	pmc_budget_uncharge(table->owner, pmc_table_bytes(table->nr_rows));
	kvfree(table);
}

static void pmc_table_free_work(struct work_struct *work)
{
	struct pmc_unwind_table *table = container_of(
		to_rcu_work(work), struct pmc_unwind_table, free_work);
	struct pmc_owner *owner = table->owner;

	pmc_table_free(table);
	pmc_owner_put(owner);
}

/*
 * A table stays charged to the owner until it is really freed. Otherwise a loop
 * that adds and drops tables could pile up any amount of memory.
 */
static void pmc_table_put(struct pmc_unwind *unwind,
			  struct pmc_unwind_table *table)
{
	if (--table->users)
		return;
	rb_erase(&table->node, &unwind->tables);
	kref_get(&table->owner->ref);
	INIT_RCU_WORK(&table->free_work, pmc_table_free_work);
	queue_rcu_work(pmc_free_workqueue, &table->free_work);
}

static int pmc_unwind_image_compare(const void *id, const struct rb_node *node)
{
	return memcmp(id, &rb_entry(node, struct pmc_unwind_image, node)->id,
		      sizeof(struct hwpmc_file_id));
}

static bool pmc_unwind_image_less(struct rb_node *node,
				  const struct rb_node *other)
{
	return pmc_unwind_image_compare(
		       &rb_entry(node, struct pmc_unwind_image, node)->id,
		       other) < 0;
}

static struct pmc_unwind_image *
pmc_unwind_image_find(struct pmc_unwind *unwind, const struct hwpmc_file_id *id)
{
	return rb_entry_safe(rb_find(id, &unwind->images,
				     pmc_unwind_image_compare),
			     struct pmc_unwind_image, node);
}

/*
 * Returns a reference to a file's image, which is created if need be, or an
 * error pointer.
 *
 * Context: process, under the owner's lock. May sleep.
 */
struct pmc_unwind_image *pmc_unwind_image_get(struct pmc_unwind *unwind,
					      const struct hwpmc_file_id *id)
{
	struct pmc_unwind_image *image = pmc_unwind_image_find(unwind, id);

	if (!image) {
		int err = pmc_budget_charge(unwind->owner, sizeof(*image));

		if (err)
			return ERR_PTR(err);
		image = kzalloc(sizeof(*image), GFP_KERNEL_ACCOUNT);
		if (!image) {
			pmc_budget_uncharge(unwind->owner, sizeof(*image));
			return ERR_PTR(-ENOMEM);
		}
		image->id = *id;
		rb_add(&image->node, &unwind->images, pmc_unwind_image_less);
	}
	image->users++;
	return image;
}

/*
 * Drops a reference to an image.
 *
 * Context: process, under the owner's lock or in pmc_unwind_free().
 */
void pmc_unwind_image_put(struct pmc_unwind *unwind,
			  struct pmc_unwind_image *image)
{
	if (--image->users)
		return;
	rb_erase(&image->node, &unwind->images);
	pmc_budget_uncharge(unwind->owner, sizeof(*image));
	kfree_rcu(image, rcu);
}

/*
 * Returns a recording's empty set of tables and mappings, or NULL.
 *
 * Context: process. May sleep.
 */
struct pmc_unwind *pmc_unwind_alloc(struct pmc_owner *owner)
{
	struct pmc_unwind *unwind =
		kvzalloc(sizeof(*unwind), GFP_KERNEL_ACCOUNT);

	if (unwind) {
		unwind->owner = owner;
		unwind->vdso.users = 1;
		unwind->anonymous.users = 1;
		unwind->anonymous.table = &pmc_empty_table;
	}
	return unwind;
}

/*
 * Frees all tables and mappings. @unwind may be NULL.
 *
 * Context: process, once no walk can find @unwind. May sleep.
 */
void pmc_unwind_free(struct pmc_unwind *unwind)
{
	struct rb_node *node;

	if (!unwind)
		return;
	pmc_exec_maps_free_all(unwind);
	while ((node = unwind->images.rb_node)) {
		rb_erase(node, &unwind->images);
		pmc_budget_uncharge(unwind->owner,
				    sizeof(struct pmc_unwind_image));
		kfree(rb_entry(node, struct pmc_unwind_image, node));
		cond_resched();
	}
	while ((node = unwind->tables.rb_node)) {
		rb_erase(node, &unwind->tables);
		pmc_table_free(rb_entry(node, struct pmc_unwind_table, node));
		cond_resched();
	}
	kvfree(unwind);
}

/*
 * The walker is safe with any rows. This check only keeps an owner's mistake
 * from going unseen.
 */
static bool pmc_table_valid(const struct pmc_unwind_table *table)
{
	u32 i;

	for (i = 0; i < table->nr_rows; i++) {
		if (!pmc_unwind_rule_valid(table->rows[i].rule) ||
		    (i && table->rows[i].offset <= table->rows[i - 1].offset))
			return false;
		if (!(i % U16_MAX))
			cond_resched();
	}
	return true;
}

static struct pmc_unwind_table *pmc_table_copy(
	struct pmc_owner *owner, const struct hwpmc_unwind_table *request)
{
	size_t bytes = pmc_table_bytes(request->nr_rows);
	int err = pmc_budget_charge_wait(owner, bytes);
	struct pmc_unwind_table *table;

	if (err)
		return ERR_PTR(err);
	table = kvmalloc(bytes, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!table) {
		pmc_budget_uncharge(owner, bytes);
		return ERR_PTR(-ENOMEM);
	}
	table->owner = owner;
	table->users = 1;
	table->nr_rows = request->nr_rows;
	if (copy_from_user(table->rows, u64_to_user_ptr(request->rows),
			   flex_array_size(table, rows, table->nr_rows)))
		err = -EFAULT;
	else if (!pmc_table_valid(table))
		err = -EINVAL;
	if (!err)
		return table;
	pmc_table_free(table);
	return ERR_PTR(err);
}

static int pmc_table_compare(struct rb_node *node, const struct rb_node *other)
{
	const struct pmc_unwind_table *a =
		rb_entry(node, struct pmc_unwind_table, node);
	const struct pmc_unwind_table *b =
		rb_entry(other, struct pmc_unwind_table, node);

	if (a->nr_rows != b->nr_rows)
		return a->nr_rows < b->nr_rows ? -1 : 1;
	cond_resched();
	return memcmp(a->rows, b->rows, flex_array_size(a, rows, a->nr_rows));
}

/* Trades a new table for the one that has the same rows, if there is one. */
static struct pmc_unwind_table *
pmc_table_deduplicate(struct pmc_unwind *unwind, struct pmc_unwind_table *table)
{
	struct rb_node *same =
		rb_find_add(&table->node, &unwind->tables, pmc_table_compare);

	if (!same)
		return table;
	pmc_table_free(table);
	table = rb_entry(same, struct pmc_unwind_table, node);
	table->users++;
	return table;
}

static int pmc_unwind_image_set_table(struct pmc_unwind *unwind,
				      struct pmc_unwind_image *image,
				      const struct hwpmc_unwind_table *request)
{
	struct pmc_unwind_table *table;

	if (image->table)
		return -EEXIST;
	table = pmc_table_copy(unwind->owner, request);
	if (IS_ERR(table))
		return PTR_ERR(table);
	image->users++;
	/*
	 * Publishes the rows. Pairs with the acquire in pmc_unwind_look_up().
	 */
	smp_store_release(&image->table, pmc_table_deduplicate(unwind, table));
	return 0;
}

static int pmc_unwind_image_drop_table(struct pmc_unwind *unwind,
				       struct pmc_unwind_image *image)
{
	struct pmc_unwind_table *table = image ? image->table : NULL;

	if (!table)
		return -ENOENT;
	WRITE_ONCE(image->table, NULL);
	/* One user is the table; any other is a process that maps the code. */
	if (image->users > 1)
		pmc_exec_maps_renumber(unwind);
	pmc_table_put(unwind, table);
	pmc_unwind_image_put(unwind, image);
	return 0;
}

/*
 * Gives the file with this id, or with NULL the vDSO, the table in @request.
 * Returns 0, -EEXIST if it has one, or another negative errno.
 *
 * Context: process, under the owner's lock. May sleep.
 */
int pmc_unwind_set_table(struct pmc_unwind *unwind,
			 const struct hwpmc_file_id *id,
			 const struct hwpmc_unwind_table *request)
{
	struct pmc_unwind_image *image;
	int err;

	if (!id)
		return pmc_unwind_image_set_table(unwind, &unwind->vdso,
						  request);
	image = pmc_unwind_image_get(unwind, id);
	if (IS_ERR(image))
		return PTR_ERR(image);
	err = pmc_unwind_image_set_table(unwind, image, request);
	pmc_unwind_image_put(unwind, image);
	return err;
}

/*
 * Takes the table from the file with this id, or with NULL from the vDSO.
 * Returns 0, or -ENOENT if it has none.
 *
 * Context: process, under the owner's lock. May sleep.
 */
int pmc_unwind_drop_table(struct pmc_unwind *unwind,
			  const struct hwpmc_file_id *id)
{
	return pmc_unwind_image_drop_table(
		unwind, id ? pmc_unwind_image_find(unwind, id) : &unwind->vdso);
}
