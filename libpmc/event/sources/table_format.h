/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The file of compiled event tables. Numbers are little-endian, so that the
 * machine that builds it need not be the one that reads it. In order:
 *
 *   the header;
 *   a directory, with a row for each pattern of cpuids;
 *   a section for each model: its entries, sorted by pmc_name_compare, then
 *   its strings. A section is read, and checked, only when it is needed.
 */
#ifndef PMC_EVENT_TABLE_FORMAT_H
#define PMC_EVENT_TABLE_FORMAT_H

#include <endian.h>
#include <stddef.h>
#include <stdint.h>

/* The last character is the version. */
#define PMC_TABLE_MAGIC	      "hwpmcev1"
#define PMC_TABLE_MODELS_MAX  1024
#define PMC_TABLE_ENTRIES_MAX 65536
#define PMC_TABLE_NAME_MAX    128

struct pmc_table_header {
	char magic[8];
	uint64_t checksum; /* of the directory */
	uint32_t nr_models;
	uint32_t file_bytes;
};

struct pmc_table_model {
	uint64_t checksum; /* of the section */
	uint32_t offset; /* a multiple of 8, as is bytes */
	uint32_t bytes;
	uint32_t nr_entries;
	uint32_t core_types; /* a bit for each enum pmc_core_type */
	char pattern[104]; /* an anchored, extended regular expression */
};

/* A string is given by its offset from the section's first, which is empty. */
struct pmc_table_entry {
	uint64_t config;
	uint64_t config1;
	uint32_t name;
	uint32_t description;
	uint32_t long_description;
	uint32_t topic;
	uint32_t unit; /* empty for an event of the core */
	uint32_t period;
	uint32_t counter_mask;
	uint32_t core_type; /* entries that differ only here are adjacent */
};

/* Each step is one-to-one, so a change within one word always shows. */
static inline uint64_t pmc_table_checksum(const void *data, size_t bytes)
{
	const uint64_t *words = data;
	uint64_t sum = bytes;

	for (size_t i = 0; i < bytes / 8; i++) {
		sum = (sum ^ le64toh(words[i])) * 0x9e3779b97f4a7c15ULL;
		sum ^= sum >> 32;
	}
	return sum;
}

#endif /* PMC_EVENT_TABLE_FORMAT_H */
