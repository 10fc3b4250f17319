/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns one process's /tmp/perf-PID.map into SYMBOL records. */
#ifndef STAT_JIT_MAP_H
#define STAT_JIT_MAP_H

#include "../stream/pipeline.h"
#include "jit_file.h"

struct stat_jit_map;

/* since_ns is as for stat_jit_file_init(). Returns NULL if memory runs out. */
struct stat_jit_map *stat_jit_map_open(struct stat_jit_roots *roots,
				       int32_t pid, uint64_t since_ns);
int32_t stat_jit_map_pid(const struct stat_jit_map *map);
/*
 * Gives output the SYMBOL record that names an address sampled at this time,
 * unless it has had that already. Returns -1 if memory runs out.
 */
int stat_jit_map_name(struct stat_jit_map *map, struct stat_stage *output,
		      uint64_t address, uint64_t ns);
/*
 * Gives output the names that were written after their samples had been read.
 * Returns 0, or the errno for which the map could not be used.
 */
int stat_jit_map_finish(struct stat_jit_map *map, struct stat_stage *output);
void stat_jit_map_close(struct stat_jit_map *map);

#endif /* STAT_JIT_MAP_H */
