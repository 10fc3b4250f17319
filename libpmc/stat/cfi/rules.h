/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The unwind rule for each byte of an image, and tables of those rules. A rule
 * is one word that tells the stack walker how to find the caller's frame. A
 * table's row is a file offset and the rule that holds from there on.
 */
#ifndef STAT_RULES_H
#define STAT_RULES_H

#include <sys/uio.h>

#include "../base/set.h"
#include "../symbols/elffile.h"

/* Marks padding, which gets no row: the rule before it simply goes on. */
#define STAT_RULE_PADDING UINT32_MAX

struct stat_rules;

/*
 * Takes over file, even if it fails. path is where the file was mapped from,
 * and is used to find its debug file. Fails with ENOEXEC for a machine that has
 * no rules.
 */
struct stat_rules *stat_rules_open(struct stat_elf *file, const char *path);
void stat_rules_close(struct stat_rules *rules);

/* Returns the image's e_machine. */
uint32_t stat_rules_machine(const struct stat_rules *rules);

/* Returns the rule at an offset in the file, and sets *end to where it stops. */
uint32_t stat_rules_at(struct stat_rules *rules, uint64_t offset,
		       uint64_t *end);

/* Returns the rule that the finished table will give for an offset. */
uint32_t stat_rules_find(struct stat_rules *rules, uint64_t offset);

/* Whether a read or an allocation failed, so that some rules were UNKNOWN. */
bool stat_rules_failed(const struct stat_rules *rules);

/* Whether the file has been rewritten, so that rules may be another build's. */
bool stat_rules_are_stale(const struct stat_rules *rules);

#define STAT_RULES_PARTS 4

/*
 * Everything that an image's rules are made from. A cached table is used only
 * if all these bytes are equal, because any user can give a file any build id;
 * the id only says where in the cache to look. Code without CFI is too large to
 * compare, and is taken to be equal only in files that have the same owner.
 */
struct stat_rules_inputs {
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

const struct stat_rules_inputs *
stat_rules_inputs(const struct stat_rules *rules);

/* A table that is being compiled. It starts as all zero. */
struct stat_table {
	struct stat_vector rows; /* struct hwpmc_unwind_row */
	uint64_t next_offset;
	bool is_whole;
};

/* Compiles up to count more rules. Fails with E2BIG past HWPMC_UNWIND_ROWS_MAX. */
int stat_table_compile(struct stat_table *table, struct stat_rules *rules,
		       unsigned int count);

/*
 * These keep tables in the disk cache. Loading fails with EBADMSG if the file
 * is damaged, or was made from other inputs.
 */
int stat_table_path(char path[PATH_MAX], const struct stat_rules *rules);
int stat_table_load(struct stat_table *table, const struct stat_rules *rules);
int stat_table_save(const struct stat_table *table,
		    const struct stat_rules *rules);

#endif /* STAT_RULES_H */
