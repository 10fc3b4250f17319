// SPDX-License-Identifier: BSD-2-Clause
/*
 * usage: compile-events FOLDER FILE
 *
 * Compiles Linux's tools/perf/pmu-events/arch, given as FOLDER, into the file
 * of event tables. It runs on the machine that builds.
 */
#include <err.h>
#include <json.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../name.h"
#include "compile.h"

/* A stream in memory. */
struct buffer {
	FILE *stream;
	char *data;
	size_t bytes;
};

struct strings {
	struct buffer buffer;
	json_object *offsets; /* by text */
};

static struct pmc_table_model models[PMC_TABLE_MODELS_MAX];
static char *folders[PMC_TABLE_MODELS_MAX];
static size_t nr_models;
static struct buffer sections;

static void buffer_open(struct buffer *buffer)
{
	buffer->stream = open_memstream(&buffer->data, &buffer->bytes);
	if (!buffer->stream)
		err(1, "open_memstream");
}

static void put(FILE *stream, const void *data, size_t bytes)
{
	if (fwrite(data, 1, bytes, stream) != bytes || fflush(stream))
		err(1, "cannot write the tables");
}

/* Each distinct string is stored once in a section. */
static uint32_t put_string(struct strings *strings, const char *text)
{
	json_object *known = json_object_object_get(strings->offsets, text);
	uint32_t offset = strings->buffer.bytes;

	if (known)
		return htole32(json_object_get_int64(known));
	json_object_object_add(strings->offsets, text,
			       json_object_new_int64(offset));
	put(strings->buffer.stream, text, strlen(text) + 1);
	return htole32(offset);
}

static int compare_events(const void *left, const void *right)
{
	const struct event *a = left, *b = right;
	int order = pmc_name_compare(a->name, b->name);

	order = order ?: strcmp(a->name, b->name);
	order = order ?: !!*a->unit - !!*b->unit;
	order = order ?: (int)a->core_type - (int)b->core_type;
	return order ?: (int)a->order - (int)b->order;
}

/* Some tables list an event under two topics, or in two units. */
static bool repeats(const struct event *event, const struct event *before)
{
	return !strcmp(event->name, before->name) &&
	       (event->core_type == before->core_type || *event->unit);
}

static void put_entry(const struct event *event, struct strings *strings)
{
	struct pmc_table_entry entry = {
		.config = htole64(event->config),
		.config1 = htole64(event->config1),
		.period = htole32(event->period),
		.counter_mask = htole32(event->counter_mask),
		.core_type = htole32(event->core_type),
	};

	entry.name = put_string(strings, event->name);
	entry.description = put_string(strings, event->description);
	entry.long_description = put_string(strings, event->long_description);
	entry.topic = put_string(strings, event->topic);
	entry.unit = put_string(strings, event->unit);
	put(sections.stream, &entry, sizeof(entry));
}

/*
 * Appends a model's section. model->offset is left relative to the first
 * section and in host order, for write_file to finish.
 */
static void put_section(struct events *events, struct pmc_table_model *model)
{
	static const char zeros[8];
	size_t start = sections.bytes;
	uint32_t count = 0, types = 0;
	struct strings strings = { .offsets = json_object_new_object() };

	if (!events->count || events->count > PMC_TABLE_ENTRIES_MAX)
		errx(1, "%s has %zu events", folders[nr_models], events->count);
	qsort(events->items, events->count, sizeof(*events->items),
	      compare_events);
	buffer_open(&strings.buffer);
	put_string(&strings, "");
	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = &events->items[i];

		if (i && repeats(event, event - 1))
			continue;
		put_entry(event, &strings);
		count++;
		if (event->core_type)
			types |= 1U << event->core_type;
	}
	put(strings.buffer.stream, zeros, -strings.buffer.bytes % 8);
	put(sections.stream, strings.buffer.data, strings.buffer.bytes);
	fclose(strings.buffer.stream);
	free(strings.buffer.data);
	json_object_put(strings.offsets);

	model->offset = start;
	model->bytes = htole32(sections.bytes - start);
	model->nr_entries = htole32(count);
	model->core_types = htole32(types);
	model->checksum = htole64(pmc_table_checksum(sections.data + start,
						     sections.bytes - start));
}

static void add_model(const char *arch_path, bool is_x86, const char *pattern,
		      const char *name)
{
	struct pmc_table_model *model = &models[nr_models];
	struct events events = { 0 };
	size_t same = 0;

	if (nr_models == PMC_TABLE_MODELS_MAX ||
	    strlen(pattern) + sizeof("^()$") > sizeof(model->pattern))
		errx(1, "%s: no room for the pattern %s", arch_path, pattern);
	if (asprintf(&folders[nr_models], "%s/%s", arch_path, name) < 0)
		err(1, "asprintf");
	while (strcmp(folders[same], folders[nr_models]))
		same++;
	if (same < nr_models) {
		*model = models[same];
	} else {
		read_model(arch_path, name, is_x86, &events);
		put_section(&events, model);
		free(events.items);
	}
	memset(model->pattern, 0, sizeof(model->pattern));
	snprintf(model->pattern, sizeof(model->pattern), "^(%s)$", pattern);
	nr_models++;
}

/* A line of mapfile.csv is: pattern,version,folder,type */
static void add_arch(const char *top, const char *arch)
{
	char arch_path[PATH_MAX - 16], path[PATH_MAX];
	char line[512], pattern[256], name[256], type[16];
	FILE *map;

	snprintf(arch_path, sizeof(arch_path), "%s/%s", top, arch);
	snprintf(path, sizeof(path), "%s/mapfile.csv", arch_path);
	map = fopen(path, "r");
	if (!map)
		return;
	while (fgets(line, sizeof(line), map))
		if (sscanf(line, "%255[^#,],%*[^,],%255[^,],%15s", pattern,
			   name, type) == 3 &&
		    !strcmp(type, "core"))
			add_model(arch_path, !strcmp(arch, "x86"), pattern,
				  name);
	fclose(map);
}

static void write_file(const char *path)
{
	struct pmc_table_header header = { .nr_models = htole32(nr_models) };
	size_t directory_bytes = nr_models * sizeof(*models);
	size_t first = sizeof(header) + directory_bytes;
	FILE *file = fopen(path, "w");

	if (!file)
		err(1, "%s", path);
	for (size_t i = 0; i < nr_models; i++)
		models[i].offset = htole32(first + models[i].offset);
	memcpy(header.magic, PMC_TABLE_MAGIC, sizeof(header.magic));
	header.checksum = htole64(pmc_table_checksum(models, directory_bytes));
	header.file_bytes = htole32(first + sections.bytes);
	put(file, &header, sizeof(header));
	put(file, models, directory_bytes);
	put(file, sections.data, sections.bytes);
	if (fclose(file))
		err(1, "%s", path);
}

int main(int argc, char **argv)
{
	static const char *const arches[] = { "x86", "arm64", "powerpc",
					      "riscv" };

	if (argc != 3)
		errx(2, "usage: compile-events FOLDER FILE");
	buffer_open(&sections);
	for (size_t i = 0; i < sizeof(arches) / sizeof(*arches); i++)
		add_arch(argv[1], arches[i]);
	if (!nr_models)
		errx(1,
		     "%s has no x86/mapfile.csv; set LINUX_SRC to the top of a Linux source tree",
		     argv[1]);
	write_file(argv[2]);
	return 0;
}
