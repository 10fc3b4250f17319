/* SPDX-License-Identifier: BSD-2-Clause */
/* The images that a log names, and the functions in them. */
#ifndef STAT_IMAGE_H
#define STAT_IMAGE_H

#include <libpmcstat.h>

#include "../base/set.h"
#include "../base/text.h"
#include "elffile.h"

/* The images and functions of one profile, and how their files are looked for. */
struct stat_catalog {
	const char *root; /* the prefix of the images' paths, or "" */
	bool is_offline; /* Do not ask debuginfod for files. */
	bool from_freebsd; /* The paths are those of a FreeBSD machine. */
	void (*progress)(void *context, const char *path);
	void *context;
	struct stat_set strings;
	struct stat_set images;
	struct stat_set functions;
	struct stat_set files; /* the files that were read; see watch.c */
};

/*
 * The kind says what a position in the image is. An image without a file uses
 * run-time addresses.
 */
enum stat_image_kind {
	STAT_IMAGE_FILE, /* Positions are file offsets. */
	STAT_IMAGE_LINKED, /* from FreeBSD's logs, with link-time addresses */
	STAT_IMAGE_KERNEL,
	STAT_IMAGE_ANONYMOUS,
	STAT_IMAGE_UNMAPPED,
};

enum stat_image_state {
	STAT_IMAGE_UNTRIED,
	STAT_IMAGE_FOUND,
	STAT_IMAGE_MISSING,
	STAT_IMAGE_REPLACED,
};

struct stat_segment {
	uint64_t offset;
	uint64_t bytes;
	uint64_t address;
};

/* Where an image's code lies, by its ELF headers. */
struct stat_layout {
	struct stat_vector segments; /* the executable ones */
	uint64_t text_base; /* the first segment's address, aligned down */
	uint64_t text_start; /* the span of the executable sections */
	uint64_t text_end;
	uint64_t entry;
	const char *interpreter;
};

struct stat_image {
	struct pmcstat_image public;
	struct stat_catalog *catalog;
	enum stat_image_state state;
	int error; /* why it is missing */
	struct stat_layout layout;
	struct stat_symbols *symbols;
	struct stat_dwarf *dwarf;
	uint64_t execs;
	struct stat_vector logged; /* a kernel module's functions */
	struct stat_image_key {
		struct stat_identity identity;
		const char *path;
		uintptr_t kind; /* enum stat_image_kind */
	} key;
};

/*
 * Returns the catalog's image, adding it if it is new, or NULL if memory ran
 * out. identity may be NULL. No file is opened until it is needed.
 */
struct stat_image *stat_image_get(struct stat_catalog *catalog,
				  enum stat_image_kind kind, const char *path,
				  const struct stat_identity *identity);
void stat_catalog_free(struct stat_catalog *catalog);

static inline const struct stat_image *
stat_image_of(const struct pmcstat_function *function)
{
	return (const struct stat_image *)function->image;
}

static inline bool stat_image_is_file(const struct stat_image *image)
{
	return image->key.kind <= STAT_IMAGE_LINKED;
}

/*
 * Looks for the image's file, only once, and sets state and layout. Returns -1
 * only if memory ran out.
 */
int stat_image_load(struct stat_image *image);
/* Turns a position in a loaded image into a link-time address. */
bool stat_image_address(const struct stat_image *image, uint64_t position,
			uint64_t *address);
/* Tells the user's progress callback that the image is about to be read. */
void stat_image_report_progress(const struct stat_image *image);

/*
 * Returns the catalog's function, adding it if it is new, or NULL if memory ran
 * out. symbol is "" for a function without a name.
 */
const struct pmcstat_function *stat_function_get(struct stat_image *image,
						 const char *symbol,
						 uint64_t start, uint64_t end,
						 uint32_t flags);

/*
 * Opens the file that was mapped, or a copy of it. Fails with ESTALE if another
 * file has taken its path.
 */
int stat_find_image(const struct stat_image *image, struct stat_elf *file);
/* Opens a separate debug file that belongs to file and has this section. */
int stat_find_debug(const struct stat_image *image, const struct stat_elf *file,
		    const char *section, struct stat_elf *debug);
/* Opens the file that dwz split from debug. */
int stat_find_shared_debug(const struct stat_image *image,
			   const struct stat_elf *debug, const char *name,
			   const struct stat_identity *identity,
			   struct stat_elf *shared);

/*
 * Call this after reading from a file, and before detaching it. It returns
 * false if the file has changed since it was first opened; then discard what
 * was read.
 */
bool stat_image_watch(const struct stat_image *image,
		      const struct stat_elf *file);
/* Warns of the files that have changed since they were first read. */
void stat_catalog_warn(const struct stat_catalog *catalog,
		       const struct stat_warning_sink *sink);

/*
 * Sets *function to the one that holds a link-time address, or to NULL if none
 * is known. Returns -1 if memory ran out.
 */
int stat_symbols_find(struct stat_image *image, uint64_t address,
		      const struct pmcstat_function **function);
/* Whether the symbols came from a .symtab, and not just from .dynsym. */
bool stat_symbols_are_full(const struct stat_symbols *symbols);
void stat_symbols_free(struct stat_symbols *symbols);

/*
 * Adds a frame for each function that is inlined at address, the innermost
 * first, and then a copy of outer. Each frame gets its source file and line.
 */
int stat_dwarf_expand(struct stat_image *image, uint64_t address,
		      const struct pmcstat_frame *outer,
		      struct stat_vector *frames);
void stat_dwarf_free(struct stat_dwarf *debug);

#endif /* STAT_IMAGE_H */
