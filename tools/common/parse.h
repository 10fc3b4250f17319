/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The values of options. If a value is malformed, each parse_*() function ends
 * the tool with a message that names the option.
 */
#ifndef TOOL_PARSE_H
#define TOOL_PARSE_H

#include "tool.h"

#define CPUS_MAX 8192

struct cpu_list {
	bool all;
	uint8_t bits[CPUS_MAX / 8];
};

/* Reads decimal, or hexadecimal after 0x. Returns false for any other text. */
bool scan_number(const char *text, uint64_t *value);

uint64_t parse_number(const char *option, const char *text, uint64_t least,
		      uint64_t most);
/* The number may be followed by k, M or G. */
uint64_t parse_bytes(const char *option, const char *text, uint64_t least,
		     uint64_t most);
double parse_percent(const char *option, const char *text);
/* These read seconds and return nanoseconds. parse_duration() refuses zero. */
uint64_t parse_seconds(const char *option, const char *text);
uint64_t parse_duration(const char *option, const char *text);

/* Reads "*", or numbers and ranges that are separated by commas or blanks. */
void parse_cpus(const char *option, const char *text, struct cpu_list *cpus);
bool cpu_list_has(const struct cpu_list *cpus, unsigned int cpu);

/* Appends the items of a comma list, without the blanks around them. */
void parse_list(const char *option, const char *text, char ***items,
		size_t *count);

#endif /* TOOL_PARSE_H */
