// SPDX-License-Identifier: BSD-2-Clause
/*
 * Writes a gprof file for each event and image (pmcstat -g), and the map from
 * images to file names (pmcstat -M).
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "tree.h"
#include "write.h"

#define GMON_VERSION   0x00051879
#define BUCKET_BYTES   4
#define MAX_CLASHES    999
#define MAX_STEM_BYTES 200
/* The header holds the histogram's size in 31 bits. */
#define MAX_RANGE_BYTES (UINT64_C(1) << 29)

struct gmon_header {
	uint64_t low;
	uint64_t high;
	int32_t bytes; /* of the header and the histogram together */
	int32_t version;
	int32_t rate;
	int32_t counter_type;
	int32_t spare[2];
};

struct gmon_arc {
	uint64_t caller;
	uint64_t callee;
	int64_t count;
};

/*
 * The tree has three levels. A root's subject is an image. Its children are the
 * files of that image, whose detail is an event's index in groups. A file's
 * children are its histogram buckets and its call arcs. A bucket has no
 * subject, and its detail is the address. An arc's subject is the callee, and
 * its detail is the caller's first address.
 */
struct gmon {
	struct pmcstat_profile *profile;
	struct stat_groups groups;
	struct stat_scaler scaler;
	struct stat_set tree;
	struct stat_vector
		images; /* struct gmon_image, in order of appearance */
	struct stat_vector folders; /* a name for each of groups.events */
	struct stat_set names;
};

/* What the files of one image have in common. */
struct gmon_image {
	const struct stat_node *root;
	const char *name; /* NULL if no file can be written for the image */
	uint64_t low;
	uint64_t high;
};

/* A name that has been given to a folder or a file. */
struct name {
	uint32_t uses;
	char key[];
};

static struct stat_node *get_file(struct gmon *gmon,
				  const struct pmcstat_stack *stack,
				  const struct pmcstat_image *image)
{
	struct pmcstat_stack no_samples = { .event = stack->event };
	struct stat_node *root =
		stat_tree_add(&gmon->tree, NULL, image, 0, &no_samples);

	return root ? stat_tree_add(&gmon->tree, root, NULL,
				    gmon->groups.columns[stack->event->group],
				    &no_samples) :
		      NULL;
}

static int add_stack(void *context, const struct pmcstat_stack *stack)
{
	const struct pmcstat_frame *leaf = stack->frames[0];
	struct gmon *gmon = context;
	struct stat_node *file = get_file(gmon, stack, leaf->function->image);
	uint32_t depth = MIN(stack->nr_frames, gmon->profile->options.depth);

	if (!file || !stat_tree_add(&gmon->tree, file, NULL,
				    leaf->address & -BUCKET_BYTES, stack))
		return -1;
	file->samples += stack->samples;
	file->key.parent->samples += stack->samples;
	for (uint32_t i = 1; i < depth; i++) {
		const struct pmcstat_function *callee =
			stack->frames[i - 1]->function;
		const struct pmcstat_function *caller =
			stack->frames[i]->function;

		if (caller->image != callee->image ||
		    !(caller->flags & callee->flags & PMCSTAT_FUNCTION_NAMED))
			continue;
		file = get_file(gmon, stack, caller->image);
		if (!file || !stat_tree_add(&gmon->tree, file, callee,
					    caller->start, stack))
			return -1;
	}
	return 0;
}

static int add_scaled_stack(void *context, const struct pmcstat_stack *stack)
{
	struct pmcstat_stack scaled = *stack;
	struct gmon *gmon = context;

	if (stat_scaler_count_stack(&gmon->scaler, stack, &scaled.samples))
		return -1;
	return scaled.samples ? add_stack(gmon, &scaled) : 0;
}

/*
 * Makes a name that is safe as one component of a path, and differs from all
 * that were made before.
 */
static const char *make_name(struct gmon *gmon, const char *text,
			     const char *suffix)
{
	char stem[MAX_STEM_BYTES], candidate[NAME_MAX + 1];

	pmcstat_safe_text(stem, sizeof(stem), text[0] ? text : "_");
	for (char *c = stem; *c; c++)
		if (*c == '/' || *c == '"' || (c == stem && *c == '.'))
			*c = '_';
	snprintf(candidate, sizeof(candidate), "%s%s", stem, suffix);
	for (int clash = 1; clash <= MAX_CLASHES + 1; clash++) {
		struct name *name =
			stat_set_get(&gmon->names, offsetof(struct name, key),
				     candidate, strlen(candidate) + 1);

		if (!name || !name->uses++)
			return name ? name->key : NULL;
		snprintf(candidate, sizeof(candidate), "%s~%03d%s", stem, clash,
			 suffix);
	}
	errno = EEXIST;
	return NULL;
}

