// SPDX-License-Identifier: BSD-2-Clause
/*
 * Decides which images must be saved, and keeps each within reach until then.
 *
 * An image that no path leads to enters the disk cache at its first sample. Its
 * process may have ended by the time that sample is read, and the module offers
 * the file only at the first MAP record, so the image has to wait somewhere.
 *
 * An image that was mapped before the recording began is held open, because
 * most of those are never sampled and their mounts are busy anyway. One that is
 * mapped later is copied to the spool, because holding it would make an umount
 * fail after its process has gone. An image that is in neither place is opened
 * through the sampled process.
 */
#include "image_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../base/clock.h"

#define HELD_MAX	128
#define USE_INTERVAL_NS NS_PER_SECOND

static bool is_vdso(const struct stat_mapped_file *file)
{
	return file->path && !strcmp(file->path, STAT_VDSO_PATH);
}

static void set_state(struct stat_image_cache *cache,
		      struct stat_mapped_file *file,
		      enum stat_mapped_state state)
{
	stat_mapped_set_state(&cache->files, file, state);
}

/* Takes the build id and the size from the file itself. */
static void describe(struct stat_mapped_file *file,
		     const struct stat_elf *image)
{
	struct stat_identity found = stat_elf_build_id(image);
	struct stat status;

	if (fstat(image->fd, &status))
		return;
	file->bytes = status.st_size;
	if (found.id_bytes)
		file->identity = found;
	else if (!file->identity.file_bytes)
		file->identity = (struct stat_identity){
			.inode = status.st_ino,
			.file_bytes = status.st_size,
			.mtime_ns = stat_mtime_ns(&status),
		};
}

static int open_in_process(struct stat_mapped_file *file,
			   struct stat_elf *image)
{
	char *path;

	if (is_vdso(file))
		return stat_elf_open_vdso(image);
	if (stat_mapped_open(file->pid, file->address, file->digest, image,
			     &path))
		return -1;
	if (file->path)
		free(path);
	else
		file->path = path;
	return 0;
}

static int open_at_path(const struct stat_mapped_file *file,
			struct stat_elf *image)
{
	struct stat status;

	if (stat_elf_open(image, "%s", file->path))
		return -1;
	if (stat_elf_matches(image, &file->identity) &&
	    !fstat(image->fd, &status) && status.st_size >= file->bytes)
		return 0;
	stat_elf_close(image);
	return -1;
}

/* A container's file is often the same build as the host's at that path. */
static bool has_same_build_at_path(const struct stat_mapped_file *file)
{
	struct stat_elf other;

	if (!file->identity.id_bytes || open_at_path(file, &other))
		return false;
	stat_elf_close(&other);
	return true;
}

static bool hold(struct stat_image_cache *cache, struct stat_mapped_file *file,
		 int fd)
{
	if (cache->files.held.count == HELD_MAX)
		return false;
	file->fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	return file->fd >= 0;
}

static enum stat_mapped_state keep_until_sampled(struct stat_image_cache *cache,
						 struct stat_mapped_file *file,
						 int fd, bool was_running)
{
	const struct stat_extent whole = { fd, 0, file->bytes };

	if (is_vdso(file) ||
	    stat_cache_has(&file->identity, file->bytes, false))
		return STAT_MAPPED_IN_PROCESS;
	if (was_running && hold(cache, file, fd))
		return STAT_MAPPED_HELD;
	if (!stat_spool_add(&cache->spool, &whole, &file->spool_position))
		return STAT_MAPPED_SPOOLED;
	file->spool_error = errno;
	if (errno == EFBIG && hold(cache, file, fd))
		return STAT_MAPPED_HELD;
	return STAT_MAPPED_IN_PROCESS;
}

static int open_from_module(struct pmc_log *log,
			    const struct hwpmc_record_map *map,
			    struct stat_mapped_file *file,
			    struct stat_elf *image)
{
	int fd = is_vdso(file) ? -1 : pmc_log_open_image(log, map);

	return fd < 0 ? open_in_process(file, image) :
			stat_elf_adopt(image, fd);
}

