// SPDX-License-Identifier: BSD-2-Clause
/*
 * Parses logs. A log in the Linux format or in FreeBSD's can be read as
 * records, with pmclog_next, or as FreeBSD's events, with pmclog_read.
 */
#include "log/compact.h"
#include "freebsd/log.h"
#include "log/input.h"

#include <stdlib.h>
#include <string.h>

struct parser {
	struct pmclog_input input;
	bool is_linux;
	struct pmclog_dialect dialect;
	struct pmclog_registry registry;
	struct pmclog_compact compact;

	/*
	 * The latest record: its raw bytes and, in a Linux log, its checked
	 * copy.
	 */
	const char *raw;
	size_t raw_bytes;
	const struct hwpmc_record *record;
	unsigned int step; /* how many events pmclog_read has made of it */
	size_t nr_events;

	/*
	 * For pmclog_next: FreeBSD's latest event, and the records made of it.
	 */
	struct pmclog_ev event;
	struct pmc_buffer imported;

	union {
		struct hwpmc_record header;
		struct pmclog_full_sample sample;
		char bytes[PMCLOG_RECORD_BYTES_MAX];
	} aligned;
};

void *pmclog_open(int fd)
{
	struct parser *parser = calloc(1, sizeof(*parser));

	if (!parser) {
		pmc_fail_memory();
		return NULL;
	}
	parser->input.fd = fd;
	/* Like FreeBSD, take a log without an INITIALIZE for version 10. */
	parser->dialect.major = 10;
	return parser;
}

void pmclog_close(void *parser)
{
	struct parser *self = parser;

	if (!self)
		return;
	pmc_buffer_free(&self->input.buffer);
	pmc_buffer_free(&self->imported);
	pmclog_registry_free(&self->registry);
	pmclog_compact_reset(&self->compact);
	free(self);
}

int pmclog_feed(void *parser, char *data, int length)
{
	struct pmclog_input *input = &((struct parser *)parser)->input;

	if (length < 0 || input->fd != PMCLOG_FD_NONE)
		return pmc_fail(
			EINVAL,
			"pmclog_feed was given a negative length or a parser of a file; open one with PMCLOG_FD_NONE");
	if (input->fed_bytes || pmclog_input_has_record(input))
		return pmc_fail(
			EBUSY,
			"the parser still has input; read until PMCLOG_REQUIRE_DATA");
	input->fed = data;
	input->fed_bytes = length;
	return 0;
}

const char *pmclog_error(void *parser)
{
	return ((struct parser *)parser)->input.error;
}

size_t pmclog_unread_bytes(void *parser)
{
	return pmc_buffer_bytes(&((struct parser *)parser)->input.buffer);
}

static enum pmclog_state damaged(struct parser *parser, const char *problem)
{
	return pmclog_input_damaged(&parser->input,
				    parser->input.offset - parser->raw_bytes,
				    problem);
}

static enum pmclog_state out_of_memory(struct parser *parser)
{
	pmc_fail_memory();
	return pmclog_input_fail(&parser->input, ENOMEM, "%s",
				 pmc_last_error());
}

static unsigned int raw_type(const struct parser *parser)
{
	return (unsigned char)parser->raw[2];
}

/* Returns the offset of the version word if this record starts a log, or 0. */
static size_t version_offset(const struct parser *parser)
{
	if (raw_type(parser) == PMCLOG_RECORD_INITIALIZE &&
	    parser->raw_bytes >= sizeof(struct pmclog_record_initialize))
		return offsetof(struct pmclog_record_initialize, version);
	return raw_type(parser) == 2 && parser->raw_bytes == 20 ? 12 : 0;
}

/*
 * Resets the parser for a new log. Logs that cat has joined have several
 * starts.
 */
static enum pmclog_state start_log(struct parser *parser, size_t offset)
{
	uint32_t version, major;

	memcpy(&version, parser->raw + offset, sizeof(version));
	major = version >> 24;
	parser->is_linux = version >> 16 == PMCLOG_VERSION_LINUX >> 16;
	if (offset == 12 ? major != 3 :
			   !parser->is_linux && major != 9 && major != 10)
		return pmclog_input_fail(
			&parser->input, EPROGMISMATCH,
			"the log has version %#x, and this libpmc reads %#x and FreeBSD's 3, 9 and 10; use the tools that wrote it",
			version, PMCLOG_VERSION_LINUX);
	parser->dialect = (struct pmclog_dialect){ .major = major };
	pmclog_registry_clear(&parser->registry);
	pmclog_compact_reset(&parser->compact);
	return PMCLOG_OK;
}

