// SPDX-License-Identifier: BSD-2-Clause
/*
 * Turns a run-time address into a location in an image, and a location into
 * frames. The first step is taken while samples are counted. The second reads
 * files, so it waits until a report asks.
 */
#include <stdlib.h>

#include "profile.h"

/* The late names of all the processes that have had one pid, newest first. */
struct late_names_of_pid {
	struct stat_late_names *newest;
	int32_t key;
};

static struct late_names_of_pid *late_names_of(struct pmcstat_profile *profile,
					       int32_t pid)
{
	return STAT_SET_GET(&profile->late_names, struct late_names_of_pid,
			    &pid);
}

static struct stat_late_names *get_late_names(struct pmcstat_profile *profile,
					      struct stat_process *process)
{
	struct stat_late_names *late = process->data[profile->symbols_layer];
	struct late_names_of_pid *list;

	if (late)
		return late;
	list = late_names_of(profile, process->public.pid);
	late = list ? calloc(1, sizeof(*late)) : NULL;
	if (!late)
		return NULL;
	late->since_ns = process->since_ns;
	late->older = list->newest;
	process->data[profile->symbols_layer] = list->newest = late;
	return late;
}

int stat_late_name_add(struct pmcstat_profile *profile,
		       const struct stat_change *change)
{
	struct late_names_of_pid *list = late_names_of(profile, change->pid);
	struct stat_range range = change->range;
	struct stat_late_names *late;

	if (!list)
		return -1;
	for (late = list->newest; late && late->since_ns > change->at.ns;)
		late = late->older;
	range.value = change->at.ns;
	return late ? stat_ranges_set(&late->symbols, range) : 0;
}

/*
 * Fills in key from the state's logged symbols or else its mappings. Returns
 * false if neither covers the address.
 */
static bool locate(const struct pmcstat_profile *profile,
		   const struct stat_task_state *state, uint64_t pc,
		   struct stat_location_key *key)
{
	uint64_t address = pc - key->is_return;
	const struct stat_range *range = stat_ranges_find(
		state->ranges[profile->symbols_layer], address);

	if (range) {
		key->logged = range->object;
		key->image = (void *)stat_image_of(key->logged);
		return true;
	}
	range = stat_ranges_find(state->ranges[profile->images_layer], address);
	if (!range)
		return false;
	key->image = range->object;
	key->position = pc + range->value;
	return true;
}

static void locate_in_kernel(struct pmcstat_profile *profile,
			     const struct stat_sample_context *context,
			     uint64_t pc, struct stat_location_key *key)
{
	struct stat_location_key later = *key;

	if (locate(profile, context->kernel, pc, key))
		return;
	key->image = stat_image_get(&profile->catalog, STAT_IMAGE_KERNEL,
				    "[kernel]", NULL);
	/*
	 * The address had no name at the sample's time. The core kernel never
	 * moves, so a record that came later may name it, unless that is a
	 * module's symbol.
	 */
	if (locate(profile, context->latest_kernel, pc, &later) &&
	    (later.image == key->image || !later.logged))
		*key = later;
}

static int locate_in_process(struct pmcstat_profile *profile,
			     const struct stat_sample_context *context,
			     uint64_t pc, struct stat_location_key *key)
{
	if (!locate(profile, context->user, pc, key)) {
		key->image = stat_image_get(&profile->catalog,
					    STAT_IMAGE_UNMAPPED, "[unknown]",
					    NULL);
		/*
		 * Unmapped return addresses are usually garbage from a
		 * frame-pointer walk, so they are merged into one location.
		 */
		if (key->is_return) {
			key->position = 0;
			return 0;
		}
	}
	/* Code that a JIT may have written can still be named by a later record. */
	if (!key->image || key->logged || key->image->key.identity.id_bytes ||
	    !stat_path_may_hold_jit(key->image->key.path))
		return 0;
	key->late = get_late_names(profile, context->user->process);
	return key->late ? 0 : -1;
}