/*
 * Sets the range of the histogram: the image's text, or the sampled addresses
 * if the image's file was not found. Returns false if the image can have no
 * gmon file.
 */
static bool find_range(struct gmon_image *output)
{
	const struct stat_image *image = output->root->key.subject;
	bool found = image->state == STAT_IMAGE_FOUND;
	size_t depth = 0;

	if (!stat_image_is_file(image) && image->key.kind != STAT_IMAGE_KERNEL)
		return false;
	output->low = found ? image->layout.text_start : UINT64_MAX;
	output->high = found ? image->layout.text_end : 0;
	for (const struct stat_node *node = output->root; !found && node;
	     node = stat_tree_next(node, output->root, &depth)) {
		if (depth != 2 || node->key.subject)
			continue;
		output->low = MIN(output->low, node->key.detail);
		output->high = MAX(output->high, node->key.detail + 1);
	}
	output->low &= -BUCKET_BYTES;
	output->high = (output->high + BUCKET_BYTES - 1) & -BUCKET_BYTES;
	return output->low < output->high &&
	       output->high - output->low <= MAX_RANGE_BYTES;
}

/* Builds the tree, and chooses the names of all files and folders. */
static int prepare(struct gmon *gmon)
{
	const struct pmcstat_event *event;
	const struct stat_node *node;

	if (stat_groups_init(&gmon->groups, gmon->profile) ||
	    stat_scaler_init(&gmon->scaler, gmon->profile) ||
	    pmcstat_profile_stacks(gmon->profile, PMCSTAT_F_AS_ASKED,
				   add_scaled_stack, gmon))
		return -1;
	STAT_FOR_EACH_POINTER(node, &gmon->tree.objects) {
		struct gmon_image *output;

		if (node->key.parent || !node->samples)
			continue;
		output = stat_vector_grow(&gmon->images, sizeof(*output), 1);
		if (!output)
			return -1;
		output->root = node;
	}
	stat_tree_sort(&gmon->tree);
	STAT_FOR_EACH(struct gmon_image, output, &gmon->images) {
		const struct pmcstat_image *image = output->root->key.subject;

		if (!find_range(output))
			continue;
		output->name = make_name(gmon, image->name, ".gmon");
		if (!output->name)
			return -1;
	}
	STAT_FOR_EACH_POINTER(event, &gmon->groups.events) {
		const char *name = make_name(gmon, event->name, "");

		if (!name || stat_vector_add_pointer(&gmon->folders, name))
			return -1;
	}
	return 0;
}

static void free_gmon(struct gmon *gmon)
{
	stat_groups_free(&gmon->groups);
	stat_scaler_free(&gmon->scaler);
	stat_set_free(&gmon->tree);
	stat_set_free(&gmon->names);
	stat_vector_free(&gmon->images);
	stat_vector_free(&gmon->folders);
}

static void put_bucket(struct pmcstat_profile *profile, FILE *out,
		       uint64_t samples, size_t width)
{
	uint16_t narrow = MIN(samples, UINT16_MAX);

	if (width == sizeof(narrow))
		profile->totals.gmon_saturated += samples - narrow;
	fwrite(width == sizeof(narrow) ? (void *)&narrow : &samples, width, 1,
	       out);
}

/* Empty buckets are not written, so they become holes in the file. */
static int put_file(struct pmcstat_profile *profile, FILE *out,
		    const struct gmon_image *output,
		    const struct stat_node *file)
{
	bool wide = profile->options.flags & PMCSTAT_F_WIDE_GMON;
	size_t width = wide ? sizeof(uint64_t) : sizeof(uint16_t);
	uint64_t range_bytes = output->high - output->low;
	struct gmon_header header = {
		.low = output->low,
		.high = output->high,
		.bytes = sizeof(header) + range_bytes / BUCKET_BYTES * width,
		.version = GMON_VERSION,
		.counter_type = wide ? 64 : 0,
	};
	long end = header.bytes;

	if (ftruncate(fileno(out), end))
		return -1;
	fwrite(&header, sizeof(header), 1, out);
	for (const struct stat_node *node = file->child; node;
	     node = node->sibling) {
		const struct pmcstat_function *callee = node->key.subject;
		uint64_t offset = node->key.detail - output->low;

		if (callee) {
			struct gmon_arc arc = { node->key.detail, callee->start,
						node->samples };

			if (fseek(out, end, SEEK_SET))
				return -1;
			end += sizeof(arc) * fwrite(&arc, sizeof(arc), 1, out);
		} else if (offset >= range_bytes) {
			profile->totals.gmon_omitted += node->samples;
		} else if (fseek(out,
				 sizeof(header) + offset / BUCKET_BYTES * width,
				 SEEK_SET)) {
			return -1;
		} else {
			put_bucket(profile, out, node->samples, width);
		}
	}
	return ferror(out) ? -1 : 0;
}

