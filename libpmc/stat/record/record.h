/* SPDX-License-Identifier: BSD-2-Clause */
/* The two things that the recorder keeps: images, and a JIT's names. */
#ifndef STAT_RECORD_H
#define STAT_RECORD_H

#include "../base/clock.h"
#include "../base/range.h"
#include "../base/set.h"
#include "../base/text.h"
#include "image_cache.h"

/* One process's /tmp/perf-PID.map. */
struct stat_jit;
struct stat_jit_roots;

/* If the process has gone, a map that is older than since_ns is another's. */
struct stat_jit *stat_jit_open(struct stat_jit_roots *roots, int32_t pid,
			       uint64_t since_ns);
/* Logs the name that a sample of this time needs, unless it is logged. */
int stat_jit_touch(struct stat_jit *jit, struct pmc_log *log, uint64_t address,
		   uint64_t ns);
/* Logs the names that came late. Returns why the map was refused, or 0. */
int stat_jit_finish(struct stat_jit *jit, struct pmc_log *log);
void stat_jit_close(struct stat_jit *jit);

#define STAT_JIT_ROOTS 64

/* The root folders of other containers, which their processes share. */
struct stat_jit_roots {
	struct stat_jit_root {
		uint64_t mount;
		uint64_t inode;
		size_t users; /* 0: free */
		int fd;
	} all[STAT_JIT_ROOTS];
};

/* Who may have written a process's map, where, and since when. */
struct stat_jit_source {
	struct stat_jit_root *root; /* held, so that it outlasts the process */
	int32_t root_pid; /* if all are taken, it is found by this; else 0 */
	int32_t pid; /* as the process knows it */
	uid_t owner;
	uint64_t born_ns;
};

void stat_jit_source_init(struct stat_jit_source *source,
			  struct stat_jit_roots *roots, int32_t pid,
			  uint64_t since_ns);
/* EPERM: another user's. ESTALE: an earlier process's. */
int stat_jit_source_open(const struct stat_jit_source *source,
			 struct stat *status);
void stat_jit_source_exit(struct stat_jit_source *source);

/* A file's last change, by the clock of stat_now_ns(). */
uint64_t stat_changed_ns(const struct stat *status);

#endif /* STAT_RECORD_H */
