/* SPDX-License-Identifier: BSD-2-Clause */
/* The PMCs that a log has announced, by handle or by id. */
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

/* All zeros is an empty one. */
struct pmclog_registry {
	void *pmcs; /* trees, which no choice of keys can slow down */
	void *names;
	struct pmclog_pmc *recent[256];
	uint32_t nr_handles; /* given out to FreeBSD's PMCs */
};

struct pmclog_pmc *pmclog_registry_find(struct pmclog_registry *registry,
					uint32_t key);
/* Finds or adds. NULL: out of memory. */
struct pmclog_pmc *pmclog_registry_add(struct pmclog_registry *registry,
				       uint32_t key);
/* A copy of name that lasts as long as the registry, or NULL. */
const char *pmclog_registry_keep(struct pmclog_registry *registry,
				 const char *name);
/* Forgets the PMCs, but keeps the names. */
void pmclog_registry_clear(struct pmclog_registry *registry);
void pmclog_registry_free(struct pmclog_registry *registry);

#endif /* PMCLOG_REGISTRY_H */
