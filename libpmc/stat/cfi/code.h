/* SPDX-License-Identifier: BSD-2-Clause */
/* One version of a file that processes have mapped, and how it is found again. */
#ifndef STAT_CODE_H
#define STAT_CODE_H

#include <sys/queue.h>

#include "rows.h"
#include "rules.h"

struct stat_code {
	struct stat_code_key {
		struct hwpmc_file_id file; /* all zero unless it is one */
		enum {
			STAT_CODE_ANONYMOUS,
			STAT_CODE_VDSO,
			STAT_CODE_FILE
		} kind;
		uint32_t zero;
	} key;
	enum {
		STAT_CODE_UNTOUCHED,
		STAT_CODE_COMPILING,
		STAT_CODE_READY,
	} state;
	struct stat_identity identity;
	int held_fd; /* while untouched, if its path leads elsewhere; else -1 */
	uint32_t lent_image; /* the number under which that was lent */
	int error; /* why stacks end here */
	bool is_replaced; /* another code has its key now */
	bool is_in_module;
	bool is_refused; /* the module had no room for its table */
	struct stat_rules *rules; /* while compiling */
	struct stat_table table; /* likewise */
	uint64_t demand; /* rules that were asked for meanwhile */
	struct stat_rows *rows; /* once ready, if it has any */
	uint64_t marked; /* the last sweep that found it mapped */
	TAILQ_ENTRY(stat_code) link;
	char path[];
};

/*
 * Opens its file, which process pid maps; source may be NULL. It takes held_fd.
 * ESTALE: the file has been rewritten.
 */
int stat_code_open(struct stat_code *code, int32_t pid,
		   stat_image_source_fn *source, void *context,
		   struct stat_elf *file);

#endif /* STAT_CODE_H */
