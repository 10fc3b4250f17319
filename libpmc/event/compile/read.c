// SPDX-License-Identifier: BSD-2-Clause
/* Reads the events of one CPU model from Linux's JSON files. */
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <glob.h>
#include <json.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwpmc/class.h>
#include <pmc_event.h>

#include "compile.h"

#define MSR_OFFCORE_0	 0x1a6
#define MSR_OFFCORE_1	 0x1a7
#define MSR_LOAD_LATENCY 0x3f6
#define MSR_FRONT_END	 0x3f7
#define FIXED_COUNTER	 "Fixed counter"

/* An event, and the architecture's definition that it refers to, if any. */
struct source {
	const char *path;
	json_object *own;
	json_object *standard;
};

static char *keep(const char *text)
{
	char *copy = strdup(text);

	if (!copy)
		err(1, "strdup");
	return copy;
}

static const char *get(const struct source *source, const char *key)
{
	json_object *value = json_object_object_get(source->own, key);

	if (!value && source->standard)
		value = json_object_object_get(source->standard, key);
	return value ? json_object_get_string(value) : "";
}

/*
 * Reads a number. Of a list such as "0xB7, 0xBB" it takes the first, since the
 * kernel chooses among them.
 */
static uint64_t get_number(const struct source *source, const char *key)
{
	const char *text = get(source, key);
	uint64_t number;
	char *end;

	errno = 0;
	number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (errno || (*end && *end != ',' && *end != ' '))
		errx(1, "%s: %s of %s is not a number", source->path, key,
		     get(source, "EventName"));
	return number;
}

/* Copies text as one line of ASCII, since it will be printed on terminals. */
static char *one_line(const char *text)
{
	char *line = keep(text), *end = line;

	for (; *text; text++) {
		if (isgraph((unsigned char)*text))
			*end++ = *text;
		else if (end > line && end[-1] != ' ')
			*end++ = ' ';
	}
	end[end > line && end[-1] == ' ' ? -1 : 0] = '\0';
	return line;
}

static uint32_t counter_mask(const char *list)
{
	uint32_t mask = 0;

	while (isdigit((unsigned char)*list)) {
		char *end;
		unsigned long counter = strtoul(list, &end, 10);

		if (counter < 32)
			mask |= 1U << counter;
		list = end + strspn(end, ", ");
	}
	return mask;
}

static void encode_x86(const struct source *source, struct event *event)
{
	const char *counters = get(source, "Counter");
	uint64_t code = get_number(source, "EventCode");
	uint64_t umask = get_number(source, "UMask");
	uint64_t msr = get_number(source, "MSRIndex");

	/*
	 * Fixed counters are event 0 with their number plus one as the mask.
	 * The oldest tables give no mask, but number the counters from 1.
	 */
	if (!strncmp(counters, FIXED_COUNTER, strlen(FIXED_COUNTER))) {
		code = 0;
		umask = umask ?:
				strtoul(counters + strlen(FIXED_COUNTER), NULL,
					10);
	}
	umask |= get_number(source, "UMaskExt") << 8;
	event->config = HWPMC_X86_EVENT(code) | HWPMC_X86_UMASK(umask) |
			(umask >> 8) << 40 | get_number(source, "Equal") << 36 |
			HWPMC_X86_CMASK(get_number(source, "CounterMask"));
	if (get_number(source, "EdgeDetect"))
		event->config |= HWPMC_X86_EDGE;
	if (get_number(source, "Invert"))
		event->config |= HWPMC_X86_INVERT;
	if (get_number(source, "AnyThread"))
		event->config |= HWPMC_X86_ANYTHREAD;
	event->config1 = get_number(source, "MSRValue");
	event->counter_mask = counter_mask(counters);
	if (msr && msr != MSR_OFFCORE_0 && msr != MSR_OFFCORE_1 &&
	    msr != MSR_LOAD_LATENCY && msr != MSR_FRONT_END)
		event->unit = "with a register unknown to hwpmc";
}

/* The fabric's event and unit mask are wider than the cores'. */
static void encode_zen_uncore(const struct source *source, struct event *event)
{
	uint64_t code = get_number(source, "EventCode");
	uint64_t umask = get_number(source, "UMask");

	event->config = (code & 0xff) | (code >> 8) << 32 |
			HWPMC_X86_UMASK(umask) | (umask >> 8) << 24 |
			get_number(source, "CoreId") << 42 |
			get_number(source, "EnAllSlices") << 46 |
			get_number(source, "EnAllCores") << 47 |
			get_number(source, "SliceId") << 48 |
			get_number(source, "ThreadMask") << 56;
}

