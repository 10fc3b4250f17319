// SPDX-License-Identifier: BSD-2-Clause
/* Builds records in one static buffer, for the tests of profiles. */
#include "records.h"

#include <string.h>
#include <sys/param.h>

#define PERIOD 1000

static uint64_t storage[UINT16_MAX / sizeof(uint64_t)];

void *make_record(uint32_t type, uint64_t ns, size_t bytes)
{
	struct hwpmc_record *record = memset(storage, 0, bytes);

	record->header = HWPMC_RECORD_HEADER(type, bytes);
	record->time_ns = ns;
	return record;
}

/* Returns the offset of what it appends. */
static uint16_t append(void *record, const void *data, size_t bytes)
{
	struct hwpmc_record *head = record;
	uint16_t offset = HWPMC_RECORD_LENGTH(head->header);

	memset((char *)record + offset, 0, roundup(bytes, 8));
	memcpy((char *)record + offset, data, bytes);
	head->header += roundup(bytes, 8);
	return offset;
}

static uint16_t append_text(void *record, const char *text)
{
	return append(record, text, strlen(text) + 1);
}

const struct hwpmc_record *make_initialize(void)
{
	struct pmclog_record_initialize *first =
		make_record(PMCLOG_RECORD_INITIALIZE, 0, sizeof(*first));

	first->version = PMCLOG_VERSION_LINUX;
	first->cputype = PMC_CPU_GENERIC;
	first->clock_hz = 1000000000;
	return &first->record;
}

const struct hwpmc_record *make_sync(uint64_t ns)
{
	return make_record(PMCLOG_RECORD_SYNC, ns, sizeof(struct hwpmc_record));
}

const struct hwpmc_record *make_allocate(uint32_t handle, const char *spec,
					 uint32_t flags, uint32_t module_flags)
{
	struct pmclog_record_allocate *pmc =
		make_record(PMCLOG_RECORD_ALLOCATE, 0, sizeof(*pmc));

	pmc->handle = handle;
	pmc->pmcid = PMC_ID_MAKE_ID(0, PMC_MODE_TS, PMC_CLASS_K8, handle);
	pmc->flags = flags;
	pmc->value = PERIOD;
	pmc->module_flags = module_flags;
	pmc->spec_offset = append_text(pmc, spec);
	return &pmc->record;
}

const struct hwpmc_record *make_task(uint32_t type, uint64_t ns, int32_t pid,
				     int32_t tid, int32_t parent,
				     const char *name)
{
	struct hwpmc_record_task *task = make_record(type, ns, sizeof(*task));

	task->pid = pid;
	task->tid = tid;
	task->parent_pid = task->parent_tid = parent;
	memcpy(task->name, name, strnlen(name, sizeof(task->name) - 1));
	if (type == HWPMC_RECORD_EXIT && tid == pid)
		task->flags = HWPMC_TASK_LAST;
	if (type == HWPMC_RECORD_EXEC)
		task->path_offset = append_text(task, name);
	return &task->record;
}

struct hwpmc_record_map *make_map(uint64_t ns, int32_t pid, uint64_t start,
				  uint64_t length, const char *path)
{
	struct hwpmc_record_map *map =
		make_record(HWPMC_RECORD_MAP, ns, sizeof(*map));

	map->pid = pid;
	map->start = start;
	map->length = length;
	map->path_offset = append_text(map, path);
	return map;
}

const struct hwpmc_record *make_symbol(uint64_t ns, int32_t pid, uint64_t start,
				       uint64_t length, const char *name,
				       const char *module)
{
	struct pmclog_record_symbol *symbol =
		make_record(PMCLOG_RECORD_SYMBOL, ns, sizeof(*symbol));

	symbol->pid = pid;
	symbol->start = start;
	symbol->length = length;
	symbol->name_offset = append_text(symbol, name);
	symbol->module_offset = append_text(symbol, module);
	return &symbol->record;
}

struct hwpmc_record_sample *make_sample(uint64_t ns, uint32_t handle,
					int32_t pid, const uint64_t *pcs,
					size_t count)
{
	struct hwpmc_record_sample *sample =
		make_record(HWPMC_RECORD_SAMPLE, ns, sizeof(*sample));

	sample->handle = handle;
	sample->pid = sample->tid = pid;
	sample->weight = PERIOD;
	while (sample->nr_kernel < count && pcs[sample->nr_kernel] >> 63)
		sample->nr_kernel++;
	sample->nr_user = count - sample->nr_kernel;
	sample->flags = sample->nr_kernel ? 0 : HWPMC_SAMPLE_USER;
	sample->frames_offset = append(sample, pcs, count * sizeof(*pcs));
	return sample;
}
