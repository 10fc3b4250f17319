// SPDX-License-Identifier: BSD-2-Clause
/*
 * Writes pprof's format, a gzipped Profile message of profile.proto. The fields
 * of that message may come in any order, so each string, function, location and
 * mapping is written when a sample first needs it.
 */
#include <errno.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "write.h"

#define GZIP_WINDOW_BITS (16 + MAX_WBITS)
#define MEMORY_LEVEL	 8

enum {
	WIRE_NUMBER = 0,
	WIRE_BYTES = 2
};
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_DEFAULT_SAMPLE_TYPE = 14,
};
enum {
	VALUE_TYPE = 1,
	VALUE_UNIT
};
enum {
	SAMPLE_LOCATION = 1,
	SAMPLE_VALUE,
	SAMPLE_LABEL
};
enum {
	LABEL_KEY = 1,
	LABEL_STRING
};
enum {
	MAPPING_ID = 1,
	MAPPING_LIMIT = 3,
	MAPPING_FILE = 5,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,
	MAPPING_HAS_FILES,
	MAPPING_HAS_LINES,
	MAPPING_HAS_INLINED,
};
enum {
	LOCATION_ID = 1,
	LOCATION_MAPPING,
	LOCATION_ADDRESS,
	LOCATION_LINE
};
enum {
	LINE_FUNCTION = 1,
	LINE_NUMBER
};
enum {
	FUNCTION_ID = 1,
	FUNCTION_NAME,
	FUNCTION_SYMBOL,
	FUNCTION_FILE
};

/* Identifies a mapping, function or location, whose id is its index plus 1. */
struct id_key {
	const void *key[2];
};

struct pprof {
	struct pmcstat_profile *profile;
	struct stat_groups groups;
	struct stat_set strings;
	struct stat_set mappings;
	struct stat_set functions;
	struct stat_set locations;
	z_stream zip;
	FILE *out;
	bool failed; /* Memory ran out, so the output is incomplete. */
};

/* A protobuf message that is being encoded. */
struct message {
	struct pprof *pprof;
	struct stat_vector bytes;
};

static void add_raw(struct message *message, const void *bytes, size_t count)
{
	void *room = stat_vector_grow(&message->bytes, 1, count);

	if (!room)
		message->pprof->failed = true;
	else if (count)
		memcpy(room, bytes, count);
}

static void add_varint(struct message *message, uint64_t value)
{
	unsigned char bytes[10];
	size_t count = 0;

	for (; value >= 0x80; value >>= 7)
		bytes[count++] = value | 0x80;
	bytes[count++] = value;
	add_raw(message, bytes, count);
}

static void add_number(struct message *message, int field, uint64_t value)
{
	add_varint(message, field << 3 | WIRE_NUMBER);
	add_varint(message, value);
}

/* Appends inner as a length-delimited field, and frees its bytes. */
static void add_message(struct message *message, int field,
			struct message *inner)
{
	add_varint(message, field << 3 | WIRE_BYTES);
	add_varint(message, inner->bytes.count);
	add_raw(message, inner->bytes.items, inner->bytes.count);
	stat_vector_free(&inner->bytes);
}

/* Compresses the message into the output, and frees its bytes. */
static void compress_out(struct message *message, int flush)
{
	struct pprof *pprof = message->pprof;
	unsigned char buffer[1 << 14];

	pprof->zip.next_in = message->bytes.items;
	pprof->zip.avail_in = message->bytes.count;
	do {
		pprof->zip.next_out = buffer;
		pprof->zip.avail_out = sizeof(buffer);
		deflate(&pprof->zip, flush);
		fwrite(buffer, 1, sizeof(buffer) - pprof->zip.avail_out,
		       pprof->out);
	} while (!pprof->zip.avail_out);
	pprof->zip.next_out = NULL;
	stat_vector_free(&message->bytes);
}

