/* SPDX-License-Identifier: BSD-2-Clause */
/* What the parts of the cache share. elffile.h has the calls for its users. */
#ifndef STAT_CACHE_H
#define STAT_CACHE_H

#include "elffile.h"

#define STAT_CACHE_IMAGES "images"

/* Where a cache may be. */
enum stat_cache_place {
	STAT_CACHE_WRITTEN, /* the one of the others that this process fills */
	STAT_CACHE_NAMED, /* by the environment, whoever owns it */
	STAT_CACHE_OWN,
	STAT_CACHE_SUDO, /* root fills it for the user who called sudo */
	STAT_CACHE_PLACES,
};

/* cache_place.c. The path of a file in a folder of that cache. */
int stat_cache_locate(char path[PATH_MAX], enum stat_cache_place place,
		      const char *folder, const char *name);
/* Creates a file, and its folders, from a template as mkstemp() takes. */
int stat_cache_create(char *template);
/* Whether debuginfod's client would keep out of other users' folders. */
bool stat_cache_suits_debuginfod(void);

/* cache_limit.c. The most that the folder of images may hold. */
uint64_t stat_cache_limit_bytes(void);
bool stat_cache_limit_is_valid(void);
/* Keeps the folder of a file that has just been written within its limit. */
void stat_cache_trim(const char *path);

/* Part of an open file. */
struct stat_extent {
	int fd;
	off_t offset;
	off_t bytes;
};

/* cache.c. Writes an extent at the position of another file. */
int stat_extent_copy(int to, const void *extent);

/* Whether there is a copy of at least this size; with use, it counts as used. */
bool stat_cache_has(const struct stat_identity *identity, off_t bytes,
		    bool use);
/* EFBIG: the image alone is over the limit. */
int stat_cache_save(const struct stat_extent *image,
		    const struct stat_identity *identity);
/* A file without a name, on the filesystem of the images. */
int stat_cache_scratch(void);

#endif /* STAT_CACHE_H */
