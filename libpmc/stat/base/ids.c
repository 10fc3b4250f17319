// SPDX-License-Identifier: BSD-2-Clause
#include "ids.h"

#include <stdlib.h>

#include <libiberty/hashtab.h>

static hashval_t id_hash(const void *object)
{
	return *(const int32_t *)object;
}

static int id_matches(const void *a, const void *b)
{
	return id_hash(a) == id_hash(b);
}

void *stat_ids_find(struct htab *ids, int32_t id)
{
	return ids ? htab_find_with_hash(ids, &id, id) : NULL;
}

int stat_ids_add(struct htab **ids, void *object)
{
	void **slot;

	if (!*ids)
		*ids = htab_create_alloc(0, id_hash, id_matches, NULL, calloc,
					 free);
	slot = *ids ? htab_find_slot(*ids, object, INSERT) : NULL;
	if (!slot)
		return -1;
	*slot = object;
	return 0;
}

void stat_ids_remove(struct htab *ids, int32_t id)
{
	htab_remove_elt_with_hash(ids, &id, id);
}

struct visitor {
	void (*visit)(void *context, void *object);
	void *context;
};

static int visit_slot(void **slot, void *context)
{
	const struct visitor *visitor = context;

	visitor->visit(visitor->context, *slot);
	return 1;
}

void stat_ids_each(struct htab *ids, void (*visit)(void *context, void *object),
		   void *context)
{
	if (ids)
		htab_traverse_noresize(ids, visit_slot,
				       &(struct visitor){ visit, context });
}

void stat_ids_free(struct htab *ids,
		   void (*release)(void *context, void *object), void *context)
{
	stat_ids_each(ids, release, context);
	if (ids)
		htab_delete(ids);
}
