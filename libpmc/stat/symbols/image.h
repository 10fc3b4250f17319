/* SPDX-License-Identifier: BSD-2-Clause */
/* The images that a log names, and the functions in them. */
#ifndef STAT_IMAGE_H
#define STAT_IMAGE_H

#include <libpmcstat.h>

#include "../base/set.h"
#include "../base/text.h"
#include "elffile.h"

struct stat_catalog {
	const char *root; /* "" for none */
	bool is_offline; /* no server is asked for files */
	bool from_freebsd; /* the paths are those of a FreeBSD machine */
	void (*progress)(void *context, const char *path);
	void *context;
	struct stat_set strings;
	struct stat_set images;
	struct stat_set functions;
	struct stat_set files; /* those that were read; see watch.c */
};

enum stat_image_kind {
	STAT_IMAGE_FILE, /* addresses in it are file offsets */
	STAT_IMAGE_LINKED, /* a file from FreeBSD's logs: link-time addresses */
	STAT_IMAGE_KERNEL, /* no file: run-time addresses, here and below */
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

/* What the program headers say. */
struct stat_layout {
	struct stat_vector segments; /* the executable ones */
	uint64_t text_base; /* the first one's address, aligned down */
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

/* identity may be NULL. No file is touched until it is needed. */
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

/* Looks for the file, once, and sets state and layout. -1: out of memory. */
int stat_image_load(struct stat_image *image);
/* Turns a position in a loaded image into a link-time address. */
bool stat_image_address(const struct stat_image *image, uint64_t position,
			uint64_t *address);
void stat_image_announce(const struct stat_image *image);

/* symbol is "" for a function without a name. */
const struct pmcstat_function *stat_function_get(struct stat_image *image,
						 const char *symbol,
						 uint64_t start, uint64_t end,
						 uint32_t flags);

/* find.c. Opens the very file that was mapped. ESTALE: it was replaced. */
int stat_find_image(const struct stat_image *image, struct stat_elf *file);
/* Opens a separate debug file for it that has this section. */
int stat_find_debug(const struct stat_image *image, const struct stat_elf *file,
		    const char *section, struct stat_elf *debug);
/* Opens the file that dwz split from debug. */
int stat_find_shared_debug(const struct stat_image *image,
			   const struct stat_elf *debug, const char *name,
			   const struct stat_identity *identity,
			   struct stat_elf *shared);

/*
 * watch.c. Call it after reading from a file, and before detaching that. False:
 * the file has changed since it was first opened, and what was read is not to be used.
 */
bool stat_image_watch(const struct stat_image *image,
		      const struct stat_elf *file);
/* Tells of the files that have changed since they were first read. */
void stat_catalog_limits(const struct stat_catalog *catalog,
			 const struct stat_teller *teller);

/* symbols.c. *function is NULL if none is known to hold the address. */
int stat_symbols_find(struct stat_image *image, uint64_t address,
		      const struct pmcstat_function **function);
bool stat_symbols_are_full(const struct stat_symbols *symbols);
void stat_symbols_free(struct stat_symbols *symbols);

/*
 * dwarf.c. Adds to frames one for each function inlined at address, the
 * innermost first, and then a copy of outer; each with its file and line.
 */
int stat_dwarf_expand(struct stat_image *image, uint64_t address,
		      const struct pmcstat_frame *outer,
		      struct stat_vector *frames);
void stat_dwarf_free(struct stat_dwarf *debug);

#endif /* STAT_IMAGE_H */
