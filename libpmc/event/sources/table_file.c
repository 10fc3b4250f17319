// SPDX-License-Identifier: BSD-2-Clause
/*
 * Finds the file of event tables, maps it once, and picks the table for a CPU.
 * The file is not trusted: its directory is checked at once, and each model's
 * section at its first use.
 */
#include "event/sources/table_file.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define REBUILD \
	"install linux-source or set LINUX_SRC, then build and install hwpmc again"

/* Only load writes this, under pthread_once. */
static struct {
	const char *data;
	const struct pmc_table_model *models;
	uint32_t nr_models;
	char problem[320]; /* if data is NULL, or a section is damaged */
} file;

/*
 * Which sections have been checked. Threads that race each check the read-only
 * section and store the same result, so relaxed atomics are enough.
 */
static bool checked[PMC_TABLE_MODELS_MAX];

static bool directory_is_valid(const char *data, size_t bytes)
{
	const struct pmc_table_header *header = (const void *)data;
	const struct pmc_table_model *models = (const void *)(header + 1);
	size_t nr_models = le32toh(header->nr_models);

	if (memcmp(header->magic, PMC_TABLE_MAGIC, sizeof(header->magic)) ||
	    le32toh(header->file_bytes) != bytes ||
	    nr_models > PMC_TABLE_MODELS_MAX ||
	    nr_models * sizeof(*models) > bytes - sizeof(*header) ||
	    pmc_table_checksum(models, nr_models * sizeof(*models)) !=
		    le64toh(header->checksum))
		return false;
	for (size_t i = 0; i < nr_models; i++) {
		uint64_t offset = le32toh(models[i].offset);
		uint64_t size = le32toh(models[i].bytes);
		uint64_t count = le32toh(models[i].nr_entries);

		if (offset % 8 || size % 8 || offset + size > bytes ||
		    count > PMC_TABLE_ENTRIES_MAX ||
		    count * sizeof(struct pmc_table_entry) >= size ||
		    !memchr(models[i].pattern, 0, sizeof(models[i].pattern)))
			return false;
	}
	return true;
}

/* Returns false if the file cannot be opened. */
static bool load_path(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	const struct pmc_table_header *header = MAP_FAILED;
	struct stat status;

	if (fd < 0) {
		snprintf(file.problem, sizeof(file.problem),
			 "no event tables (%.150s: %m); " REBUILD, path);
		return false;
	}
	snprintf(
		file.problem, sizeof(file.problem),
		"the event tables in %.150s are damaged or of another version; install hwpmc again",
		path);
	if (!fstat(fd, &status) && status.st_size >= (off_t)sizeof(*header))
		header = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd,
			      0);
	close(fd);
	if (header == MAP_FAILED)
		return true;
	if (directory_is_valid((const char *)header, status.st_size)) {
		file.data = (const char *)header;
		file.models = (const void *)(header + 1);
		file.nr_models = le32toh(header->nr_models);
	} else {
		munmap((void *)header, status.st_size);
	}
	return true;
}

/* A build folder, or a prefix that was moved, has the tables beside lib/. */
static bool load_beside_library(void)
{
	char path[PATH_MAX];
	Dl_info self;

	if (getauxval(AT_SECURE) || !dladdr(&file, &self) ||
	    !strstr(self.dli_fname, "/libpmc.so"))
		return false;
	snprintf(path, sizeof(path), "%.*s/../share/" PMC_TABLE_FILE,
		 (int)(strrchr(self.dli_fname, '/') - self.dli_fname),
		 self.dli_fname);
	return load_path(path);
}

static void load(void)
{
	const char *path = secure_getenv("HWPMC_EVENTS");

	if (path && *path)
		load_path(path);
	else if (!load_beside_library())
		load_path(PMC_DATADIR "/" PMC_TABLE_FILE);
}

static bool is_loaded(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return file.data;
}

static bool section_is_valid(const struct pmc_table_model *model,
			     const struct pmc_table *table)
{
	size_t bytes = le32toh(model->bytes);
	size_t limit = bytes - table->nr_entries * sizeof(*table->entries);

	if (pmc_table_checksum(table->entries, bytes) !=
		    le64toh(model->checksum) ||
	    table->strings[limit - 1])
		return false;
	for (size_t i = 0; i < table->nr_entries; i++) {
		const struct pmc_table_entry *entry = &table->entries[i];

		if (le32toh(entry->name) >= limit ||
		    le32toh(entry->description) >= limit ||
		    le32toh(entry->long_description) >= limit ||
		    le32toh(entry->topic) >= limit ||
		    le32toh(entry->unit) >= limit ||
		    le32toh(entry->core_type) > PMC_CORE_LOW_POWER)
			return false;
	}
	return true;
}

const char *pmc_table_of_model(uint32_t index, struct pmc_table *table)
{
	const struct pmc_table_model *model;

	if (!is_loaded())
		return file.problem;
	if (index >= file.nr_models)
		return "the event tables lack this CPU; build hwpmc with a newer Linux in LINUX_SRC, or use raw fields such as event=0xc0";
	model = &file.models[index];
	table->entries = (const void *)(file.data + le32toh(model->offset));
	table->nr_entries = le32toh(model->nr_entries);
	table->strings = (const char *)(table->entries + table->nr_entries);
	table->core_types = le32toh(model->core_types);
	table->model = index;
	if (!__atomic_load_n(&checked[index], __ATOMIC_RELAXED)) {
		if (!section_is_valid(model, table))
			return file.problem;
		__atomic_store_n(&checked[index], true, __ATOMIC_RELAXED);
	}
	return NULL;
}

static bool matches(const char *pattern, const struct pmc_cpu *cpu)
{
	/*
	 * Compiling a regex is slow, and its literal prefix rules out most
	 * patterns.
	 */
	const char *start = pattern + strspn(pattern, "^(");
	size_t plain = strcspn(start, "()[|.\\*?{");
	bool found = false;
	regex_t regex;

	if (plain)
		plain--;
	if ((strncasecmp(start, cpu->table_ids[0], plain) &&
	     strncasecmp(start, cpu->table_ids[1], plain)) ||
	    regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB))
		return false;
	for (size_t i = 0; i < PMC_ARRAY_SIZE(cpu->table_ids); i++)
		found = found ||
			!regexec(&regex, cpu->table_ids[i], 0, NULL, 0);
	regfree(&regex);
	return found;
}

const char *pmc_table_of_cpu(const struct pmc_cpu *cpu, struct pmc_table *table)
{
	static __thread char last_id[PMC_CPUID_LEN];
	static __thread uint32_t model;

	if (is_loaded() && strcmp(last_id, cpu->id)) {
		for (model = 0; model < file.nr_models; model++)
			if (matches(file.models[model].pattern, cpu))
				break;
		memcpy(last_id, cpu->id, sizeof(last_id));
	}
	return pmc_table_of_model(model, table);
}
