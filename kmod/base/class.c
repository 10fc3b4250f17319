// SPDX-License-Identifier: GPL-2.0
/* The classes that this machine has, in row order. */
#include "base/class.h"

const struct pmc_class *pmc_classes[HWPMC_CLASSES_MAX];
unsigned int pmc_nr_classes;
unsigned int pmc_nr_rows;
const struct pmc_backend_ops *pmc_backend_ops;

/*
 * Registers a class, and gives it the next free rows.
 *
 * Context: process, while the module loads.
 */
void pmc_class_add(struct pmc_class *class)
{
	if (WARN_ON_ONCE(pmc_nr_classes == HWPMC_CLASSES_MAX ||
			 pmc_nr_rows + class->info.nr_rows > HWPMC_ROWS_MAX))
		return;
	class->info.first_row = pmc_nr_rows;
	pmc_nr_rows += class->info.nr_rows;
	pmc_classes[pmc_nr_classes++] = class;
}

/*
 * Returns the class with this HWPMC_CLASS_* id, or NULL if the machine has
 * none.
 *
 * Context: any, the NMI included.
 */
const struct pmc_class *pmc_class_by_id(u32 id)
{
	unsigned int i;

	for (i = 0; i < pmc_nr_classes; i++)
		if (pmc_classes[i]->info.class_id == id)
			return pmc_classes[i];
	return NULL;
}

/*
 * Returns the class that has this row, or NULL if there is no such row.
 *
 * Context: any, the NMI included.
 */
const struct pmc_class *pmc_class_by_row(u32 row)
{
	unsigned int i;

	for (i = 0; i < pmc_nr_classes; i++) {
		const struct hwpmc_class_info *info = &pmc_classes[i]->info;

		if (row - info->first_row < info->nr_rows)
			return pmc_classes[i];
	}
	return NULL;
}
