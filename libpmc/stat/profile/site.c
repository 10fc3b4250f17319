// SPDX-License-Identifier: BSD-2-Clause
/* From a run-time address to a place in an image, and from there to frames. */
#include <stdlib.h>

#include "profile.h"

/* The processes that have had one pid, and run code without a file. */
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

static struct stat_late_names *await_names(struct pmcstat_profile *profile,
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

int stat_site_add_late_name(struct pmcstat_profile *profile,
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

static bool locate(const struct pmcstat_profile *profile,
		   const struct stat_task_state *state, uint64_t pc,
		   struct stat_site_key *key)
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
			     const struct stat_scene *scene, uint64_t pc,
			     struct stat_site_key *key)
{
	struct stat_site_key later = *key;

	if (locate(profile, scene->kernel, pc, key))
		return;
	key->image = stat_image_get(&profile->catalog, STAT_IMAGE_KERNEL,
				    "[kernel]", NULL);
	/* The kernel proper never moves, so a later record will do. */
	if (locate(profile, scene->latest_kernel, pc, &later) &&
	    (later.image == key->image || !later.logged))
		*key = later;
}

static int locate_in_process(struct pmcstat_profile *profile,
			     const struct stat_scene *scene, uint64_t pc,
			     struct stat_site_key *key)
{
	if (!locate(profile, scene->user, pc, key)) {
		key->image = stat_image_get(&profile->catalog,
					    STAT_IMAGE_UNMAPPED, "[unknown]",
					    NULL);
		/* Mostly the litter of a walk without frame pointers. */
		if (key->is_return) {
			key->position = 0;
			return 0;
		}
	}
	if (!key->image || key->logged || key->image->key.identity.id_bytes ||
	    !stat_path_may_hold_jit(key->image->key.path))
		return 0;
	key->late = await_names(profile, scene->user->process);
	return key->late ? 0 : -1;
}

struct stat_site *stat_site_get(struct pmcstat_profile *profile,
				const struct stat_scene *scene, uint64_t pc,
				bool in_kernel, bool is_return)
{
	const struct stat_task_state *state = in_kernel ? scene->kernel :
							  scene->user;
	uint64_t serial = state->serial << 1 | is_return;
	struct stat_recent_site *recent =
		&profile->recent[((pc ^ serial << 32) * 0x9e3779b97f4a7c15 >>
				  40) %
				 STAT_RECENT_SITES];
	struct stat_site_key key = { .position = pc, .is_return = is_return };
	struct stat_site *site;

	if (recent->serial == serial && recent->pc == pc)
		return recent->site;
	if (in_kernel)
		locate_in_kernel(profile, scene, pc, &key);
	else if (locate_in_process(profile, scene, pc, &key))
		return NULL;
	site = key.image ?
		       STAT_SET_GET(&profile->sites, struct stat_site, &key) :
		       NULL;
	if (!site)
		return NULL;
	if (!site->pc) {
		site->pc = key.position ? pc : 0;
		site->first_ns = scene->ns;
	}
	*recent = (struct stat_recent_site){ serial, pc, site };
	return site;
}

static int find_function(struct stat_site *site)
{
	const struct stat_site_key *key = &site->key;
	struct pmcstat_frame *frame = &site->frame;
	struct stat_image *image = key->image;
	uint64_t address;

	frame->address = site->pc;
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

int stat_site_name(struct stat_site *site)
{
	const struct stat_range *late;

	if (!site->frame.function && find_function(site))
		return -1;
	if (!site->key.late)
		return 0;
	late = stat_ranges_find(site->key.late->symbols,
				site->pc - site->key.is_return);
	if (late && late->value <= site->first_ns)
		site->frame.function = late->object;
	return 0;
}

int stat_site_frames(struct stat_site *site, uint32_t flags,
		     struct stat_vector *frames)
{
	struct stat_vector *inlined = &site->inlined;
	const struct pmcstat_frame *all;

	if (stat_site_name(site))
		return -1;
	if (!(flags & (PMCSTAT_F_LINES | PMCSTAT_F_INLINE)) ||
	    site->key.image->state != STAT_IMAGE_FOUND)
		return stat_vector_add_pointer(frames, &site->frame);
	if (!inlined->count &&
	    stat_dwarf_expand(site->key.image,
			      site->frame.address - site->key.is_return,
			      &site->frame, inlined)) {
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

void stat_sites_free(struct pmcstat_profile *profile)
{
	struct late_names_of_pid *list;
	struct stat_site *site;

	STAT_FOR_EACH_POINTER(site, &profile->sites.objects)
		stat_vector_free(&site->inlined);
	stat_set_free(&profile->sites);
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