/* Writes inner as a field of the Profile message. */
static void emit(int field, struct message *inner)
{
	struct message outer = { .pprof = inner->pprof };

	add_message(&outer, field, inner);
	compress_out(&outer, Z_NO_FLUSH);
}

static uint64_t string_index(struct pprof *pprof, const char *text)
{
	size_t before = pprof->strings.objects.count;
	struct message string = { .pprof = pprof };
	char safe[STAT_NAME_BYTES];
	const char *kept = stat_set_string(
		&pprof->strings, pmcstat_safe_text(safe, sizeof(safe), text));

	if (!kept) {
		pprof->failed = true;
		return 0;
	}
	if (stat_set_index(kept) == before) {
		add_raw(&string, kept, strlen(kept));
		emit(PROFILE_STRING, &string);
	}
	return stat_set_index(kept);
}

static void add_string(struct message *message, int field, const char *text)
{
	add_number(message, field, string_index(message->pprof, text));
}

/* Sets *id for the pair (a, b), and returns whether that id is new. */
static bool assign_id(struct pprof *pprof, struct stat_set *set, const void *a,
		      const void *b, uint64_t *id)
{
	struct id_key key = { { a, b } };
	size_t before = set->objects.count;
	const void *object = stat_set_get(set, 0, &key, sizeof(key));

	pprof->failed |= !object;
	*id = object ? stat_set_index(object) + 1 : 0;
	return *id > before;
}

static uint64_t mapping_id(struct pprof *pprof, const struct stat_image *image)
{
	struct message mapping = { .pprof = pprof };
	char build_id[STAT_ID_TEXT_BYTES];
	uint64_t id;

	if (!assign_id(pprof, &pprof->mappings, image, NULL, &id))
		return id;
	add_number(&mapping, MAPPING_ID, id);
	add_number(&mapping, MAPPING_LIMIT, UINT64_MAX);
	add_string(&mapping, MAPPING_FILE, image->public.path);
	add_string(&mapping, MAPPING_BUILD_ID,
		   stat_identity_text(&image->key.identity, build_id));
	/*
	 * Without these flags, pprof would look up names in whatever file has
	 * that path.
	 */
	for (int has = MAPPING_HAS_FUNCTIONS; has <= MAPPING_HAS_INLINED; has++)
		add_number(&mapping, has, true);
	emit(PROFILE_MAPPING, &mapping);
	return id;
}

static uint64_t function_id(struct pprof *pprof,
			    const struct pmcstat_frame *frame)
{
	struct message function = { .pprof = pprof };
	uint64_t id;

	if (!assign_id(pprof, &pprof->functions, frame->function, frame->file,
		       &id))
		return id;
	add_number(&function, FUNCTION_ID, id);
	add_string(&function, FUNCTION_NAME, frame->function->name);
	add_string(&function, FUNCTION_SYMBOL, frame->function->symbol);
	add_string(&function, FUNCTION_FILE, frame->file ? frame->file : "");
	emit(PROFILE_FUNCTION, &function);
	return id;
}

/* A location holds all the frames at one address, the innermost first. */
static uint64_t location_id(struct pprof *pprof,
			    const struct pmcstat_frame *const *frames,
			    size_t count)
{
	struct message location = { .pprof = pprof };
	uint64_t id;

	if (!assign_id(pprof, &pprof->locations, frames[0], NULL, &id))
		return id;
	add_number(&location, LOCATION_ID, id);
	add_number(&location, LOCATION_MAPPING,
		   mapping_id(pprof, stat_image_of(frames[0]->function)));
	add_number(&location, LOCATION_ADDRESS, frames[0]->address);
	for (size_t i = 0; i < count; i++) {
		struct message line = { .pprof = pprof };

		add_number(&line, LINE_FUNCTION, function_id(pprof, frames[i]));
		add_number(&line, LINE_NUMBER, frames[i]->line);
		add_message(&location, LOCATION_LINE, &line);
	}
	emit(PROFILE_LOCATION, &location);
	return id;
}

