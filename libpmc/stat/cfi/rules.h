/* SPDX-License-Identifier: BSD-2-Clause */
/* The unwind rule for each byte of an image, and tables of those rules. */
#ifndef STAT_RULES_H
#define STAT_RULES_H

#include <sys/uio.h>

#include "../base/set.h"
#include "../symbols/elffile.h"

/* Padding needs no row: code that runs into it brings its rule along. */
#define STAT_RULE_PADDING UINT32_MAX

struct stat_rules;

/*
 * Takes file, even if it fails. path is where it was mapped from, and leads to
 * its debug file. ENOEXEC: code of a machine that has no rules.
 */
struct stat_rules *stat_rules_open(struct stat_elf *file, const char *path);
void stat_rules_close(struct stat_rules *rules);

/* Its e_machine. */
uint32_t stat_rules_machine(const struct stat_rules *rules);

/* The rule at an offset in the file. It holds up to *end, which lies above. */
uint32_t stat_rules_at(struct stat_rules *rules, uint64_t offset,
		       uint64_t *end);

/* What the table will say for an offset. */
uint32_t stat_rules_find(struct stat_rules *rules, uint64_t offset);

/* Whether a read or an allocation failed, so that some rules were UNKNOWN. */
bool stat_rules_failed(const struct stat_rules *rules);

/* Whether the file has been rewritten, so that rules may be another build's. */
bool stat_rules_are_stale(const struct stat_rules *rules);

#define STAT_RULES_PARTS 4

/*
 * What an image's rules are made from. Any user can give a file any build id, so
 * that only says where to look: two images have the same rules if all these
 * bytes are equal. Code without CFI is too much to compare, and is taken to be
 * equal only in files of one owner.
 */
struct stat_rules_basis {
	struct stat_identity identity;
	struct stat_rules_facts {
		uint64_t owner;
		uint64_t entry;
		uint64_t is_program;
		uint64_t eh_frame_address;
		uint64_t part_bytes[STAT_RULES_PARTS];
	} facts;
	struct iovec parts[STAT_RULES_PARTS]; /* facts, areas, and the CFI */
	size_t bytes;
};

const struct stat_rules_basis *stat_rules_basis(const struct stat_rules *rules);

/* All zero is a table of which nothing is compiled yet. */
struct stat_table {
	struct stat_vector rows; /* struct hwpmc_unwind_row */
	uint64_t next_offset;
	bool is_whole;
};

/* Compiles up to count more rules. E2BIG: past HWPMC_UNWIND_ROWS_MAX. */
int stat_table_compile(struct stat_table *table, struct stat_rules *rules,
		       unsigned int count);

/* The user's cache. EBADMSG: the file is damaged, or from other rules. */
int stat_table_path(char path[PATH_MAX], const struct stat_rules *rules);
int stat_table_load(struct stat_table *table, const struct stat_rules *rules);
int stat_table_save(const struct stat_table *table,
		    const struct stat_rules *rules);

#endif /* STAT_RULES_H */
