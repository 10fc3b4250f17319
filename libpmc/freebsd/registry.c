// SPDX-License-Identifier: BSD-2-Clause
/* Keeps a log's PMCs and their names in search trees, behind a small cache. */
#include "freebsd/registry.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_keys(const void *a, const void *b)
{
	uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;

	return (left > right) - (left < right);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

struct pmclog_pmc *pmclog_registry_find(struct pmclog_registry *registry,
					uint32_t key)
{
	struct pmclog_pmc **recent, **node;

	/* Handles differ in their low bits, and ids in their CPU too. */
	recent = &registry->recent[(key + (key >> 20) * 5) %
				   PMC_ARRAY_SIZE(registry->recent)];
	if (*recent && (*recent)->key == key)
		return *recent;
	node = tfind(&key, &registry->pmcs, compare_keys);
	return node ? (*recent = *node) : NULL;
}

/* Inserts an item that the tree lacks, or frees it and returns NULL. */
static void *insert(void *item, void **tree,
		    int (*compare)(const void *, const void *))
{
	if (item && tsearch(item, tree, compare))
		return item;
	free(item);
	pmc_fail_memory();
	return NULL;
}

struct pmclog_pmc *pmclog_registry_add(struct pmclog_registry *registry,
				       uint32_t key)
{
	struct pmclog_pmc *pmc = pmclog_registry_find(registry, key);

	if (pmc)
		return pmc;
	pmc = calloc(1, sizeof(*pmc));
	if (pmc)
		pmc->key = key;
	return insert(pmc, &registry->pmcs, compare_keys);
}

const char *pmclog_registry_keep(struct pmclog_registry *registry,
				 const char *name)
{
	char **node = tfind(name, &registry->names, compare_names);

	return node ? *node :
		      insert(strdup(name), &registry->names, compare_names);
}

void pmclog_registry_clear(struct pmclog_registry *registry)
{
	tdestroy(registry->pmcs, free);
	registry->pmcs = NULL;
	memset(registry->recent, 0, sizeof(registry->recent));
}

void pmclog_registry_free(struct pmclog_registry *registry)
{
	pmclog_registry_clear(registry);
	tdestroy(registry->names, free);
}
