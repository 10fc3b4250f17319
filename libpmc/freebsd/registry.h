/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The PMCs that a log has allocated so far. FreeBSD's events name a PMC by its
 * id and Linux records by its handle, so a conversion looks up one to get the
 * other.
 */
#ifndef PMCLOG_REGISTRY_H
#define PMCLOG_REGISTRY_H

#include "internal.h"

struct pmclog_pmc {
	uint32_t key;
	uint32_t handle;
	pmc_id_t pmcid;
	uint32_t flags; /* PMC_F_* */
	uint64_t weight; /* of a sample that has none of its own */
};

/* A zeroed struct is an empty registry. */
struct pmclog_registry {
	void *pmcs; /* a tree, so that no choice of keys makes it slow */
	void *names;
	struct pmclog_pmc *recent[256];
	uint32_t nr_handles; /* given out to FreeBSD's PMCs */
};

struct pmclog_pmc *pmclog_registry_find(struct pmclog_registry *registry,
					uint32_t key);
/* Finds or adds a PMC. Returns NULL if memory runs out. */
struct pmclog_pmc *pmclog_registry_add(struct pmclog_registry *registry,
				       uint32_t key);
/* Returns a copy of name that lasts as long as the registry, or NULL. */
const char *pmclog_registry_keep(struct pmclog_registry *registry,
				 const char *name);
/* Forgets the PMCs, but keeps the names. */
void pmclog_registry_clear(struct pmclog_registry *registry);
void pmclog_registry_free(struct pmclog_registry *registry);

#endif /* PMCLOG_REGISTRY_H */