struct stat_location *
stat_location_get(struct pmcstat_profile *profile,
		  const struct stat_sample_context *context, uint64_t pc,
		  enum hwpmc_frame_kind kind, bool is_return)
{
	bool in_kernel = kind == HWPMC_FRAME_KERNEL;
	const struct stat_task_state *state = in_kernel ? context->kernel :
							  context->user;
	uint64_t serial = state->serial << 1 | is_return;
	struct stat_recent_location *recent =
		&profile->recent[((pc ^ serial << 32) * 0x9e3779b97f4a7c15 >>
				  40) %
				 STAT_RECENT_LOCATIONS];
	struct stat_location_key key = { .position = pc,
					 .is_return = is_return,
					 .kind = kind };
	struct stat_location *location;

	if (recent->serial == serial && recent->pc == pc)
		return recent->location;
	if (in_kernel)
		locate_in_kernel(profile, context, pc, &key);
	else if (locate_in_process(profile, context, pc, &key))
		return NULL;
	location = key.image ? STAT_SET_GET(&profile->locations,
					    struct stat_location, &key) :
			       NULL;
	if (!location)
		return NULL;
	if (!location->pc) {
		location->pc = key.position ? pc : 0;
		location->first_ns = context->ns;
	}
	*recent = (struct stat_recent_location){ serial, pc, location };
	return location;
}

static int find_function(struct stat_location *location)
{
	const struct stat_location_key *key = &location->key;
	struct pmcstat_frame *frame = &location->frame;
	struct stat_image *image = key->image;
	uint64_t address;

	frame->address = location->pc;
	frame->kind = key->kind;
	frame->function = key->logged;
	if (stat_image_load(image))
		return -1;
	if (stat_image_address(image, key->position - key->is_return,
			       &address)) {
		frame->address = address + key->is_return;
		if (stat_symbols_find(image, address, &frame->function))
			return -1;
	}
	if (frame->function)
		return 0;
	if (image->key.kind == STAT_IMAGE_UNMAPPED && key->is_return)
		frame->function =
			stat_function_get(image, "[unknown]", 0, 0, 0);
	else
		frame->function = stat_function_get(image, "", frame->address,
						    frame->address + 1, 0);
	return frame->function ? 0 : -1;
}

int stat_location_name(struct stat_location *location)
{
	const struct stat_range *late;

	if (!location->frame.function && find_function(location))
		return -1;
	if (!location->key.late)
		return 0;
	late = stat_ranges_find(location->key.late->symbols,
				location->pc - location->key.is_return);
	if (late && late->value <= location->first_ns)
		location->frame.function = late->object;
	return 0;
}

int stat_location_frames(struct stat_location *location, uint32_t flags,
			 struct stat_vector *frames)
{
	struct stat_vector *inlined = &location->inlined;
	const struct pmcstat_frame *all;

	if (stat_location_name(location))
		return -1;
	if (!(flags & (PMCSTAT_F_LINES | PMCSTAT_F_INLINE)) ||
	    location->key.image->state != STAT_IMAGE_FOUND)
		return stat_vector_add_pointer(frames, &location->frame);
	if (!inlined->count &&
	    stat_dwarf_expand(location->key.image,
			      location->frame.address - location->key.is_return,
			      &location->frame, inlined)) {
		inlined->count = 0;
		return -1;
	}
	all = inlined->items;
	for (size_t i = flags & PMCSTAT_F_INLINE ? 0 : inlined->count - 1;
	     i < inlined->count; i++)
		if (stat_vector_add_pointer(frames, &all[i]))
			return -1;
	return 0;
}

void stat_locations_free(struct pmcstat_profile *profile)
{
	struct late_names_of_pid *list;
	struct stat_location *location;

	STAT_FOR_EACH_POINTER(location, &profile->locations.objects)
		stat_vector_free(&location->inlined);
	stat_set_free(&profile->locations);
	STAT_FOR_EACH_POINTER(list, &profile->late_names.objects) {
		while (list->newest) {
			struct stat_late_names *late = list->newest;

			list->newest = late->older;
			stat_ranges_put(late->symbols);
			free(late);
		}
	}
	stat_set_free(&profile->late_names);
}
