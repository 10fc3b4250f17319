// SPDX-License-Identifier: BSD-2-Clause
/*
 * Reads a log's bytes from a descriptor or from pmclog_feed, and cuts them into
 * records. For input that is no log, it says what the input seems to be.
 */
#include "log/input.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define READ_BYTES   (128 << 10)
#define HEADER_BYTES sizeof(uint32_t)
#define REMEDY	     "give a file that pmcstat -O wrote"
#define UNPACK(tool) "is compressed; unpack it with " tool

static const struct {
	const char *magic;
	const char *description;
} other_files[] = {
	{ "PERF", "is a perf.data file; read it with perf report, or " REMEDY },
	{ "\177ELF", "is an ELF file; " REMEDY },
	{ "gmon", "is a gprof profile; read it with gprof, or " REMEDY },
	{ "\x1f\x8b", UNPACK("gzip -d") },
	{ "\xfd\x37zX", UNPACK("xz -d") },
	{ "\x28\xb5\x2f\xfd", UNPACK("zstd -d") },
	{ "BZh", UNPACK("bzip2 -d") },
	{ "LCMP", "is from FreeBSD's pmc record; " REMEDY },
	{ "\xee", "may be from a big-endian machine; " REMEDY },
};

enum pmclog_state pmclog_input_fail(struct pmclog_input *input, int error,
				    const char *format, ...)
{
	va_list arguments;

	errno = error;
	va_start(arguments, format);
	vsnprintf(input->error, sizeof(input->error), format, arguments);
	va_end(arguments);
	input->failed = true;
	pmc_fail(error, "%s", input->error);
	return PMCLOG_ERROR;
}

static enum pmclog_state not_a_log(struct pmclog_input *input,
				   const char *description)
{
	return pmclog_input_fail(input, EBADMSG, "not a pmc log: the input %s",
				 description);
}

enum pmclog_state pmclog_input_damaged(struct pmclog_input *input,
				       uint64_t offset, const char *problem)
{
	if (!offset)
		return not_a_log(input, "does not start as one; " REMEDY);
	return pmclog_input_fail(
		input, EBADMSG,
		"the log is damaged: the record at byte %" PRIu64
		" %s; keep the part before it with head -c %" PRIu64,
		offset, problem, offset);
}

/* Says what the input is, when it does not start with a record. */
static enum pmclog_state name_other_file(struct pmclog_input *input)
{
	const unsigned char *bytes = pmc_buffer_front(&input->buffer);
	size_t size = pmc_buffer_bytes(&input->buffer), nr_text = 0;

	for (size_t i = 0; i < PMC_ARRAY_SIZE(other_files); i++) {
		size_t length = strlen(other_files[i].magic);

		if (size >= length &&
		    !memcmp(bytes, other_files[i].magic, length))
			return not_a_log(input, other_files[i].description);
	}
	while (nr_text < size &&
	       (bytes[nr_text] >= ' ' || isspace(bytes[nr_text])))
		nr_text++;
	if (nr_text == size)
		return not_a_log(input, "is text; " REMEDY);
	return pmclog_input_damaged(input, 0, "");
}

static enum pmclog_state end_input(struct pmclog_input *input)
{
	size_t size = pmc_buffer_bytes(&input->buffer);
	const char *bytes = pmc_buffer_front(&input->buffer);

	if (input->offset || size >= HEADER_BYTES)
		return PMCLOG_EOF;
	if (!size) {
		/* A log that is still being written may have more next time. */
		not_a_log(input, "is empty; check that the recording ran");
		input->failed = false;
		return PMCLOG_ERROR;
	}
	/*
	 * The input is a cut log if it starts like an INITIALIZE record, of
	 * FreeBSD's version 3 or of any later format.
	 */
	if (!memcmp(bytes, "\x14\0\2", size) ||
	    !memcmp(bytes, "\x70\0\3", size))
		return PMCLOG_EOF;
	return name_other_file(input);
}

static enum pmclog_state fill(struct pmclog_input *input)
{
	char *room = pmc_buffer_reserve(&input->buffer, READ_BYTES);
	ssize_t bytes;

	if (!room)
		return pmclog_input_fail(input, ENOMEM, "%s", pmc_last_error());
	if (input->fd == PMCLOG_FD_NONE) {
		if (!input->fed_bytes)
			return PMCLOG_REQUIRE_DATA;
		bytes = input->fed_bytes < READ_BYTES ? input->fed_bytes :
							READ_BYTES;
		memcpy(room, input->fed, bytes);
		input->fed += bytes;
		input->fed_bytes -= bytes;
	} else {
		bytes = TEMP_FAILURE_RETRY(read(input->fd, room, READ_BYTES));
	}
	if (bytes < 0 && errno == EAGAIN)
		return PMCLOG_REQUIRE_DATA;
	if (bytes < 0)
		return pmclog_input_fail(input, errno,
					 "cannot read the log: %m; " REMEDY);
	if (!bytes)
		return end_input(input);
	input->buffer.end += bytes;
	return PMCLOG_OK;
}

/* Loads the next record's header. Returns false until all of it has come. */
static bool peek_header(const struct pmclog_input *input, uint32_t *header)
{
	if (pmc_buffer_bytes(&input->buffer) < HEADER_BYTES)
		return false;
	memcpy(header, pmc_buffer_front(&input->buffer), HEADER_BYTES);
	return true;
}

static bool is_header(uint32_t header)
{
	return PMCLOG_HEADER_CHECK_MAGIC(header) &&
	       PMCLOG_HEADER_TO_LENGTH(header) >= 8 && header % 4 == 0;
}

bool pmclog_input_has_record(const struct pmclog_input *input)
{
	uint32_t header;

	return peek_header(input, &header) &&
	       PMCLOG_HEADER_TO_LENGTH(header) <=
		       pmc_buffer_bytes(&input->buffer);
}

enum pmclog_state pmclog_input_next(struct pmclog_input *input,
				    const char **record, size_t *length)
{
	enum pmclog_state state = input->failed ? PMCLOG_ERROR : PMCLOG_OK;
	uint32_t header;

	for (; state == PMCLOG_OK; state = fill(input)) {
		if (!peek_header(input, &header))
			continue;
		if (!is_header(header) && !input->offset)
			return name_other_file(input);
		if (!is_header(header))
			return pmclog_input_damaged(input, input->offset,
						    "has a bad header");
		*length = PMCLOG_HEADER_TO_LENGTH(header);
		if (*length > pmc_buffer_bytes(&input->buffer))
			continue;
		*record = pmc_buffer_front(&input->buffer);
		input->buffer.start += *length;
		input->offset += *length;
		break;
	}
	return state;
}