static enum stat_mapped_state examine(struct stat_image_cache *cache,
				      struct pmc_log *log,
				      const struct hwpmc_record_map *map,
				      struct stat_mapped_file *file,
				      bool is_elf)
{
	bool reachable = !is_vdso(file) && stat_map_is_at_path(map);
	enum stat_mapped_state state;
	struct stat_elf image;

	if (reachable && file->identity.id_bytes)
		return STAT_MAPPED_AT_PATH;
	if (reachable ? stat_elf_open(&image, "%s", file->path) :
			open_from_module(log, map, file, &image)) {
		/*
		 * Without a build id, this may be a file in which a JIT keeps
		 * code.
		 */
		if (!file->identity.id_bytes && !is_elf)
			return STAT_MAPPED_NOT_ELF;
		return has_same_build_at_path(file) ? STAT_MAPPED_AT_PATH :
						      STAT_MAPPED_IN_PROCESS;
	}
	describe(file, &image);
	if (reachable || (is_vdso(file) ? !file->identity.id_bytes :
					  has_same_build_at_path(file)))
		state = STAT_MAPPED_AT_PATH;
	else
		state = keep_until_sampled(cache, file, image.fd,
					   map->flags & HWPMC_TASK_EXISTING);
	stat_elf_close(&image);
	return state;
}

static bool find_copy(const struct stat_image_cache *cache,
		      const struct stat_mapped_file *file,
		      struct stat_extent *copy)
{
	*copy = (struct stat_extent){ file->fd, 0, file->bytes };
	return file->state == STAT_MAPPED_HELD ||
	       (file->state == STAT_MAPPED_SPOOLED &&
		stat_spool_find(&cache->spool, file->spool_position,
				file->bytes, copy));
}

/* Returns whether the earlier examination of a file serves this mapping too. */
static bool is_known(const struct stat_image_cache *cache,
		     const struct stat_mapped_file *file,
		     const struct hwpmc_record_map *map, const char *path)
{
	struct stat_extent copy;

	/* Inode numbers tell files apart only on one device. */
	if (!file->path ||
	    (!map->build_id_bytes && file->device != map->device))
		return false;
	/* Of two files with one build id, the larger is the less stripped. */
	if (file->state == STAT_MAPPED_SAVED || find_copy(cache, file, &copy))
		return (uint64_t)file->bytes >= map->file_bytes;
	if (file->state == STAT_MAPPED_SPOOLED ||
	    file->state == STAT_MAPPED_MISSING || strcmp(file->path, path))
		return false;
	if (file->state == STAT_MAPPED_AT_PATH && map->build_id_bytes)
		return (uint64_t)file->bytes >= map->file_bytes;
	return file->device == map->device && file->inode == map->inode &&
	       file->mtime_ns == map->mtime_ns;
}

static void take_mapping(struct stat_mapped_file *file,
			 const struct hwpmc_record_map *map, const char *path)
{
	/*
	 * A known build id is kept, since the module may not offer the file
	 * again.
	 */
	if (!file->identity.id_bytes || file->device != map->device)
		file->identity = stat_identity_of_map(map);
	free(file->path);
	file->path = strdup(path);
	file->inode = map->inode;
	file->mtime_ns = map->mtime_ns;
	file->bytes = map->file_bytes;
	file->device = map->device;
	file->spool_error = 0;
}

struct stat_examined_image
stat_image_cache_examine(struct stat_image_cache *cache, struct pmc_log *log,
			 const struct hwpmc_record_map *map)
{
	const char *path = pmclog_text_of(map, map->path_offset);
	struct stat_examined_image result = { stat_identity_of_map(map), 0 };
	uint64_t digest = stat_mapped_digest(&result.identity);
	struct stat_mapped_file *file;

	/* A 32-bit process has another vDSO than ours. */
	if (path[0] != '/' &&
	    (strcmp(path, STAT_VDSO_PATH) != 0 ||
	     (map->start > UINT32_MAX) != (UINTPTR_MAX > UINT32_MAX)))
		return (struct stat_examined_image){ 0 };
	file = stat_mapped_find(&cache->files, digest) ?:
		       stat_mapped_add(&cache->files, digest);
	if (!file)
		return result;
	file->pid = map->pid;
	file->address = map->start;
	if (!is_known(cache, file, map, path)) {
		bool is_elf = file->state >= STAT_MAPPED_HELD;

		set_state(cache, file, STAT_MAPPED_NEW);
		take_mapping(file, map, path);
		if (!file->path)
			return result;
		set_state(cache, file, examine(cache, log, map, file, is_elf));
	}
	result.identity = file->identity;
	if (file->state >= STAT_MAPPED_HELD)
		result.digest = digest;
	return result;
}

static void note_failure(struct stat_image_cache *cache,
			 const struct stat_mapped_file *file, int error)
{
	/* A report can take the vDSO from the running kernel. */
	if (is_vdso(file) || cache->nr_failures++)
		return;
	cache->failure = error;
	snprintf(cache->failed_path, sizeof(cache->failed_path), "%s",
		 file->path);
}

