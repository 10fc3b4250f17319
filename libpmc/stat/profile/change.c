// SPDX-License-Identifier: BSD-2-Clause
/*
 * Keeps the profile's layers of the model up to date: the images that processes
 * map, and the functions that SYMBOL records name.
 */
#include <string.h>

#include "profile.h"

static struct stat_image *kernel_image(struct stat_catalog *catalog,
				       const char *module)
{
	char path[128];

	snprintf(path, sizeof(path), "[%s]", module[0] ? module : "kernel");
	return stat_image_get(catalog, STAT_IMAGE_KERNEL, path, NULL);
}

static int describe_symbol(struct stat_catalog *catalog,
			   const struct pmclog_record_symbol *symbol,
			   struct stat_change *change)
{
	const char *name = pmclog_text_of(symbol, symbol->name_offset);
	const char *module = pmclog_text_of(symbol, symbol->module_offset);
	struct stat_range *range = &change->range;
	struct stat_image *image = symbol->pid == PMCLOG_PID_KERNEL ?
					   kernel_image(catalog, module) :
					   stat_image_get(catalog,
							  STAT_IMAGE_ANONYMOUS,
							  "[jit]", NULL);

	if (!image)
		return -1;
	change->pid = symbol->pid;
	range->start = symbol->start;
	range->end = stat_range_end(symbol->start, symbol->length);
	range->object =
		(void *)stat_function_get(image, name, range->start, range->end,
					  name[0] ? PMCSTAT_FUNCTION_NAMED : 0);
	return range->object ? 0 : -1;
}

/*
 * Returns 1 for an unload, 0 for any other record, and -1 if memory runs out.
 */
static int describe_module(struct stat_catalog *catalog,
			   const struct hwpmc_record_module *module,
			   struct stat_change *change)
{
	char name[sizeof(module->name) + 1] = "";

	memcpy(name, module->name, sizeof(module->name));
	if (module->loaded || !name[0])
		return 0;
	change->pid = PMCLOG_PID_KERNEL;
	change->range.object = kernel_image(catalog, name);
	return change->range.object ? 1 : -1;
}

int stat_profile_add_change(struct pmcstat_profile *profile,
			    const struct hwpmc_record *record)
{
	struct stat_catalog *catalog = &profile->catalog;
	const void *whole = record;
	struct stat_change change;
	int result = stat_change_read(&profile->tasks, record,
				      profile->nr_records, &change);

	if (change.type == HWPMC_RECORD_MAP)
		result = stat_mapping_describe(profile, whole, &change) ?: 1;
	else if (change.type == PMCLOG_RECORD_SYMBOL)
		result = describe_symbol(catalog, whole, &change) ?: 1;
	else if (change.type == HWPMC_RECORD_MODULE)
		result = describe_module(catalog, whole, &change);
	return result > 0 ? stat_order_add_change(&profile->order, &change) :
			    result;
}

static int apply_symbol(const struct pmcstat_profile *profile,
			struct stat_task_state *state,
			const struct stat_change *change)
{
	const struct pmcstat_function *function = change->range.object;
	struct stat_image *image = (void *)stat_image_of(function);

	/*
	 * A symbol that was logged late may belong to an earlier process with
	 * the same pid.
	 */
	if (change->at.ns < state->process->since_ns)
		return 0;
	if (image->key.kind == STAT_IMAGE_KERNEL &&
	    stat_vector_add_pointer(&image->logged, function))
		return -1;
	return stat_ranges_set(&state->ranges[profile->symbols_layer],
			       change->range);
}

static int unload_module(struct stat_ranges **symbols,
			 struct stat_image *module)
{
	const struct pmcstat_function *function;

	STAT_FOR_EACH_POINTER(function, &module->logged) {
		struct stat_range gone = { function->start, function->end, NULL,
					   0 };

		if (stat_ranges_set(symbols, gone))
			return -1;
	}
	module->logged.count = 0;
	return 0;
}

int stat_profile_apply_change(struct pmcstat_profile *profile,
			      const struct stat_change *change)
{
	struct stat_task_state *state;

	if (change->type == PMCLOG_RECORD_SYMBOL &&
	    change->pid != PMCLOG_PID_KERNEL &&
	    change->at.ns <= profile->counted_ns &&
	    stat_late_name_add(profile, change))
		return -1;
	if (stat_change_apply(&profile->tasks, change, &state))
		return -1;
	switch (change->type) {
	case HWPMC_RECORD_MAP:
		return stat_mapping_apply(profile, state, change);
	case PMCLOG_RECORD_UNMAP:
		return stat_ranges_set(&state->ranges[profile->images_layer],
				       change->range);
	case PMCLOG_RECORD_SYMBOL:
		return apply_symbol(profile, state, change);
	case HWPMC_RECORD_MODULE:
		return unload_module(&state->ranges[profile->symbols_layer],
				     change->range.object);
	default:
		return 0;
	}
}
