/* SPDX-License-Identifier: BSD-2-Clause */
/* Declares the helpers that the host tests of unwinding share. */
#ifndef UNWIND_UNIT_H
#define UNWIND_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "libpmc/stat/cfi/machine.h"
#include "libpmc/stat/stream/source.h"
#include "libpmc/stat/unwind/unwinder.h"

#define SYSTEM_LIBS "/usr/lib/x86_64-linux-gnu/"

/*
 * Returns the path of a program from tests/guest/unwind, valid until the next
 * call.
 */
const char *fixture(const char *name);
/* An existing destination is rewritten in place, and so keeps its inode. */
void copy_file(const char *from, const char *to);
uint64_t entry_of(const char *path);
/* Keeps the tests out of the user's cache. */
void use_own_cache(void);
/* path may be the vDSO's. */
struct stat_rules *open_rules(const char *path);
/* Checks that the rows are as the module wants them, and merged. */
struct stat_table compile_table(struct stat_rules *rules);
/* Returns the same sequence on every run. */
uint64_t next_random(void);

/*
 * Makes a pipeline whose only stage is the unwinder. Its rings have no device.
 */
struct stat_pipeline *open_unwinder(uint32_t depth);
void close_unwinder(struct stat_pipeline *unwinder);

/* Pushes a MAP record of this process. An empty path means anonymous code. */
void push_map(struct stat_pipeline *unwinder, uint64_t start, uint64_t end,
	      uint64_t offset, const char *path);
/*
 * Pushes a capture of a stack that lay at address. Returns the finished sample.
 */
const struct hwpmc_record_sample *push_capture(
	struct stat_pipeline *unwinder, const struct hwpmc_unwind_state *state,
	uint64_t address, const void *stack, size_t bytes);

#endif /* UNWIND_UNIT_H */
