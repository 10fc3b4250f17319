// SPDX-License-Identifier: BSD-2-Clause
/* Makes seeded random records of every type. */
#include "logs.h"

static unsigned short random_state[3];

void seed_random(uint64_t seed)
{
	seed *= 0x9e3779b97f4a7c15ULL;
	memcpy(random_state, &seed, sizeof(random_state));
}

static uint64_t random_word(void)
{
	uint64_t high = jrand48(random_state);

	return high << 32 | (uint32_t)jrand48(random_state);
}

uint64_t random_below(uint64_t limit)
{
	return (random_word() >> 8) % limit;
}

/* Returns mostly one of a few values, as in a real log, and sometimes any. */
static uint64_t random_value(void)
{
	return random_below(8) ? random_below(3) :
				 random_word() >> random_below(64);
}

static void add_random_sample(struct bytes *records, uint64_t time_ns)
{
	size_t nr_frames =
		1 + random_below(random_below(20) ? 5 : HWPMC_DEPTH_MAX);
	size_t nr_kernel = random_below(2) ? 0 : random_below(nr_frames + 1);
	size_t offset = records->size;
	struct hwpmc_record_sample *sample =
		add_sample(records, nr_kernel, nr_frames - nr_kernel, time_ns);

	sample->record.cpu = random_value();
	sample->handle = random_value();
	sample->pid = random_value();
	sample->tid = random_value();
	sample->flags = random_value();
	sample->weight = random_value();
	for (size_t i = 0; i < nr_frames; i++)
		((uint64_t *)(sample + 1))[i] = random_value();

	if (!random_below(4)) {
		for (int count = 1 + random_below(3); count--;)
			sample = add_section(
				records, offset, random_value(),
				random_below(random_below(30) ? 20 : 5000));
		/* A capture number keeps a sample out of the compact form. */
		sample->capture = !random_below(5);
	} else if (sample->nr_user > 1 && !random_below(20)) {
		/* Without the flag, any bytes may follow the frames. */
		sample->flags &= ~HWPMC_SAMPLE_SECTIONS;
		sample->nr_user--;
	}
}

#define PLAIN(type, name)                    \
	{                                    \
		type, sizeof(struct name), 0 \
	}
#define TEXT(type, name, field)                                         \
	{                                                               \
		type, sizeof(struct name), offsetof(struct name, field) \
	}

static const struct shape {
	unsigned int type;
	size_t size;
	size_t text_field;
} shapes[] = {
	PLAIN(PMCLOG_RECORD_CLOSE, hwpmc_record),
	PLAIN(HWPMC_RECORD_LOST, hwpmc_record_lost),
	PLAIN(HWPMC_RECORD_THROTTLE, hwpmc_record_throttle),
	TEXT(HWPMC_RECORD_MAP, hwpmc_record_map, path_offset),
	PLAIN(HWPMC_RECORD_FORK, hwpmc_record_task),
	TEXT(HWPMC_RECORD_EXEC, hwpmc_record_task, path_offset),
	PLAIN(HWPMC_RECORD_NAME, hwpmc_record_task),
	PLAIN(HWPMC_RECORD_EXIT, hwpmc_record_task),
	PLAIN(HWPMC_RECORD_SLICE, hwpmc_record_count),
	PLAIN(HWPMC_RECORD_TOTAL, hwpmc_record_count),
	PLAIN(HWPMC_RECORD_DENIED, hwpmc_record_count),
	PLAIN(HWPMC_RECORD_MODULE, hwpmc_record_module),
	TEXT(PMCLOG_RECORD_ALLOCATE, pmclog_record_allocate, spec_offset),
	TEXT(PMCLOG_RECORD_ATTACH, pmclog_record_attach, path_offset),
	TEXT(PMCLOG_RECORD_DETACH, pmclog_record_attach, path_offset),
	PLAIN(PMCLOG_RECORD_USERDATA, pmclog_record_userdata),
	TEXT(PMCLOG_RECORD_SYMBOL, pmclog_record_symbol, name_offset),
	PLAIN(PMCLOG_RECORD_STATUS, pmclog_record_status),
	PLAIN(PMCLOG_RECORD_UNMAP, pmclog_record_unmap),
	PLAIN(PMCLOG_RECORD_START, pmclog_record_run),
	PLAIN(PMCLOG_RECORD_STOP, pmclog_record_run),
};

static void add_random_other(struct bytes *records, uint64_t time_ns)
{
	const struct shape *shape =
		&shapes[random_below(sizeof(shapes) / sizeof(*shapes))];
	size_t length = random_below(random_below(30) ? 20 : 5000);
	char *record = add_record(records, shape->type,
				  shape->size + length + 1, time_ns);
	uint16_t offset = shape->size;

	/* Every struct but CLOSE's starts with two plain numbers. */
	for (size_t at = 16; at < 24 && at < shape->size; at += 4)
		record[at] = random_below(3);
	memset(record + shape->size, 'a' + random_below(26), length);
	if (shape->text_field)
		memcpy(record + shape->text_field, &offset, sizeof(offset));
	if (shape->type == PMCLOG_RECORD_SYMBOL)
		((struct pmclog_record_symbol *)record)->module_offset =
			offset + length;
}

struct bytes random_records(size_t count)
{
	struct bytes records = { 0 };
	struct pmclog_record_initialize *first = add_record(
		&records, PMCLOG_RECORD_INITIALIZE, sizeof(*first), 0);

	first->version = PMCLOG_VERSION_LINUX;
	first->clock_hz = 1000000000;
	while (count--) {
		if (random_below(3))
			add_random_sample(&records, random_value());
		else
			add_random_other(&records, random_value());
	}
	return records;
}
