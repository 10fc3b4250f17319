/* SPDX-License-Identifier: BSD-2-Clause */
/* The tables of a recording's images: finding, compiling and handing them in. */
#ifndef STAT_LIBRARY_H
#define STAT_LIBRARY_H

#include "../base/text.h"
#include "rules.h"

#define STAT_RECENT_RULES 4096

/* An image, as the module numbers them. */
struct stat_code {
	enum {
		STAT_CODE_UNTOUCHED,
		STAT_CODE_COMPILING,
		STAT_CODE_READY,
	} state;
	const char *path;
	int held_fd; /* while untouched, if its path leads elsewhere; else -1 */
	int error; /* why stacks end here */
	int refusal; /* why the module has no table for it */
	struct stat_rules *rules; /* while compiling */
	uint64_t demand; /* rules that were asked for meanwhile */
	struct stat_table table;
	struct stat_code_key {
		struct stat_identity identity;
		uint32_t device;
		uint32_t image;
		uint64_t is_file;
	} key;
};

/* All zero but for device. */
struct stat_library {
	int device;
	stat_image_source_fn *source; /* or NULL */
	void *source_context;
	struct stat_set codes;
	struct stat_set paths;
	struct stat_vector compiling; /* pointers */
	size_t nr_held;
	struct stat_recent_rule {
		const struct stat_code *code;
		uint64_t offset;
		uint32_t rule;
	} recent[STAT_RECENT_RULES];
};

/* The code of a mapping. Nothing is read until a rule is asked for. */
struct stat_code *stat_library_get(struct stat_library *library,
				   const struct hwpmc_record_map *map);
/* Keeps a copy of fd, for an image that cannot be found otherwise. */
void stat_library_hold(struct stat_library *library, struct stat_code *code,
		       int fd);
uint32_t stat_library_rule(struct stat_library *library, struct stat_code *code,
			   uint64_t offset);
/* Compiles a little. Returns whether more is to be done. */
bool stat_library_compile(struct stat_library *library);
void stat_library_limits(const struct stat_library *library,
			 const struct stat_teller *teller);
void stat_library_free(struct stat_library *library);

#endif /* STAT_LIBRARY_H */
