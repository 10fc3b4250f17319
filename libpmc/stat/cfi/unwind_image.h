/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An image as the unwinder knows it: one version of a file that processes have
 * mapped, and the state of its unwind table.
 */
#ifndef STAT_UNWIND_IMAGE_H
#define STAT_UNWIND_IMAGE_H

#include <sys/queue.h>

#include "rows.h"
#include "rules.h"

struct stat_unwind_image {
	struct stat_unwind_image_key {
		struct hwpmc_file_id file; /* all zero unless kind is a file */
		enum {
			STAT_UNWIND_ANONYMOUS,
			STAT_UNWIND_VDSO,
			STAT_UNWIND_FILE
		} kind;
		/* This fills the padding, since keys are compared as bytes. */
		uint32_t zero;
	} key;
	enum {
		STAT_UNWIND_UNTOUCHED,
		STAT_UNWIND_COMPILING,
		STAT_UNWIND_READY,
	} state;
	struct stat_identity identity;
	/*
	 * Until compiling starts: a descriptor of the file, if its path leads
	 * elsewhere. Otherwise -1.
	 */
	int held_fd;
	/* the module's number for the image that held_fd came from */
	uint32_t lent_image;
	int error; /* the errno that makes stacks end in this image, or 0 */
	bool is_replaced; /* A newer image has taken its key. */
	bool is_in_module;
	bool is_refused; /* The module had no room for its table. */
	struct stat_rules *rules; /* while compiling */
	struct stat_table table; /* while compiling */
	uint64_t demand; /* how many rules were looked up while compiling */
	struct stat_rows *rows; /* once ready, if it has any */
	uint64_t marked; /* the last sweep that found it mapped */
	TAILQ_ENTRY(stat_unwind_image) link;
	char path[];
};

/*
 * Opens the file of an image that process pid maps, and takes over held_fd.
 * source may be NULL. Fails with ESTALE if the file has been rewritten.
 */
int stat_unwind_image_open(struct stat_unwind_image *image, int32_t pid,
			   stat_image_source_fn *source, void *context,
			   struct stat_elf *file);

#endif /* STAT_UNWIND_IMAGE_H */
