/* SPDX-License-Identifier: BSD-2-Clause */
/* The tables of a recording's images: making them, handing them in, ending them. */
#ifndef STAT_LIBRARY_H
#define STAT_LIBRARY_H

#include <sys/queue.h>

#include "../base/text.h"
#include "../cfi/code.h"
#include "troubles.h"

#define STAT_RECENT_RULES 4096
/* Each holds a descriptor, and its CFI in memory. */
#define STAT_COMPILING_MAX 32

TAILQ_HEAD(stat_code_list, stat_code);

struct stat_library {
	int device;
	stat_image_source_fn *source; /* or NULL */
	void *source_context;
	struct htab *codes; /* by key */
	struct htab *tables; /* by their rows */
	struct stat_code_list by_age; /* the last mapped first */
	struct stat_code *compiling[STAT_COMPILING_MAX];
	size_t nr_compiling;
	size_t nr_held;

	uint64_t sweep; /* the number of the next one */
	size_t nr_marks;
	size_t nr_added; /* codes since the last, and the bytes of new tables */
	size_t added_bytes;
	size_t sweep_after; /* more codes than usual, if marking took long */
	bool is_short; /* the module has run out of room */
	uint64_t retry_ns; /* until then, it has none for refused_bytes */
	size_t refused_bytes;

	struct stat_troubles troubles;
	struct stat_recent_rule {
		const struct stat_code *code;
		uint64_t offset;
		uint32_t rule;
	} recent[STAT_RECENT_RULES];
};

/* library is all zero. */
void stat_library_init(struct stat_library *library, int device);
void stat_library_free(struct stat_library *library);

/* The code of a mapping. Nothing is read until a rule is asked for. */
struct stat_code *stat_library_get(struct stat_library *library,
				   const struct hwpmc_record_map *map);
/* Keeps a copy of fd, for an image that cannot be found otherwise. */
void stat_library_hold(struct stat_library *library, struct stat_code *code,
		       uint32_t image, int fd);
/* pid is a process that maps the code. */
uint32_t stat_library_rule(struct stat_library *library, struct stat_code *code,
			   uint64_t offset, int32_t pid);
/* Compiles a little. Returns whether more is to be done. */
bool stat_library_compile(struct stat_library *library);

/*
 * When a sweep is due, the caller marks each code that a process maps. The sweep
 * then frees the others, but for those that were mapped last.
 */
bool stat_library_sweep_is_due(const struct stat_library *library);
void stat_library_mark(struct stat_library *library, struct stat_code *code);
void stat_library_sweep(struct stat_library *library);

#endif /* STAT_LIBRARY_H */
