/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The inside of the disk cache, and the calls that save images in it. elffile.h
 * has the calls that only open or write a file there.
 */
#ifndef STAT_CACHE_H
#define STAT_CACHE_H

#include "elffile.h"

#define STAT_CACHE_IMAGES "images"

/* The folders in which a cache may be. */
enum stat_cache_dir {
	/* STAT_CACHE_OWN or STAT_CACHE_SUDO, whichever this process writes to */
	STAT_CACHE_WRITTEN,
	/* the one that XDG_CACHE_HOME or HOME names, whoever owns it */
	STAT_CACHE_NAMED,
	/* the same, except that root never takes another user's folder */
	STAT_CACHE_OWN,
	STAT_CACHE_SUDO, /* the one that root fills for the user who ran sudo */
	STAT_CACHE_NR_DIRS,
};

/* Sets path to folder/name within one of the caches. */
int stat_cache_locate(char path[PATH_MAX], enum stat_cache_dir dir,
		      const char *folder, const char *name);
/* Creates a file and its folders, from a template such as mkstemp() takes. */
int stat_cache_create(char *template);
/* Whether debuginfod's client would keep out of other users' folders. */
bool stat_cache_suits_debuginfod(void);

/* Returns the most that the folder of images may hold. */
uint64_t stat_cache_limit_bytes(void);
/* Whether HWPMC_CACHE_MB is a number or unset. If not, the default applies. */
bool stat_cache_limit_is_valid(void);
/* Brings the folder back within its limit, after the file at path was written. */
void stat_cache_trim(const char *path);

/* Part of an open file. */
struct stat_extent {
	int fd;
	off_t offset;
	off_t bytes;
};

/* Copies a struct stat_extent to the current position of the file to. */
int stat_extent_copy(int to, const void *extent);

/*
 * Whether the cache has a copy of at least this size. If use is set, the copy
 * is also marked as used.
 */
bool stat_cache_has(const struct stat_identity *identity, off_t bytes,
		    bool use);
/* Saves a copy of an image. Fails with EFBIG if that alone is over the limit. */
int stat_cache_save(const struct stat_extent *image,
		    const struct stat_identity *identity);
/* Creates an unnamed file on the filesystem that holds the cached images. */
int stat_cache_scratch(void);

#endif /* STAT_CACHE_H */
