/* SPDX-License-Identifier: BSD-2-Clause */
/* Tables of objects that come and go, and begin with an int32_t id. */
#ifndef STAT_IDS_H
#define STAT_IDS_H

#include <stdint.h>

/* NULL is empty. */
struct htab;

void *stat_ids_find(struct htab *ids, int32_t id);
int stat_ids_add(struct htab **ids, void *object);
void stat_ids_remove(struct htab *ids, int32_t id);
void stat_ids_each(struct htab *ids, void (*visit)(void *context, void *object),
		   void *context);
/* Calls release on each object, and frees the table. */
void stat_ids_free(struct htab *ids,
		   void (*release)(void *context, void *object), void *context);

#endif /* STAT_IDS_H */
