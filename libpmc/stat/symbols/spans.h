/* SPDX-License-Identifier: BSD-2-Clause */
/* The address ranges of an image's functions, from each source that has them. */
#ifndef STAT_SPANS_H
#define STAT_SPANS_H

#include "image.h"

struct stat_span {
	uint64_t start;
	uint64_t end;
	const char *name; /* in the ELF file's memory; NULL if it has none */
	/* Among the names of one address, the lowest rank is best. */
	uint32_t rank;
	bool sizeless; /* The symbol has no size, so end is a guess. */
};

int stat_spans_add(struct stat_vector *spans, struct stat_span span);
/* Counts the spans that start at or below address. They must be sorted. */
size_t stat_spans_count_to(const struct stat_vector *spans, uint64_t address);
/* Returns the innermost span that holds address, or NULL. They must be sorted. */
struct stat_span *stat_spans_find(const struct stat_vector *spans,
				  uint64_t address);

/* Adds a span without a name for each function that .eh_frame describes. */
int stat_spans_from_eh_frame(struct stat_vector *spans, Elf *elf);
/* Adds a span for each PLT stub, with the name of the function it leads to. */
int stat_spans_from_plt(struct stat_vector *stubs, Elf *elf,
			const struct stat_vector *functions);
/* Where a function only jumps to unnamed code, gives that code its name. */
void stat_spans_follow_jumps(struct stat_vector *functions, Elf *elf);

#endif /* STAT_SPANS_H */