static void add_label(struct message *sample, const char *key, const char *text)
{
	struct message label = { .pprof = sample->pprof };

	add_string(&label, LABEL_KEY, key);
	add_string(&label, LABEL_STRING, text);
	add_message(sample, SAMPLE_LABEL, &label);
}

static int add_stack(void *context, const struct pmcstat_stack *stack)
{
	struct pprof *pprof = context;
	struct message sample = { .pprof = pprof }, list = sample;
	size_t column = pprof->groups.columns[stack->event->group];
	char pid[16];

	for (size_t first = 0, i = 0; i < stack->nr_frames; i++) {
		if (stack->frames[i]->function->flags &
		    PMCSTAT_FUNCTION_INLINED)
			continue;
		add_varint(&list, location_id(pprof, stack->frames + first,
					      i + 1 - first));
		first = i + 1;
	}
	add_message(&sample, SAMPLE_LOCATION, &list);
	for (size_t i = 0; i < pprof->groups.events.count; i++) {
		add_varint(&list, i == column ? stack->samples : 0);
		add_varint(&list, i == column ? stack->weight : 0);
	}
	add_message(&sample, SAMPLE_VALUE, &list);
	snprintf(pid, sizeof(pid), "%d", stack->process->pid);
	add_label(&sample, "process", stack->process->name);
	add_label(&sample, "pid", pid);
	add_label(&sample, "thread", stack->thread_name);
	emit(PROFILE_SAMPLE, &sample);
	return pprof->failed || ferror(pprof->out) ? -1 : 0;
}

static void emit_type(struct pprof *pprof, const char *name, const char *unit,
		      bool is_default)
{
	struct message message = { .pprof = pprof };

	add_string(&message, VALUE_TYPE, name);
	add_string(&message, VALUE_UNIT, unit);
	emit(PROFILE_SAMPLE_TYPE, &message);
	if (!is_default)
		return;
	add_string(&message, PROFILE_DEFAULT_SAMPLE_TYPE, name);
	compress_out(&message, Z_NO_FLUSH);
}

/* Each event has two columns: its samples, and their weight. */
static void emit_types(struct pprof *pprof)
{
	const struct stat_vector *events = &pprof->groups.events;
	const struct pmcstat_event *event;
	char name[STAT_NAME_BYTES];

	string_index(pprof, "");
	if (!events->count)
		emit_type(pprof, "samples", "count", true);
	STAT_FOR_EACH_POINTER(event, events) {
		bool first = event == stat_vector_pointer(events, 0);
		bool by_weight = pmcstat_event_is_weighted(event) ||
				 stat_cost_is_weight(pprof->profile, event);

		snprintf(name, sizeof(name), "%s_samples", event->spec);
		emit_type(pprof, events->count > 1 ? name : "samples", "count",
			  first && !by_weight);
		emit_type(pprof, event->spec,
			  event->flags & PMCSTAT_EVENT_OFF_CPU ? "nanoseconds" :
								 "count",
			  first && by_weight);
	}
}

int pmcstat_write_pprof(struct pmcstat_profile *profile, FILE *out)
{
	struct pprof pprof = { .profile = profile, .out = out };
	struct message end = { .pprof = &pprof };
	int result = -1;

	errno = ENOMEM;
	if (!stat_groups_init(&pprof.groups, profile) &&
	    deflateInit2(&pprof.zip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS,
			 MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK) {
		emit_types(&pprof);
		result = pmcstat_profile_stacks(profile, PMCSTAT_F_INLINE,
						add_stack, &pprof);
		compress_out(&end, Z_FINISH);
		deflateEnd(&pprof.zip);
	}
	stat_groups_free(&pprof.groups);
	stat_set_free(&pprof.strings);
	stat_set_free(&pprof.mappings);
	stat_set_free(&pprof.functions);
	stat_set_free(&pprof.locations);
	return stat_write_finish(profile, out, result || pprof.failed,
				 "pprof profile");
}
