/* SPDX-License-Identifier: BSD-2-Clause */
/* The keeper's table of the files that processes have mapped. */
#ifndef STAT_MAPPED_H
#define STAT_MAPPED_H

#include <sys/queue.h>

#include "../symbols/elffile.h"

/* A file needs saving from HELD on, and that has been tried from SAVED on. */
enum stat_mapped_state {
	STAT_MAPPED_NEW,
	STAT_MAPPED_AT_PATH, /* a report will find it there */
	STAT_MAPPED_NOT_ELF, /* or not readable */
	STAT_MAPPED_HELD, /* open, until its first sample */
	STAT_MAPPED_SPOOLED, /* copied, until its first sample */
	STAT_MAPPED_IN_PROCESS, /* only the cache or a process may have it */
	STAT_MAPPED_MISSING, /* the process that was asked lacked it */
	STAT_MAPPED_SAVED,
	STAT_MAPPED_FAILED, /* the cache would not take it */
};

struct stat_mapped {
	uint64_t ticket;
	enum stat_mapped_state state;
	TAILQ_ENTRY(stat_mapped) link;

	struct stat_identity identity; /* with its build id, if it has one */
	char *path;
	uint64_t inode, mtime_ns;
	off_t bytes;
	uint32_t device;

	int32_t pid; /* the latest to map it, and where */
	uint64_t address;
	int fd; /* while HELD */
	uint64_t spool_position; /* while SPOOLED */
	int spool_error; /* why it is not */
	uint64_t used_ns; /* while SAVED: when the cache last noted a use */
};

/*
 * All zero is empty. Files that are spooled, and files that are neither spooled
 * nor held, each have a queue of bounded length, so that a flood of the one kind
 * cannot push out the other.
 */
struct stat_mapped_table {
	struct htab *by_ticket;
	struct stat_mapped_queue {
		TAILQ_HEAD(, stat_mapped) files; /* the least recent first */
		size_t count;
	} held, spooled, others;
};

/* A digest of an identity as the module gives it. It is never 0. */
uint64_t stat_mapped_ticket(const struct stat_identity *identity);

/* NULL if the table has forgotten it. Else it becomes the most recent. */
struct stat_mapped *stat_mapped_find(struct stat_mapped_table *table,
				     uint64_t ticket);
/* Adds a NEW file, and may forget others. NULL: out of memory. */
struct stat_mapped *stat_mapped_add(struct stat_mapped_table *table,
				    uint64_t ticket);
/* A file that was HELD has its descriptor closed. */
void stat_mapped_set_state(struct stat_mapped_table *table,
			   struct stat_mapped *file,
			   enum stat_mapped_state state);
void stat_mapped_free(struct stat_mapped_table *table);

/*
 * Opens the file with this ticket that a live process maps at an address, and
 * gives the path that the process has for it, to be freed.
 */
int stat_mapped_open(int32_t pid, uint64_t address, uint64_t ticket,
		     struct stat_elf *file, char **path);

#endif /* STAT_MAPPED_H */