static bool save_copy(struct stat_image_cache *cache,
		      struct stat_mapped_file *file,
		      const struct stat_extent *copy)
{
	if (!stat_cache_save(copy, &file->identity))
		return true;
	note_failure(cache, file, errno);
	return false;
}

/*
 * An image that cannot be found becomes MISSING. That is no failure yet,
 * because another process may have it. If none does, the report will say so.
 */
static void save(struct stat_image_cache *cache, struct stat_mapped_file *file)
{
	enum stat_mapped_state state = STAT_MAPPED_FAILED;
	struct stat_extent copy;
	struct stat_elf image;

	if (find_copy(cache, file, &copy)) {
		if (save_copy(cache, file, &copy))
			state = STAT_MAPPED_SAVED;
	} else if (file->path &&
		   stat_cache_has(&file->identity, file->bytes, true)) {
		state = STAT_MAPPED_SAVED;
	} else if (!open_in_process(file, &image) ||
		   (file->path && !open_at_path(file, &image))) {
		describe(file, &image);
		copy = (struct stat_extent){ image.fd, 0, file->bytes };
		if (save_copy(cache, file, &copy))
			state = STAT_MAPPED_SAVED;
		stat_elf_close(&image);
	} else {
		state = STAT_MAPPED_MISSING;
		if (file->spool_error)
			note_failure(cache, file, file->spool_error);
		file->spool_error = 0;
	}
	file->used_ns = stat_now_ns();
	set_state(cache, file, state);
}

/*
 * Tells the disk cache that an image is in use, so that it evicts others first.
 */
static void note_use(struct stat_mapped_file *file)
{
	uint64_t now_ns = stat_now_ns();

	if (now_ns - file->used_ns < USE_INTERVAL_NS)
		return;
	file->used_ns = now_ns;
	stat_cache_has(&file->identity, file->bytes, true);
}

void stat_image_cache_save(struct stat_image_cache *cache, uint64_t digest,
			   int32_t pid, uint64_t address)
{
	struct stat_mapped_file *file =
		stat_mapped_find(&cache->files, digest) ?:
			stat_mapped_add(&cache->files, digest);

	if (file && file->state == STAT_MAPPED_SAVED)
		note_use(file);
	if (!file || file->state >= STAT_MAPPED_SAVED ||
	    (file->state == STAT_MAPPED_MISSING && file->pid == pid))
		return;
	file->pid = pid;
	file->address = address;
	save(cache, file);
}

int stat_image_cache_open(void *context, const struct stat_identity *identity,
			  struct stat_elf *image)
{
	struct stat_image_cache *cache = context;
	struct stat_mapped_file *file =
		stat_mapped_find(&cache->files, stat_mapped_digest(identity));

	*image = (struct stat_elf){ 0 };
	if (!file || !file->path || file->state == STAT_MAPPED_NOT_ELF)
		return -1;
	/* A file may have left its path since it was mapped. */
	if (file->state == STAT_MAPPED_AT_PATH && !open_at_path(file, image))
		return 0;
	/*
	 * The held descriptor serves even if the disk cache cannot be written.
	 */
	if (file->state == STAT_MAPPED_HELD)
		stat_elf_adopt(image, fcntl(file->fd, F_DUPFD_CLOEXEC,
					    STDERR_FILENO + 1));
	if (file->state < STAT_MAPPED_SAVED)
		save(cache, file);
	if (image->elf || !stat_cache_open(image, &file->identity))
		return 0;
	return open_in_process(file, image);
}

void stat_image_cache_warn(const struct stat_image_cache *cache,
			   const struct stat_warning_sink *sink)
{
	char others[64] = "";

	if (!cache->nr_failures)
		return;
	if (cache->nr_failures > 1)
		snprintf(others, sizeof(others),
			 " (nor of %" PRIu64 " other images)",
			 cache->nr_failures - 1);
	stat_warn(
		sink, PMCSTAT_LIMIT_IMAGE_MISSING, 0,
		cache->failure == EFBIG ?
			"raise HWPMC_CACHE_MB, and record again" :
			"set XDG_CACHE_HOME to a writable folder with room, and record again",
		"cannot save a copy of %s, which its names will need%s: %s",
		cache->failed_path, others, strerror(cache->failure));
}

void stat_image_cache_free(struct stat_image_cache *cache)
{
	stat_mapped_free(&cache->files);
	stat_spool_free(&cache->spool);
}
