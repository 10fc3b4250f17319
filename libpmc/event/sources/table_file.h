/* SPDX-License-Identifier: BSD-2-Clause */
/* Gives access to one model's table in the file of event tables. */
#ifndef PMC_EVENT_TABLE_FILE_H
#define PMC_EVENT_TABLE_FILE_H

#include "event/sources/sources.h"
#include "event/sources/table_format.h"

/* One model's section, which has been checked. It is never unmapped. */
struct pmc_table {
	const struct pmc_table_entry *entries;
	const char *strings;
	uint32_t nr_entries;
	uint32_t core_types;
	uint32_t model; /* its row in the directory */
};

/* Each returns NULL, or why there is no table and the remedy. */
const char *pmc_table_of_cpu(const struct pmc_cpu *cpu,
			     struct pmc_table *table);
const char *pmc_table_of_model(uint32_t index, struct pmc_table *table);

#endif /* PMC_EVENT_TABLE_FILE_H */
