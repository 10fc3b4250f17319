/* SPDX-License-Identifier: BSD-2-Clause */
/* What the two files of the event table compiler share. */
#ifndef PMC_EVENT_COMPILE_H
#define PMC_EVENT_COMPILE_H

#include <stdbool.h>

#include "../sources/table_format.h"

/* An entry in host order. Its strings are never NULL, and never freed. */
struct event {
	const char *name;
	const char *description;
	const char *long_description;
	const char *topic;
	const char *unit;
	uint64_t config;
	uint64_t config1;
	uint32_t period;
	uint32_t counter_mask;
	uint32_t core_type;
	uint32_t order; /* its position in the order of reading */
};

struct events {
	struct event *items;
	size_t count;
};

/* Reads the events of folder arch_path/model. Exits on failure. */
void read_model(const char *arch_path, const char *model, bool is_x86,
		struct events *events);

#endif /* PMC_EVENT_COMPILE_H */
