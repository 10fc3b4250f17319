// SPDX-License-Identifier: BSD-2-Clause
/*
 * Checks that a record's arrays, strings and sections lie within it. A new type
 * of record needs an entry in struct_bytes, or readers skip it and writers
 * refuse it.
 */
#include "log/record.h"

#include <string.h>

/*
 * The least length of each known type. When a struct grows, its entry must keep
 * the size that older logs have.
 */
static const uint8_t struct_bytes[256] = {
	[PMCLOG_RECORD_CLOSE] = sizeof(struct hwpmc_record),
	[PMCLOG_RECORD_INITIALIZE] = sizeof(struct pmclog_record_initialize),
	[HWPMC_RECORD_SAMPLE] = sizeof(struct hwpmc_record_sample),
	[HWPMC_RECORD_LOST] = sizeof(struct hwpmc_record_lost),
	[HWPMC_RECORD_THROTTLE] = sizeof(struct hwpmc_record_throttle),
	[HWPMC_RECORD_MAP] = sizeof(struct hwpmc_record_map),
	[HWPMC_RECORD_FORK] = sizeof(struct hwpmc_record_task),
	[HWPMC_RECORD_EXEC] = sizeof(struct hwpmc_record_task),
	[HWPMC_RECORD_NAME] = sizeof(struct hwpmc_record_task),
	[HWPMC_RECORD_EXIT] = sizeof(struct hwpmc_record_task),
	[HWPMC_RECORD_SLICE] = sizeof(struct hwpmc_record_count),
	[HWPMC_RECORD_TOTAL] = sizeof(struct hwpmc_record_count),
	[HWPMC_RECORD_DENIED] = sizeof(struct hwpmc_record_count),
	[HWPMC_RECORD_MODULE] = sizeof(struct hwpmc_record_module),
	[PMCLOG_RECORD_ALLOCATE] = sizeof(struct pmclog_record_allocate),
	[PMCLOG_RECORD_ATTACH] = sizeof(struct pmclog_record_attach),
	[PMCLOG_RECORD_DETACH] = sizeof(struct pmclog_record_attach),
	[PMCLOG_RECORD_USERDATA] = sizeof(struct pmclog_record_userdata),
	[PMCLOG_RECORD_SYMBOL] = sizeof(struct pmclog_record_symbol),
	[PMCLOG_RECORD_STATUS] = sizeof(struct pmclog_record_status),
	[PMCLOG_RECORD_SYNC] = sizeof(struct hwpmc_record),
	[PMCLOG_RECORD_UNMAP] = sizeof(struct pmclog_record_unmap),
	[PMCLOG_RECORD_START] = sizeof(struct pmclog_record_run),
	[PMCLOG_RECORD_STOP] = sizeof(struct pmclog_record_run),
};

union any_record {
	struct hwpmc_record_sample sample;
	struct hwpmc_record_map map;
	struct hwpmc_record_task task;
	struct hwpmc_record_module module;
	struct pmclog_record_initialize initialize;
	struct pmclog_record_allocate allocate;
	struct pmclog_record_attach attach;
	struct pmclog_record_symbol symbol;
};

void pmclog_copy_text(char *to, size_t room, const char *text, size_t length)
{
	length = strnlen(text, length < room ? length : room - 1);
	memcpy(to, text, length);
	to[length] = '\0';
}

bool pmclog_type_is_known(unsigned int type)
{
	return struct_bytes[type];
}

#define ENDS(array) (memchr(array, '\0', sizeof(array)) != NULL)

static bool has_text(const struct hwpmc_record *record, size_t offset)
{
	size_t length = pmclog_length_of(record);

	return offset >= struct_bytes[pmclog_type_of(record)] &&
	       offset < length &&
	       memchr((const char *)record + offset, '\0', length - offset);
}

static bool has_frames(const struct hwpmc_record_sample *sample)
{
	size_t nr_frames = sample->nr_kernel + sample->nr_user;

	return nr_frames && nr_frames <= HWPMC_DEPTH_MAX &&
	       sample->frames_offset >= sizeof(*sample) &&
	       sample->frames_offset % 8 == 0 &&
	       sample->frames_offset + 8 * nr_frames <=
		       pmclog_length_of(&sample->record);
}

bool pmclog_sections_are_valid(const struct hwpmc_record_sample *sample)
{
	const char *end = pmclog_sections_of(sample);
	const struct hwpmc_section *section = NULL;

	while ((section = pmclog_next_section(sample, section)))
		end += HWPMC_SECTION_BYTES(section->data_bytes);
	return end == (const char *)sample + pmclog_length_of(&sample->record);
}

static bool task_is_valid(const struct hwpmc_record_task *task)
{
	const struct hwpmc_record *record = &task->record;

	if (task->flags & PMCLOG_TASK_FREEBSD &&
	    pmclog_length_of(record) <
		    sizeof(*task) + sizeof(struct pmclog_task_origin))
		return false;
	return ENDS(task->name) &&
	       (!task->path_offset || has_text(record, task->path_offset));
}

static bool parts_are_valid(const struct hwpmc_record *record)
{
	const union any_record *any = (const void *)record;

	switch (pmclog_type_of(record)) {
	case HWPMC_RECORD_SAMPLE:
		return has_frames(&any->sample);
	case HWPMC_RECORD_MAP:
		return any->map.build_id_bytes <= HWPMC_BUILD_ID_MAX &&
		       has_text(record, any->map.path_offset);
	case HWPMC_RECORD_FORK:
	case HWPMC_RECORD_EXEC:
	case HWPMC_RECORD_NAME:
	case HWPMC_RECORD_EXIT:
		return task_is_valid(&any->task);
	case HWPMC_RECORD_MODULE:
		return ENDS(any->module.name);
	case PMCLOG_RECORD_INITIALIZE:
		return ENDS(any->initialize.cpuid);
	case PMCLOG_RECORD_ALLOCATE:
		return has_text(record, any->allocate.spec_offset);
	case PMCLOG_RECORD_ATTACH:
	case PMCLOG_RECORD_DETACH:
		return has_text(record, any->attach.path_offset);
	case PMCLOG_RECORD_SYMBOL:
		return has_text(record, any->symbol.name_offset) &&
		       has_text(record, any->symbol.module_offset);
	default:
		return true;
	}
}

const char *pmclog_record_problem(const struct hwpmc_record *record)
{
	const struct hwpmc_record_sample *sample = (const void *)record;
	size_t length = pmclog_length_of(record);
	unsigned int type = pmclog_type_of(record);

	if (!PMCLOG_HEADER_CHECK_MAGIC(record->header) || length % 8)
		return "has a bad header";
	if (!pmclog_type_is_known(type))
		return "has an unknown type";
	if (length < struct_bytes[type])
		return "is too short for its type";
	if (!parts_are_valid(record))
		return "has frames or text that do not fit in it";
	if (type == HWPMC_RECORD_SAMPLE &&
	    sample->flags & HWPMC_SAMPLE_SECTIONS &&
	    !pmclog_sections_are_valid(sample))
		return "has sections that do not fit in it";
	return NULL;
}

int pmclog_record_check(const struct hwpmc_record *record)
{
	const char *problem = pmclog_record_problem(record);

	if (!problem)
		return 0;
	return pmc_fail(
		EINVAL,
		"a record of type %u %s; lay it out as <pmclog_format.h> and <hwpmc.h> say",
		pmclog_type_of(record), problem);
}
