// SPDX-License-Identifier: BSD-2-Clause
/*
 * Reads and writes the files of the disk cache. Above all it holds copies of
 * images, for when the path in a log does not lead to the file that was mapped.
 */
#include "cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <unistd.h>

static int locate(char path[PATH_MAX], enum stat_cache_dir dir,
		  const char *folder, const struct stat_identity *identity)
{
	char name[STAT_ID_TEXT_BYTES];

	if (identity->id_bytes)
		stat_identity_text(identity, name);
	else
		snprintf(name, sizeof(name), "%" PRIx64 "-%" PRIx64 "-%" PRIx64,
			 identity->inode, identity->file_bytes,
			 identity->mtime_ns);
	return stat_cache_locate(path, dir, folder, name);
}

int stat_cache_path(char path[PATH_MAX], const char *folder,
		    const struct stat_identity *identity)
{
	return locate(path, STAT_CACHE_WRITTEN, folder, identity);
}

/*
 * Finds the largest copy of an image in any cache. Of two files with one build
 * id, the larger is the less stripped.
 */
static int find_largest(char best[PATH_MAX],
			const struct stat_identity *identity)
{
	char path[PATH_MAX];
	struct stat status;
	off_t bytes = 0;

	for (int dir = STAT_CACHE_NAMED; dir < STAT_CACHE_NR_DIRS; dir++) {
		if (locate(path, dir, STAT_CACHE_IMAGES, identity) ||
		    stat(path, &status) || status.st_size <= bytes)
			continue;
		bytes = status.st_size;
		snprintf(best, PATH_MAX, "%s", path);
	}
	errno = ENOENT;
	return bytes ? 0 : -1;
}

int stat_cache_open(struct stat_elf *file, const struct stat_identity *identity)
{
	char path[PATH_MAX];

	*file = (struct stat_elf){ 0 };
	if (find_largest(path, identity) || stat_elf_open(file, "%s", path))
		return -1;
	if (identity->id_bytes && !stat_elf_matches(file, identity)) {
		stat_elf_close(file);
		errno = ENOENT;
		return -1;
	}
	stat_cache_touch(file->fd);
	return 0;
}

bool stat_cache_has(const struct stat_identity *identity, off_t bytes, bool use)
{
	char path[PATH_MAX];
	struct stat kept;
	bool has;
	int fd;

	if (stat_cache_path(path, STAT_CACHE_IMAGES, identity))
		return false;
	fd = stat_reopen_regular(open(path, O_PATH | O_CLOEXEC));
	if (fd < 0)
		return false;
	has = !fstat(fd, &kept) && kept.st_size >= bytes;
	if (has && use)
		stat_cache_touch(fd);
	close(fd);
	return has;
}

int stat_cache_write(char *path, int (*fill)(int fd, const void *context),
		     const void *context)
{
	char partial[PATH_MAX + 8];
	int fd, error = 0;

	snprintf(partial, sizeof(partial), "%s.XXXXXX", path);
	fd = stat_cache_create(partial);
	if (fd < 0)
		return -1;
	if (fill(fd, context))
		error = errno;
	if (close(fd) && !error)
		error = errno;
	if (!error && !rename(partial, path)) {
		stat_cache_trim(path);
		return 0;
	}
	error = error ? error : errno;
	unlink(partial);
	errno = error;
	return -1;
}

int stat_extent_copy(int to, const void *extent)
{
	const struct stat_extent *from = extent;
	off_t end = from->offset + from->bytes;

	for (off_t at = from->offset; at < end;) {
		ssize_t sent =
			sendfile(to, from->fd, &at, MIN(end - at, INT32_MAX));

		if (!sent)
			errno = ESTALE;
		if (sent <= 0 && errno != EINTR)
			return -1;
	}
	return 0;
}

int stat_cache_save(const struct stat_extent *image,
		    const struct stat_identity *identity)
{
	char path[PATH_MAX];

	if (stat_cache_has(identity, image->bytes, true))
		return 0;
	if ((uint64_t)image->bytes > stat_cache_limit_bytes()) {
		errno = EFBIG;
		return -1;
	}
	if (stat_cache_path(path, STAT_CACHE_IMAGES, identity))
		return -1;
	return stat_cache_write(path, stat_extent_copy, image);
}

int stat_cache_scratch(void)
{
	char path[PATH_MAX];
	int fd;

	if (stat_cache_locate(path, STAT_CACHE_WRITTEN, STAT_CACHE_IMAGES,
			      "scratch.XXXXXX"))
		return -1;
	fd = stat_cache_create(path);
	if (fd >= 0)
		unlink(path);
	return fd;
}
