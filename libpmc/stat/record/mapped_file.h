/* SPDX-License-Identifier: BSD-2-Clause */
/* The image cache's table of the files that processes have mapped. */
#ifndef STAT_MAPPED_FILE_H
#define STAT_MAPPED_FILE_H

#include <sys/queue.h>

#include "../base/hashmap.h"
#include "../symbols/elffile.h"

/*
 * The order matters. From HELD on, a file is one that needs saving. From SAVED
 * on, saving it has been tried and will not be tried again.
 */
enum stat_mapped_state {
	STAT_MAPPED_NEW,
	STAT_MAPPED_AT_PATH, /* A report will find it at its path. */
	STAT_MAPPED_NOT_ELF, /* It is no ELF file, or cannot be read. */
	STAT_MAPPED_HELD, /* It is held open until its first sample. */
	STAT_MAPPED_SPOOLED, /* A copy waits in the spool for that sample. */
	STAT_MAPPED_IN_PROCESS, /* Only the disk cache or a process has it. */
	STAT_MAPPED_MISSING, /* The process that was tried did not have it. */
	STAT_MAPPED_SAVED,
	STAT_MAPPED_FAILED, /* The disk cache would not take it. */
};

struct stat_mapped_file {
	uint64_t digest;
	enum stat_mapped_state state;
	TAILQ_ENTRY(stat_mapped_file) link;

	struct stat_identity identity; /* It includes the build id, if any. */
	char *path;
	uint64_t inode, mtime_ns;
	off_t bytes;
	uint32_t device;

	/* The latest process to map it or be sampled in it, and the address. */
	int32_t pid;
	uint64_t address;

	int fd; /* Valid while the file is HELD. */
	uint64_t spool_position; /* Valid while it is SPOOLED. */
	int spool_error; /* Why it could not be spooled. */
	uint64_t used_ns; /* When the disk cache was last told of its use. */
};

/*
 * A zeroed table is empty. Each file is in one of three queues, by its state. A
 * full queue forgets its least recently used file, so a flood of files of one
 * kind cannot push out those of another.
 */
struct stat_mapped_table {
	struct stat_hashmap by_digest;
	struct stat_mapped_queue {
		TAILQ_HEAD(, stat_mapped_file) files;
		size_t count;
	} held, spooled, others;
};

/* Hashes the identity that a MAP record gives a file. The result is never 0. */
uint64_t stat_mapped_digest(const struct stat_identity *identity);

/* Returns the file and marks it as used, or returns NULL if it is unknown. */
struct stat_mapped_file *stat_mapped_find(struct stat_mapped_table *table,
					  uint64_t digest);
/* Adds a NEW file, and may forget another. Returns NULL if memory runs out. */
struct stat_mapped_file *stat_mapped_add(struct stat_mapped_table *table,
					 uint64_t digest);
/* Closes the descriptor of a file that was HELD. It may forget another file. */
void stat_mapped_set_state(struct stat_mapped_table *table,
			   struct stat_mapped_file *file,
			   enum stat_mapped_state state);
void stat_mapped_free(struct stat_mapped_table *table);

/*
 * Opens the file that a live process maps at an address, if it has this digest.
 * Sets *path to the process's path for it, which the caller frees. See
 * mapped_open.c.
 */
int stat_mapped_open(int32_t pid, uint64_t address, uint64_t digest,
		     struct stat_elf *file, char **path);

#endif /* STAT_MAPPED_FILE_H */
