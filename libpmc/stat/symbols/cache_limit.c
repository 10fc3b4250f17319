// SPDX-License-Identifier: BSD-2-Clause
/*
 * Keeps each folder of the cache within its limit, by deleting the files that
 * were used longest ago. A file's last use is its time of access.
 *
 * Listing the folder at each write would make a long recording quadratic. So
 * each listing deletes enough to leave a sixteenth of the limit free, and the
 * thread writes that much before it lists the folder again. Recordings that run
 * side by side can therefore pass the limit by a sixteenth each, until the next
 * listing.
 */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "../base/vector.h"
#include "cache.h"

#define DEFAULT_LIMIT_MB 2048
#define TABLES_DIVISOR	 8
#define SLACK_DIVISOR	 16
/* Charging this much for a small file also bounds the number of files. */
#define LEAST_BYTES (64 << 10)

struct cached {
	uint64_t used_ns;
	uint64_t bytes;
	char *name;
};

/* Returns -1 if the variable holds anything but a number or spaces. */
static int64_t limit_mb(void)
{
	static const char spaces[] = " \t\r\n";
	const char *text = secure_getenv("HWPMC_CACHE_MB") ?: "";
	char *end;
	unsigned long long megabytes = strtoull(text, &end, 10);

	if (end[strspn(end, spaces)] || megabytes > UINT32_MAX)
		return -1;
	return end == text ? DEFAULT_LIMIT_MB : (int64_t)megabytes;
}

bool stat_cache_limit_is_valid(void)
{
	return limit_mb() >= 0;
}

uint64_t stat_cache_limit_bytes(void)
{
	int64_t megabytes = limit_mb();

	return (uint64_t)(megabytes < 0 ? DEFAULT_LIMIT_MB : megabytes) << 20;
}

void stat_cache_touch(int fd)
{
	futimens(fd, (struct timespec[]){ { .tv_nsec = UTIME_NOW },
					  { .tv_nsec = UTIME_OMIT } });
}

static uint64_t charge(const struct stat *status)
{
	return MAX(status->st_size, LEAST_BYTES);
}

/* Lists every file but the one named keep, and returns the charge for them all. */
static uint64_t list_files(DIR *folder, const char *keep,
			   struct stat_vector *files)
{
	const struct dirent *entry;
	uint64_t total = 0;

	while ((entry = readdir(folder))) {
		struct cached *file;
		struct stat status;

		if (fstatat(dirfd(folder), entry->d_name, &status,
			    AT_SYMLINK_NOFOLLOW) ||
		    !S_ISREG(status.st_mode))
			continue;
		total += charge(&status);
		if (!strcmp(entry->d_name, keep))
			continue;
		file = stat_vector_grow(files, sizeof(*file), 1);
		if (!file)
			break;
		file->used_ns = status.st_atim.tv_sec * UINT64_C(1000000000) +
				status.st_atim.tv_nsec;
		file->bytes = charge(&status);
		file->name = strdup(entry->d_name);
	}
	return total;
}

static int by_last_use(const void *left, const void *right)
{
	const struct cached *a = left, *b = right;

	return STAT_ORDER(a->used_ns, b->used_ns);
}

/*
 * Deletes the oldest files until goal is met, and returns the charge that
 * remains.
 */
static uint64_t shrink(const char *path, const char *keep, uint64_t goal)
{
	struct stat_vector files = { 0 };
	DIR *folder = opendir(path);
	uint64_t total;

	if (!folder)
		return goal;
	total = list_files(folder, keep, &files);
	stat_vector_sort(&files, sizeof(struct cached), by_last_use);
	STAT_FOR_EACH(struct cached, file, &files) {
		if (total > goal && file->name) {
			unlinkat(dirfd(folder), file->name, 0);
			total -= file->bytes;
		}
		free(file->name);
	}
	stat_vector_free(&files);
	closedir(folder);
	return total;
}

void stat_cache_trim(const char *path)
{
	/*
	 * How much may be written before the next listing, indexed by
	 * of_images.
	 */
	static __thread uint64_t room_bytes[2];
	uint64_t limit = stat_cache_limit_bytes(), slack, total;
	const char *name = basename(path);
	char folder[PATH_MAX];
	struct stat status;
	bool of_images;

	if (stat(path, &status))
		return;
	snprintf(folder, sizeof(folder), "%.*s", (int)(name - path - 1), path);
	of_images = !strcmp(basename(folder), STAT_CACHE_IMAGES);
	if (!of_images)
		limit /= TABLES_DIVISOR;
	if (charge(&status) <= room_bytes[of_images]) {
		room_bytes[of_images] -= charge(&status);
		return;
	}
	slack = limit / SLACK_DIVISOR;
	total = shrink(folder, name, limit - slack);
	if (total > limit)
		unlink(path);
	room_bytes[of_images] = total > limit ? 0 : MIN(slack, limit - total);
}
