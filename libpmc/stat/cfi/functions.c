// SPDX-License-Identifier: BSD-2-Clause
/*
 * Indexes the FDEs of a CFI section, and runs them to get the row at an
 * address.
 */
#include "functions.h"

#include <sys/param.h>

struct stat_cfi_function {
	uint64_t start;
	uint64_t end;
	uint64_t offset; /* of its FDE in the section */
};

static int by_start(const void *left, const void *right)
{
	const struct stat_cfi_function *a = left, *b = right;

	return STAT_ORDER(a->start, b->start) ?:
						STAT_ORDER(a->offset, b->offset);
}

int stat_functions_index(struct stat_functions *functions)
{
	struct stat_vector *list = &functions->list;
	struct stat_cfi_function *all;
	struct stat_fde fde;

	for (uint64_t at = 0; stat_fde_next(&functions->section, &at, &fde);) {
		struct stat_cfi_function *added =
			stat_vector_grow(list, sizeof(*added), 1);

		if (!added) {
			stat_vector_free(list);
			return -1;
		}
		*added = (struct stat_cfi_function){ fde.start, fde.end,
						     fde.offset };
	}
	stat_vector_sort(list, sizeof(*all), by_start);
	all = list->items;
	for (size_t i = 1; i < list->count; i++)
		all[i - 1].end = MIN(all[i - 1].end, all[i].start);
	return 0;
}

void stat_functions_free(struct stat_functions *functions)
{
	stat_vector_free(&functions->list);
}

const struct stat_cfi_function *
stat_functions_find(const struct stat_functions *functions, uint64_t address,
		    uint64_t *start, uint64_t *end)
{
	const struct stat_cfi_function *all = functions->list.items;
	const struct stat_cfi_function *found = functions->running;
	size_t low = 0, high = functions->list.count;

	if (!found || address < found->start || address >= found->end) {
		while (low < high) {
			size_t middle = low + (high - low) / 2;

			if (all[middle].end <= address)
				low = middle + 1;
			else
				high = middle;
		}
		found = low < functions->list.count ? &all[low] : NULL;
	}
	if (found && found->start <= address) {
		*start = MAX(*start, found->start);
		*end = MIN(*end, found->end);
		return found;
	}
	if (low)
		*start = MAX(*start, all[low - 1].end);
	if (found)
		*end = MIN(*end, found->start);
	return NULL;
}

/*
 * A table asks for a function's rows in order, so the interpreter carries on
 * from where it stopped, and starts afresh only to go back or to change
 * function.
 */
const struct stat_cfi_row *
stat_functions_row(struct stat_functions *functions,
		   const struct stat_cfi_function *function, uint64_t address,
		   unsigned int stack_pointer, uint64_t *end)
{
	struct stat_cfi_program *program = &functions->program;
	const struct stat_cfi_row *row;

	if (function != functions->running || address < program->start) {
		uint64_t offset = function->offset;
		struct stat_fde fde;

		if (!stat_fde_next(&functions->section, &offset, &fde))
			return NULL;
		stat_cfi_begin(program, &functions->section, &fde,
			       stack_pointer);
		functions->running = function;
	}
	row = stat_cfi_run(program, address);
	*end = MIN(*end, program->end);
	return row;
}
