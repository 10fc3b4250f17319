// SPDX-License-Identifier: BSD-2-Clause
/*
 * Builds records in memory, and passes them through the writer and the parser.
 */
#include "logs.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

void *extend(struct bytes *bytes, size_t size)
{
	if (!bytes->data ||
	    bytes->size + size > malloc_usable_size(bytes->data)) {
		char *data = realloc(bytes->data, 2 * (bytes->size + size) + 1);

		if (!data)
			abort();
		bytes->data = data;
	}
	bytes->size += size;
	return memset(bytes->data + bytes->size - size, 0, size);
}

void *add_record(struct bytes *records, unsigned int type, size_t size,
		 uint64_t time_ns)
{
	size_t length = (size + 7) / 8 * 8;
	struct hwpmc_record *record = extend(records, length);

	record->header = HWPMC_RECORD_HEADER(type, length);
	record->time_ns = time_ns;
	return record;
}

struct hwpmc_record_sample *add_sample(struct bytes *records, size_t nr_kernel,
				       size_t nr_user, uint64_t time_ns)
{
	struct hwpmc_record_sample *sample = add_record(
		records, HWPMC_RECORD_SAMPLE,
		sizeof(*sample) + 8 * (nr_kernel + nr_user), time_ns);

	sample->frames_offset = sizeof(*sample);
	sample->nr_kernel = nr_kernel;
	sample->nr_user = nr_user;
	return sample;
}

struct hwpmc_record_sample *add_section(struct bytes *records, size_t offset,
					uint32_t type, uint32_t data_bytes)
{
	struct hwpmc_section *section =
		extend(records, HWPMC_SECTION_BYTES(data_bytes));
	struct hwpmc_record_sample *sample = (void *)(records->data + offset);

	*section = (struct hwpmc_section){ type, data_bytes };
	for (size_t i = 0; i < data_bytes; i++)
		((unsigned char *)(section + 1))[i] = random_below(256);
	sample->flags |= HWPMC_SAMPLE_SECTIONS;
	sample->record.header = HWPMC_RECORD_HEADER(HWPMC_RECORD_SAMPLE,
						    records->size - offset);
	return sample;
}

struct bytes write_log(struct bytes records, enum pmclog_format format)
{
	int fd = memfd_create("log", 0);
	struct pmclog_writer *writer = pmclog_writer_open(fd, format);
	struct bytes log = { 0 };

	assert_non_null(writer);
	for (size_t at = 0; at < records.size;) {
		const struct hwpmc_record *record = (void *)(records.data + at);

		if (pmclog_writer_add(writer, record))
			fail_msg("%s", pmc_last_error());
		at += HWPMC_RECORD_LENGTH(record->header);
	}
	assert_int_equal(pmclog_writer_close(writer), 0);
	extend(&log, lseek(fd, 0, SEEK_END));
	assert_int_equal(pread(fd, log.data, log.size, 0), log.size);
	close(fd);
	return log;
}

void *open_log(struct bytes log)
{
	static int fd = -1;

	close(fd);
	fd = memfd_create("log", 0);
	assert_int_equal(pwrite(fd, log.data, log.size, 0), log.size);
	return pmclog_open(fd);
}

enum pmclog_state take_records(void *parser, struct bytes *records)
{
	const struct hwpmc_record *record;
	enum pmclog_state state;

	while ((record = pmclog_next(parser, &state))) {
		size_t length = HWPMC_RECORD_LENGTH(record->header);

		memcpy(extend(records, length), record, length);
	}
	return state;
}

struct bytes read_records(struct bytes log)
{
	struct bytes records = { 0 };
	void *parser = open_log(log);
	enum pmclog_state state;

	state = take_records(parser, &records);
	if (state != PMCLOG_EOF)
		fail_msg("%s", pmclog_error(parser));
	pmclog_close(parser);
	return records;
}

char *dump_filtered(struct bytes log, enum pmclog_format format)
{
	struct bytes records = read_records(log);
	struct bytes filtered = write_log(records, format);
	char *text = dump_log(filtered);

	free(records.data);
	free(filtered.data);
	return text;
}

void expect_bytes(struct bytes actual, struct bytes expected)
{
	assert_int_equal(actual.size, expected.size);
	assert_memory_equal(actual.data, expected.data, expected.size);
	free(actual.data);
}

void expect_text(char *actual, const char *expected)
{
	assert_string_equal(actual, expected);
	free(actual);
}
