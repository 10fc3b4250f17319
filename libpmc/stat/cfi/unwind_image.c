// SPDX-License-Identifier: BSD-2-Clause
/*
 * Opens the file of an image whose unwind table is to be compiled.
 *
 * Anyone can make a file with another's build id. So the file that was mapped
 * is tried first, and another with its build id only if that one is out of
 * reach.
 */
#include "unwind_image.h"

#include <errno.h>

#include "../symbols/image.h"

/*
 * Whether file is the one that was mapped; if not, it is closed. Device numbers
 * are not compared, because overlayfs has its own.
 */
static bool is_mapped_file(const struct stat_unwind_image *image,
			   struct stat_elf *file)
{
	const struct hwpmc_file_id *id = &image->key.file;

	if (file->version.inode == id->inode &&
	    file->version.bytes == id->file_bytes &&
	    file->version.mtime_ns == id->mtime_ns &&
	    stat_elf_matches(file, &image->identity))
		return true;
	stat_elf_close(file);
	return false;
}

/*
 * Fails with ESTALE if file is the mapped inode with other contents. The size
 * is compared too, since a file that is truncated or half written keeps its
 * build id.
 */
static int check_whole(const struct stat_unwind_image *image,
		       struct stat_elf *file)
{
	if (file->version.inode != image->key.file.inode ||
	    (file->version.bytes == image->key.file.file_bytes &&
	     stat_elf_matches(file, &image->identity)))
		return 0;
	stat_elf_close(file);
	errno = ESTALE;
	return -1;
}

int stat_unwind_image_open(struct stat_unwind_image *image, int32_t pid,
			   stat_image_source_fn *source, void *context,
			   struct stat_elf *file)
{
	struct stat_catalog catalog = { .root = "", .is_offline = true };
	struct stat_image wanted = { .catalog = &catalog,
				     .key = { image->identity, image->path,
					      STAT_IMAGE_FILE } };
	int fd = image->held_fd;

	if (image->key.kind == STAT_UNWIND_VDSO)
		return stat_elf_open_vdso(file);
	image->held_fd = -1;
	if (fd >= 0)
		return stat_elf_adopt(file, fd) ?: check_whole(image, file);
	if ((!stat_elf_open(file, "%s", image->path) &&
	     is_mapped_file(image, file)) ||
	    (!stat_elf_open(file, "/proc/%d/root%s", pid, image->path) &&
	     is_mapped_file(image, file)))
		return 0;
	if (source && !source(context, &image->identity, file))
		return check_whole(image, file);
	return stat_find_image(&wanted, file) ?: check_whole(image, file);
}
