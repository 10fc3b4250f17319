/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens a process's /tmp/perf-PID.map, if that process can have written it. */
#ifndef STAT_JIT_FILE_H
#define STAT_JIT_FILE_H

#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#define STAT_JIT_ROOTS 64

/*
 * The root folders of processes in other containers. Each is held open, because
 * /proc/PID/root goes with the process, and its map is read once more after its
 * exit. Processes with the same root share a descriptor. A zeroed table is
 * empty.
 */
struct stat_jit_roots {
	struct stat_jit_root {
		uint64_t mount;
		uint64_t inode;
		size_t users; /* The entry is free if this is 0. */
		int fd;
	} all[STAT_JIT_ROOTS];
};

/* Where a process's map is, who may have written it, and since when. */
struct stat_jit_file {
	struct stat_jit_root *root; /* NULL for our own root, or if not held. */
	/* If not 0, the root is found through this process. */
	int32_t root_pid;
	int32_t pid; /* The pid in the process's own namespace. */
	uid_t owner;
	uint64_t born_ns;
};

/* since_ns stands for the start of the process if /proc does not have that. */
void stat_jit_file_init(struct stat_jit_file *file,
			struct stat_jit_roots *roots, int32_t pid,
			uint64_t since_ns);
/*
 * Returns a descriptor and fills in status, or returns -1. errno is EPERM if
 * the map belongs to another user than the process's or root, and ESTALE if it
 * was last written before the process started.
 */
int stat_jit_file_open(const struct stat_jit_file *file, struct stat *status);
void stat_jit_file_exit(struct stat_jit_file *file);

/* Returns an upper bound on a file's last change, by stat_now_ns()'s clock. */
uint64_t stat_changed_ns(const struct stat *status);

#endif /* STAT_JIT_FILE_H */
