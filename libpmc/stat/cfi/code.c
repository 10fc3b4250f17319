// SPDX-License-Identifier: BSD-2-Clause
/*
 * Anyone can make a file with another's build id. So the very file that was
 * mapped comes first, and one with its build id only if that is out of reach.
 */
#include "code.h"

#include <errno.h>

#include "../symbols/image.h"

/* An overlay has device numbers of its own, so those are not compared. */
static bool is_very_file(const struct stat_code *code, struct stat_elf *file)
{
	const struct hwpmc_file_id *id = &code->key.file;

	if (file->version.inode == id->inode &&
	    file->version.bytes == id->file_bytes &&
	    file->version.mtime_ns == id->mtime_ns &&
	    stat_elf_matches(file, &code->identity))
		return true;
	stat_elf_close(file);
	return false;
}

/* A file that is cut short, or half written, still has its build id. */
static int check_whole(const struct stat_code *code, struct stat_elf *file)
{
	if (file->version.inode != code->key.file.inode ||
	    (file->version.bytes == code->key.file.file_bytes &&
	     stat_elf_matches(file, &code->identity)))
		return 0;
	stat_elf_close(file);
	errno = ESTALE;
	return -1;
}

int stat_code_open(struct stat_code *code, int32_t pid,
		   stat_image_source_fn *source, void *context,
		   struct stat_elf *file)
{
	struct stat_catalog catalog = { .root = "", .is_offline = true };
	struct stat_image image = { .catalog = &catalog,
				    .key = { code->identity, code->path,
					     STAT_IMAGE_FILE } };
	int fd = code->held_fd;

	if (code->key.kind == STAT_CODE_VDSO)
		return stat_elf_open_vdso(file);
	code->held_fd = -1;
	if (fd >= 0)
		return stat_elf_adopt(file, fd) ?: check_whole(code, file);
	if ((!stat_elf_open(file, "%s", code->path) &&
	     is_very_file(code, file)) ||
	    (!stat_elf_open(file, "/proc/%d/root%s", pid, code->path) &&
	     is_very_file(code, file)))
		return 0;
	if (source && !source(context, &code->identity, file))
		return check_whole(code, file);
	return stat_find_image(&image, file) ?: check_whole(code, file);
}
