/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes the records of a log. Each is valid until the next is made. */
#ifndef RECORDS_H
#define RECORDS_H

#include <libpmcstat.h>

const struct hwpmc_record *make_initialize(void);
const struct hwpmc_record *make_sync(uint64_t ns);
const struct hwpmc_record *make_allocate(uint32_t handle, const char *spec,
					 uint32_t flags, uint32_t module_flags);
/* type is FORK, EXEC, NAME or EXIT. An exit with tid == pid is the last. */
const struct hwpmc_record *make_task(uint32_t type, uint64_t ns, int32_t pid,
				     int32_t tid, int32_t parent,
				     const char *name);
/* The caller may go on to fill in the file's offset and identity. */
struct hwpmc_record_map *make_map(uint64_t ns, int32_t pid, uint64_t start,
				  uint64_t length, const char *path);
const struct hwpmc_record *make_symbol(uint64_t ns, int32_t pid, uint64_t start,
				       uint64_t length, const char *name,
				       const char *module);
/* Addresses with the top bit set are the kernel's, and come first. */
struct hwpmc_record_sample *make_sample(uint64_t ns, uint32_t handle,
					int32_t pid, const uint64_t *pcs,
					size_t count);
/* Makes a zeroed record of any other type. */
void *make_record(uint32_t type, uint64_t ns, size_t bytes);

#endif /* RECORDS_H */
