// SPDX-License-Identifier: GPL-2.0
/*
 * The unwind tables that an owner has handed in, and the files that have them.
 * The owner's lock guards all of it. A walk goes from a region to its code and
 * on to the table with interrupts off, so both are freed after a grace period.
 */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "arch/unwind.h"
#include "base/budget.h"
#include "base/owner.h"
#include "unwind/unwind.h"

static struct pmc_table pmc_empty_table;

static size_t pmc_table_bytes(u32 nr_rows)
{
	return sizeof(struct pmc_table) +
	       nr_rows * sizeof(struct hwpmc_unwind_row);
}

static void pmc_table_free(struct pmc_table *table)
{
	pmc_budget_uncharge(table->owner, pmc_table_bytes(table->nr_rows));
	kvfree(table);
}

static void pmc_table_free_work(struct work_struct *work)
{
	struct pmc_table *table =
		container_of(to_rcu_work(work), struct pmc_table, free_work);
	struct pmc_owner *owner = table->owner;

	pmc_table_free(table);
	pmc_owner_put(owner);
}

/* It stays charged until it is freed, or a loop could pile up any amount. */
static void pmc_table_put(struct pmc_unwind *unwind, struct pmc_table *table)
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
	return rb_entry_safe(rb_find(id, &unwind->codes,
				     pmc_unwind_image_compare),
			     struct pmc_unwind_image, node);
}

/* Returns a reference to a file's code, or an error pointer. */
struct pmc_unwind_image *pmc_unwind_image_get(struct pmc_unwind *unwind,
					      const struct hwpmc_file_id *id)
{
	struct pmc_unwind_image *code = pmc_unwind_image_find(unwind, id);

	if (!code) {
		int err = pmc_budget_charge(unwind->owner, sizeof(*code));

		if (err)
			return ERR_PTR(err);
		code = kzalloc(sizeof(*code), GFP_KERNEL_ACCOUNT);
		if (!code) {
			pmc_budget_uncharge(unwind->owner, sizeof(*code));
			return ERR_PTR(-ENOMEM);
		}
		code->id = *id;
		rb_add(&code->node, &unwind->codes, pmc_unwind_image_less);
	}
	code->users++;
	return code;
}

void pmc_unwind_image_put(struct pmc_unwind *unwind,
			  struct pmc_unwind_image *code)
{
	if (--code->users)
		return;
	rb_erase(&code->node, &unwind->codes);
	pmc_budget_uncharge(unwind->owner, sizeof(*code));
	kfree_rcu(code, rcu);
}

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

/* No walk can find it any more. */
void pmc_unwind_free(struct pmc_unwind *unwind)
{
	struct rb_node *node;

	if (!unwind)
		return;
	pmc_exec_maps_free_all(unwind);
	while ((node = unwind->codes.rb_node)) {
		rb_erase(node, &unwind->codes);
		pmc_budget_uncharge(unwind->owner,
				    sizeof(struct pmc_unwind_image));
		kfree(rb_entry(node, struct pmc_unwind_image, node));
		cond_resched();
	}
	while ((node = unwind->tables.rb_node)) {
		rb_erase(node, &unwind->tables);
		pmc_table_free(rb_entry(node, struct pmc_table, node));
		cond_resched();
	}
	kvfree(unwind);
}

/* The walker is safe with any rows; this keeps a mistake from going unseen. */
static bool pmc_table_valid(const struct pmc_table *table)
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

static struct pmc_table *pmc_table_copy(
	struct pmc_owner *owner, const struct hwpmc_unwind_table *request)
{
	size_t bytes = pmc_table_bytes(request->nr_rows);
	int err = pmc_budget_charge_wait(owner, bytes);
	struct pmc_table *table;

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
	const struct pmc_table *a = rb_entry(node, struct pmc_table, node);
	const struct pmc_table *b = rb_entry(other, struct pmc_table, node);

	if (a->nr_rows != b->nr_rows)
		return a->nr_rows < b->nr_rows ? -1 : 1;
	cond_resched();
	return memcmp(a->rows, b->rows, flex_array_size(a, rows, a->nr_rows));
}

/* Trades a new table for the one that has the same rows, if there is one. */
static struct pmc_table *pmc_table_share(struct pmc_unwind *unwind,
					 struct pmc_table *table)
{
	struct rb_node *twin =
		rb_find_add(&table->node, &unwind->tables, pmc_table_compare);

	if (!twin)
		return table;
	pmc_table_free(table);
	table = rb_entry(twin, struct pmc_table, node);
	table->users++;
	return table;
}

static int pmc_unwind_image_set_table(struct pmc_unwind *unwind,
				      struct pmc_unwind_image *code,
				      const struct hwpmc_unwind_table *request)
{
	struct pmc_table *table;

	if (code->table)
		return -EEXIST;
	table = pmc_table_copy(unwind->owner, request);
	if (IS_ERR(table))
		return PTR_ERR(table);
	code->users++;
	/* The rows, then the pointer that pmc_unwind_look_up() follows. */
	smp_store_release(&code->table, pmc_table_share(unwind, table));
	return 0;
}

static int pmc_unwind_image_drop_table(struct pmc_unwind *unwind,
				       struct pmc_unwind_image *code)
{
	struct pmc_table *table = code ? code->table : NULL;

	if (!table)
		return -ENOENT;
	WRITE_ONCE(code->table, NULL);
	/* One user is the table; any other is a process that maps the code. */
	if (code->users > 1)
		pmc_exec_maps_renumber(unwind);
	pmc_table_put(unwind, table);
	pmc_unwind_image_put(unwind, code);
	return 0;
}

/* A NULL id stands for the vDSO. */
int pmc_unwind_set_table(struct pmc_unwind *unwind,
			 const struct hwpmc_file_id *id,
			 const struct hwpmc_unwind_table *request)
{
	struct pmc_unwind_image *code;
	int err;

	if (!id)
		return pmc_unwind_image_set_table(unwind, &unwind->vdso,
						  request);
	code = pmc_unwind_image_get(unwind, id);
	if (IS_ERR(code))
		return PTR_ERR(code);
	err = pmc_unwind_image_set_table(unwind, code, request);
	pmc_unwind_image_put(unwind, code);
	return err;
}

/* A NULL id stands for the vDSO. */
int pmc_unwind_drop_table(struct pmc_unwind *unwind,
			  const struct hwpmc_file_id *id)
{
	return pmc_unwind_image_drop_table(
		unwind, id ? pmc_unwind_image_find(unwind, id) : &unwind->vdso);
}
