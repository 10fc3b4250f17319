/* SPDX-License-Identifier: BSD-2-Clause */
/* A list of the images whose unwind tables failed. It outlasts those images. */
#ifndef STAT_TABLE_ERRORS_H
#define STAT_TABLE_ERRORS_H

#include <stdbool.h>

#include "../base/text.h"

#define STAT_TABLE_ERRORS_MAX 32

/* A zeroed list is empty. */
struct stat_table_errors {
	struct stat_table_error {
		char *path;
		int error;
		/* The table was made, but the module refused it. */
		bool is_refusal;
	} first[STAT_TABLE_ERRORS_MAX];
	size_t count;
	bool has_more;
};

void stat_table_errors_add(struct stat_table_errors *errors, const char *path,
			   int error, bool is_refusal);
void stat_table_errors_warn(const struct stat_table_errors *errors,
			    const struct stat_warning_sink *sink);
void stat_table_errors_free(struct stat_table_errors *errors);

#endif /* STAT_TABLE_ERRORS_H */