/*
 * Checks a record of a Linux log and sets parser->record, unless its type is
 * one to skip.
 */
static enum pmclog_state take_linux(struct parser *parser)
{
	const char *problem;

	if (parser->raw_bytes % 8)
		return damaged(parser, "has a bad header");
	if (raw_type(parser) == PMCLOG_RECORD_COMPACT) {
		int error = pmclog_compact_unpack(&parser->compact, parser->raw,
						  parser->raw_bytes,
						  &parser->aligned.sample);

		if (error == ENOMEM)
			return out_of_memory(parser);
		problem = error ? "is not a valid sample" : NULL;
	} else if (raw_type(parser) > PMCLOG_RECORD_COMPACT &&
		   raw_type(parser) <= PMCLOG_RECORD_COMPACT_LAST) {
		return pmclog_input_fail(
			&parser->input, EPROGMISMATCH,
			"the log has samples in a newer form than this libpmc reads; use the tools that wrote it");
	} else if (pmclog_type_is_known(raw_type(parser))) {
		memcpy(&parser->aligned, parser->raw, parser->raw_bytes);
		problem = pmclog_record_problem(&parser->aligned.header);
	} else {
		return PMCLOG_OK;
	}
	if (problem)
		return damaged(parser, problem);
	parser->record = &parser->aligned.header;
	return PMCLOG_OK;
}

static enum pmclog_state take_freebsd(struct parser *parser,
				      struct pmclog_ev *event)
{
	const char *problem = pmclog_freebsd_decode(
		&parser->dialect, parser->raw, parser->raw_bytes, event);

	if (problem)
		return damaged(parser, problem);
	if (event->pl_type == PMCLOG_TYPE_PMCALLOCATE &&
	    pmclog_freebsd_name_event(&parser->registry, &event->pl_u.pl_a))
		return out_of_memory(parser);
	return PMCLOG_OK;
}

/* Reads a record: a Linux one into parser->record, FreeBSD's into event. */
static enum pmclog_state advance(struct parser *parser, struct pmclog_ev *event)
{
	enum pmclog_state state;

	parser->record = NULL;
	parser->step = 0;
	state = pmclog_input_next(&parser->input, &parser->raw,
				  &parser->raw_bytes);
	if (state == PMCLOG_OK && version_offset(parser))
		state = start_log(parser, version_offset(parser));
	if (state != PMCLOG_OK)
		return state;
	return parser->is_linux ? take_linux(parser) :
				  take_freebsd(parser, event);
}

const struct hwpmc_record *pmclog_next(void *parser, enum pmclog_state *state)
{
	struct parser *self = parser;

	*state = self->input.failed ? PMCLOG_ERROR : PMCLOG_OK;
	while (*state == PMCLOG_OK) {
		if (pmc_buffer_bytes(&self->imported))
			return pmc_buffer_take_record(&self->imported);
		*state = advance(self, &self->event);
		if (self->record)
			return self->record;
		if (*state == PMCLOG_OK && !self->is_linux &&
		    pmclog_import(&self->registry, &self->dialect, &self->event,
				  &self->imported))
			*state = out_of_memory(self);
	}
	return NULL;
}

static enum pmclog_state next_event(struct parser *parser,
				    struct pmclog_ev *event)
{
	enum pmclog_state state = parser->input.failed ? PMCLOG_ERROR :
							 PMCLOG_OK;

	while (state == PMCLOG_OK) {
		int made = parser->record ?
				   pmclog_export(&parser->registry,
						 parser->record, parser->step++,
						 event) :
				   0;

		if (made < 0)
			return out_of_memory(parser);
		if (made) {
			event->pl_data = &parser->aligned;
			event->pl_len = pmclog_length_of(parser->record);
			break;
		}
		state = advance(parser, event);
		if (state == PMCLOG_OK && !parser->is_linux) {
			event->pl_data = (void *)parser->raw;
			event->pl_len = parser->raw_bytes;
			break;
		}
	}
	return state;
}

int pmclog_read(void *parser, struct pmclog_ev *event)
{
	struct parser *self = parser;

	event->pl_state = next_event(self, event);
	if (event->pl_state != PMCLOG_OK)
		event->pl_type = 0;
	else if (event->pl_type == PMCLOG_TYPE_CLOSELOG)
		event->pl_state = PMCLOG_EOF;
	else
		self->nr_events++;
	event->pl_offset = self->input.offset;
	event->pl_count = self->nr_events;
	return event->pl_state == PMCLOG_OK ? 0 : -1;
}