static void set_unit(const char *unit, struct event *event)
{
	if (!strcmp(unit, "cpu_core"))
		event->core_type = PMC_CORE_PERFORMANCE;
	else if (!strcmp(unit, "cpu_atom"))
		event->core_type = PMC_CORE_EFFICIENCY;
	else if (!strcmp(unit, "cpu_lowpower"))
		event->core_type = PMC_CORE_LOW_POWER;
	else if (!strcmp(unit, "L3PMC"))
		event->config1 = HWPMC_UNIT_L3;
	else if (!strcmp(unit, "DFPMC"))
		event->config1 = HWPMC_UNIT_DF;
	else if (strcmp(unit, "cpu"))
		event->unit = one_line(unit);
}

static void add_event(const struct source *source, const char *topic,
		      bool is_x86, struct events *events)
{
	struct event event = { "", "", "", "", "", .order = events->count };
	char *name = one_line(get(source, "EventName"));

	if (strlen(name) >= PMC_TABLE_NAME_MAX)
		errx(1, "%s: the name %s is too long", source->path, name);
	/* FreeBSD lists them in lower case, and scripts search its lists. */
	for (char *c = name; *c; c++)
		*c = tolower((unsigned char)*c);
	event.name = name;
	set_unit(get(source, "Unit"), &event);
	if (!*event.unit) {
		const char *brief = get(source, "BriefDescription");
		const char *full = get(source, "PublicDescription");

		event.description = one_line(*brief ? brief : full);
		event.long_description = one_line(full);
		event.topic = one_line(topic);
		event.period = get_number(source, "SampleAfterValue");
		if (event.config1)
			encode_zen_uncore(source, &event);
		else if (is_x86)
			encode_x86(source, &event);
		else
			event.config = get_number(source, "EventCode") |
				       get_number(source, "ConfigCode");
	}
	events->items =
		reallocarray(events->items, events->count + 1, sizeof(event));
	if (!events->items)
		err(1, "reallocarray");
	events->items[events->count++] = event;
}

static void find_files(const char *folder, const char *model, glob_t *paths)
{
	char pattern[PATH_MAX];
	int error;

	snprintf(pattern, sizeof(pattern), "%s/%s/*.json", folder, model);
	error = glob(pattern, GLOB_ERR, NULL, paths);
	if (error && (*model != '.' || error != GLOB_NOMATCH))
		errx(1, "cannot read %s", pattern);
}

/* Parses a file into *list. Returns its length, or 0 if it is not an array. */
static size_t read_list(const char *path, json_object **list)
{
	*list = json_object_from_file(path);
	if (!*list)
		errx(1, "%s: %s", path,
		     one_line(json_util_get_last_err() ?: ""));
	return json_object_is_type(*list, json_type_array) ?
		       json_object_array_length(*list) :
		       0;
}

static void upper_name(const char *name, char key[PMC_TABLE_NAME_MAX])
{
	snprintf(key, PMC_TABLE_NAME_MAX, "%s", name);
	for (; *key; key++)
		*key = toupper((unsigned char)*key);
}

/* Reads the standard events in the architecture's own folder, keyed by name. */
static json_object *read_standard(const char *arch_path)
{
	json_object *by_name = json_object_new_object();
	char key[PMC_TABLE_NAME_MAX];
	glob_t paths = { 0 };

	find_files(arch_path, ".", &paths);
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		json_object *list;
		size_t count = read_list(paths.gl_pathv[i], &list);

		for (size_t j = 0; j < count; j++) {
			struct source item = { .own = json_object_array_get_idx(
						       list, j) };

			upper_name(*get(&item, "EventName") ?
					   get(&item, "EventName") :
					   get(&item, "MetricName"),
				   key);
			json_object_object_add(by_name, key,
					       json_object_get(item.own));
		}
		json_object_put(list);
	}
	globfree(&paths);
	return by_name;
}

static void read_file(const char *path, json_object *standard, bool is_x86,
		      struct events *events)
{
	const char *file = strrchr(path, '/') + 1;
	char topic[NAME_MAX], key[PMC_TABLE_NAME_MAX];
	json_object *list;
	size_t count = read_list(path, &list);

	snprintf(topic, sizeof(topic), "%.*s", (int)strcspn(file, "."), file);
	for (size_t i = 0; i < count; i++) {
		struct source source = { path,
					 json_object_array_get_idx(list, i),
					 NULL };

		upper_name(get(&source, "ArchStdEvent"), key);
		if (*key &&
		    !json_object_object_get_ex(standard, key, &source.standard))
			errx(1, "%s: no standard event is named %s", path, key);
		if (*get(&source, "EventName"))
			add_event(&source, topic, is_x86, events);
	}
	json_object_put(list);
}

void read_model(const char *arch_path, const char *model, bool is_x86,
		struct events *events)
{
	json_object *standard = read_standard(arch_path);
	glob_t paths = { 0 };

	find_files(arch_path, model, &paths);
	for (size_t i = 0; i < paths.gl_pathc; i++)
		if (!strstr(strrchr(paths.gl_pathv[i], '/'), "-metrics"))
			read_file(paths.gl_pathv[i], standard, is_x86, events);
	globfree(&paths);
	json_object_put(standard);
}
