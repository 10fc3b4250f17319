// SPDX-License-Identifier: BSD-2-Clause
/*
 * Notices files that change while a report is being made.
 *
 * A report opens a file several times: for its layout, its symbols and its
 * lines, and pmcannotate has objdump read it too. If the file changes in
 * between, a later read may find less, or nothing, and the user must be told
 * why.
 */
#include <string.h>

#include "image.h"

struct watched_file {
	bool is_known;
	bool has_changed;
	struct stat_version version; /* when it was first read */
	struct watched_key {
		/* the image that it was read for */
		const struct stat_image *image;
		const char *path; /* among the catalog's strings */
	} key;
};

static bool is_version(const struct watched_file *watched,
		       struct stat_version version)
{
	return !memcmp(&watched->version, &version, sizeof(version));
}

bool stat_image_watch(const struct stat_image *image,
		      const struct stat_elf *file)
{
	struct stat_catalog *catalog = image->catalog;
	bool has_changed = stat_elf_has_changed(file);
	struct watched_key key = {
		image, file->path ?
			       stat_set_string(&catalog->strings, file->path) :
			       NULL
	};
	struct watched_file *watched =
		key.path ? STAT_SET_GET(&catalog->files, struct watched_file,
					&key) :
			   NULL;

	if (!watched)
		return !has_changed;
	if (!watched->is_known)
		watched->version = file->version;
	watched->is_known = true;
	watched->has_changed |= has_changed ||
				!is_version(watched, file->version);
	return !watched->has_changed;
}

void stat_catalog_warn(const struct stat_catalog *catalog,
		       const struct stat_warning_sink *sink)
{
	const struct watched_file *watched;
	struct stat status;

	STAT_FOR_EACH_POINTER(watched, &catalog->files.objects)
		if (watched->has_changed || stat(watched->key.path, &status) ||
		    !is_version(watched, stat_version_of(&status)))
			stat_warn(
				sink, PMCSTAT_LIMIT_IMAGE_REPLACED, 0,
				"make the report again once it is left alone",
				"%s changed while the report was being made, so names or lines from it may be missing",
				watched->key.path);
}