struct gmon_file {
	struct pmcstat_gmon_file public;
	struct pmcstat_profile *profile;
	const struct gmon_image *output;
	const struct stat_node *node;
};

int pmcstat_write_gmon_file(const struct pmcstat_gmon_file *file, FILE *out)
{
	const struct gmon_file *own = (const struct gmon_file *)file;
	int result = put_file(own->profile, out, own->output, own->node);

	return stat_write_finish(own->profile, out, result, "gmon file");
}

static int write_in_directory(void *context,
			      const struct pmcstat_gmon_file *file)
{
	struct pmcstat_profile *profile =
		((const struct gmon_file *)file)->profile;
	const char *directory = context;
	char path[PATH_MAX + 2 * NAME_MAX];
	int length, fd, result;
	FILE *out;

	length = snprintf(path, sizeof(path), "%.*s/%s", PATH_MAX, directory,
			  file->folder);
	if (mkdir(path, 0755) && errno != EEXIST)
		return stat_fail(profile, "cannot create %s", path);
	snprintf(path + length, sizeof(path) - length, "/%s", file->name);
	fd = open(path,
		  O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK |
			  O_CLOEXEC,
		  0644);
	out = fd < 0 ? NULL : fdopen(fd, "w");
	if (!out) {
		if (fd >= 0)
			close(fd);
		return stat_fail(profile, "cannot create %s", path);
	}
	result = pmcstat_write_gmon_file(file, out);
	if (fclose(out) || result)
		return stat_fail(profile, "cannot write %s", path);
	return 0;
}

int pmcstat_write_gmon(struct pmcstat_profile *profile, const char *directory)
{
	return pmcstat_profile_gmon_files(profile, write_in_directory,
					  (void *)directory);
}

int pmcstat_profile_gmon_files(struct pmcstat_profile *profile,
			       pmcstat_gmon_fn *visit, void *context)
{
	struct gmon gmon = { .profile = profile };
	int result = prepare(&gmon);

	if (result)
		stat_fail(profile,
			  errno == EEXIST ?
				  "over 999 images have the same name" :
				  "cannot prepare the gmon files");
	profile->totals.gmon_saturated = profile->totals.gmon_omitted = 0;
	STAT_FOR_EACH(struct gmon_image, output, &gmon.images) {
		if (!output->name) {
			profile->totals.gmon_omitted += output->root->samples;
			continue;
		}
		for (const struct stat_node *node = output->root->child;
		     node && !result; node = node->sibling) {
			const char *folder = stat_vector_pointer(
				&gmon.folders, node->key.detail);
			struct gmon_file file = {
				{ folder, output->name }, profile, output, node
			};

			if (node->samples)
				result = visit(context, &file.public);
		}
	}
	free_gmon(&gmon);
	return result;
}

static void put_map_line(const struct gmon *gmon, FILE *out,
			 const struct gmon_image *output)
{
	const struct pmcstat_image *image = output->root->key.subject;

	fputs(" \"", out);
	stat_put_text(out, image->path);
	fprintf(out, "\" => \"%s\"", output->name);
	for (const struct stat_node *file = output->root->child; file;
	     file = file->sibling)
		if (file->samples)
			fprintf(out, " %s/%" PRIu64,
				(const char *)stat_vector_pointer(
					&gmon->folders, file->key.detail),
				file->samples);
	fputc('\n', out);
}

int pmcstat_write_gmon_map(struct pmcstat_profile *profile, FILE *out)
{
	struct gmon gmon = { .profile = profile };
	int result = prepare(&gmon);

	if (!result) {
		fputs("MAP:\n", out);
		STAT_FOR_EACH(struct gmon_image, output, &gmon.images)
			if (output->name)
				put_map_line(&gmon, out, output);
	}
	free_gmon(&gmon);
	return stat_write_finish(profile, out, result, "map of gmon files");
}
