/* SPDX-License-Identifier: BSD-2-Clause */
/* ELF files whose paths and contents are untrusted, and the disk cache of them. */
#ifndef STAT_ELFFILE_H
#define STAT_ELFFILE_H

#include <gelf.h>
#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

#include <hwpmc.h>

#define STAT_VDSO_PATH "[vdso]"

/* Identifies an image: by its build id, or if it has none by the other fields. */
struct stat_identity {
	uint64_t inode;
	uint64_t file_bytes;
	uint64_t mtime_ns;
	uint64_t id_bytes;
	uint8_t id[HWPMC_BUILD_ID_MAX];
};

#define STAT_ID_TEXT_BYTES (2 * HWPMC_BUILD_ID_MAX + 1)

struct stat_identity stat_identity_of_map(const struct hwpmc_record_map *map);
struct stat_identity stat_identity_of_id(const void *id, ssize_t bytes);
char *stat_identity_text(const struct stat_identity *identity,
			 char text[STAT_ID_TEXT_BYTES]);
uint64_t stat_mtime_ns(const struct stat *status);

/* Whether the path in a MAP record still leads to the file that was mapped. */
bool stat_map_is_at_path(const struct hwpmc_record_map *map);

/* Whether a mapping is anonymous memory, which has a path if it is shared. */
bool stat_path_may_hold_jit(const char *path);

/* The attributes that change when a file is rewritten or replaced. */
struct stat_version {
	uint64_t inode;
	uint64_t bytes;
	uint64_t mtime_ns;
};

struct stat_version stat_version_of(const struct stat *status);

/* An open ELF file. One that is all zero is closed. */
struct stat_elf {
	Elf *elf;
	int fd;
	struct stat_version version; /* when it was opened */
	char *path; /* NULL if it has none */
};

/* Opens the image that MAP records know by this identity, or returns -1. */
typedef int stat_image_source_fn(void *context,
				 const struct stat_identity *identity,
				 struct stat_elf *file);

/*
 * Takes an O_PATH descriptor, or -1, and closes it. Returns a descriptor for
 * reading if that was a regular file and not empty, or else -1.
 */
int stat_reopen_regular(int path_fd);

/*
 * These open a file for libelf to read and not to map, since it may be
 * rewritten meanwhile. They fail with ENOEXEC unless it is a regular ELF file.
 * stat_elf_adopt() takes over fd even if it fails, and fd may be -1.
 */
int stat_elf_adopt(struct stat_elf *file, int fd);
__attribute__((format(printf, 2, 3))) int stat_elf_open(struct stat_elf *file,
							const char *format,
							...);
/* Opens a copy of this process's vDSO. */
int stat_elf_open_vdso(struct stat_elf *file);
/* Closes the descriptor. What libelf has already read stays valid. */
void stat_elf_detach(struct stat_elf *file);
void stat_elf_close(struct stat_elf *file);

/* Whether the file was written to after it was opened. Ask before detaching. */
bool stat_elf_has_changed(const struct stat_elf *file);
/*
 * As stat_elf_has_changed(), except that a file with the same size and build id
 * as before counts as merely touched.
 */
bool stat_elf_is_rewritten(const struct stat_elf *file);

/* Returns the file's build id. id_bytes is 0 if it has none. */
struct stat_identity stat_elf_build_id(const struct stat_elf *file);
bool stat_elf_matches(const struct stat_elf *file,
		      const struct stat_identity *identity);

/*
 * Returns the first section with this name and with contents. header may be
 * NULL.
 */
Elf_Scn *stat_elf_section(Elf *elf, const char *name, GElf_Shdr *header);

/* Sets path to the file for identity, in a folder of the cache that is written. */
int stat_cache_path(char path[PATH_MAX], const char *folder,
		    const struct stat_identity *identity);
/* Writes a file of the cache through fill. It appears whole, or not at all. */
int stat_cache_write(char *path, int (*fill)(int fd, const void *context),
		     const void *context);
/* Opens the cached copy of an image, or returns -1. */
int stat_cache_open(struct stat_elf *file,
		    const struct stat_identity *identity);
/* Marks a file of the cache as used, so that others are dropped before it. */
void stat_cache_touch(int fd);

#endif /* STAT_ELFFILE_H */
