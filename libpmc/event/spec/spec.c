// SPDX-License-Identifier: BSD-2-Clause
/* Parses an event spec, whose syntax is name[,qualifier[=value]]... */
#include "event/spec/spec.h"
#include "event/text.h"

#include <stdlib.h>
#include <string.h>

enum kind {
	FLAG,
	SWITCH,
	NUMBER,
	MASK,
	WORD
};

static const struct qualifier {
	const char *name;
	enum kind kind;
	uint32_t target; /* a HWPMC_F_* for FLAG, else an enum pmc_field */
	uint64_t max;
} qualifiers[] = {
	{ "usr", FLAG, HWPMC_F_USER, 0 },
	{ "os", FLAG, HWPMC_F_KERNEL, 0 },
	{ "precise", FLAG, HWPMC_F_PRECISE, 0 },
	{ "irqoff", FLAG, HWPMC_F_IRQOFF, 0 },
	{ "edge", SWITCH, PMC_FIELD_EDGE, 1 },
	{ "inv", SWITCH, PMC_FIELD_INV, 1 },
	{ "anythread", SWITCH, PMC_FIELD_ANYTHREAD, 1 },
	{ "any", SWITCH, PMC_FIELD_ANYTHREAD, 1 },
	{ "duration", SWITCH, PMC_FIELD_DURATION, 1 },
	{ "cmask", NUMBER, PMC_FIELD_CMASK, 0xff },
	{ "count", NUMBER, PMC_FIELD_CMASK, 0xff },
	{ "umask", MASK, PMC_FIELD_UMASK, 0xff },
	{ "mask", MASK, PMC_FIELD_UMASK, 0xff },
	{ "unitmask", MASK, PMC_FIELD_UMASK, 0xff },
	{ "event", NUMBER, PMC_FIELD_EVENT, UINT64_MAX },
	{ "config", NUMBER, PMC_FIELD_CONFIG, UINT64_MAX },
	{ "config1", NUMBER, PMC_FIELD_CONFIG1, UINT64_MAX },
	{ "offcore_rsp", NUMBER, PMC_FIELD_CONFIG1, UINT64_MAX },
	{ "frontend", NUMBER, PMC_FIELD_CONFIG1, 0xffffff },
	{ "ldlat", NUMBER, PMC_FIELD_CONFIG1, 0xffff },
	{ "unit", WORD, PMC_FIELD_UNIT, 0 },
	{ "core", WORD, PMC_FIELD_CORE_TYPE, 0 },
};

#define CLASS_PREFIX(name, value, text) { #name, value },
static const struct {
	const char *name;
	int class_id;
} prefixes[] = { HWPMC_CLASSES(CLASS_PREFIX) };

static char *trim(char *text)
{
	char *end = strchr(text, '\0');

	while (end > text && end[-1] == ' ')
		*--end = '\0';
	return text + strspn(text, " ");
}

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static int parse_number(const struct qualifier *qualifier, const char *text,
			uint64_t *value)
{
	bool hex = !strncasecmp(text, "0x", 2);
	char *end;

	errno = 0;
	*value = strtoull(text, &end, hex ? 16 : 10);
	/* 010 is 8 to FreeBSD, 10 to perf and 16 in a manual. */
	if (!is_digit(*text) || *end || (!hex && *text == '0' && *value > 7))
		return pmc_fail(
			EINVAL,
			"\"%.40s\" is not a number for %s; write it like 192 or 0xc0",
			text, qualifier->name);
	if (errno || *value > qualifier->max)
		return pmc_fail(EINVAL,
				"%s=%.40s is too large; the most is 0x%llx",
				qualifier->name, text,
				(unsigned long long)qualifier->max);
	return 0;
}

static int parse_word(const struct qualifier *qualifier, const char *text,
		      uint64_t *value)
{
	if (qualifier->target == PMC_FIELD_UNIT) {
		*value = pmc_name_equal(text, "l3") ? HWPMC_UNIT_L3 :
						      HWPMC_UNIT_DF;
		if (*value == HWPMC_UNIT_L3 || pmc_name_equal(text, "df"))
			return 0;
		return pmc_fail(EINVAL,
				"there is no unit \"%.40s\"; write l3 or df",
				text);
	}
	for (*value = PMC_CORE_PERFORMANCE; pmc_core_type_word(*value);
	     ++*value)
		if (pmc_name_equal(text, pmc_core_type_word(*value)))
			return 0;
	return pmc_fail(
		EINVAL,
		"there is no type of core \"%.40s\"; write performance, efficiency or low-power",
		text);
}

static int set_field(struct pmc_spec *spec, const struct qualifier *qualifier,
		     const char *text)
{
	enum pmc_field field = qualifier->target;
	bool words = qualifier->kind == MASK && text && !is_digit(*text);
	uint64_t value = 1;

	if (text ? !*text : qualifier->kind != SWITCH)
		return pmc_fail(EINVAL, "%s needs a value; write %s=N",
				qualifier->name, qualifier->name);
	if (text && !words &&
	    (qualifier->kind == WORD ? parse_word : parse_number)(qualifier,
								  text, &value))
		return -1;
	if (spec->given[field] &&
	    (words || spec->values[field] != value ||
	     (qualifier->kind == MASK && spec->mask_words)))
		return pmc_fail(EINVAL,
				"%s contradicts the %s before it; keep one",
				qualifier->name, spec->given[field]);
	if (words)
		spec->mask_words = text;
	spec->given[field] = qualifier->name;
	spec->values[field] = value;
	return 0;
}

static int parse_qualifier(struct pmc_spec *spec, char *field)
{
	const char *key = trim(strsep(&field, "="));
	const char *value = field ? trim(field) : NULL;

	if (!*key && !value)
		return 0;
	for (size_t i = 0; i < PMC_ARRAY_SIZE(qualifiers); i++) {
		const struct qualifier *qualifier = &qualifiers[i];

		if (!pmc_name_equal(key, qualifier->name))
			continue;
		if (qualifier->kind != FLAG)
			return set_field(spec, qualifier, value);
		spec->flags |= qualifier->target;
		return value ? pmc_fail(EINVAL,
					"%s takes no value; write it alone",
					qualifier->name) :
			       0;
	}
	return pmc_fail(
		EINVAL,
		"unknown qualifier \"%.40s\"; use usr, os, precise, irqoff, edge, inv, anythread, cmask=N or umask=N, and give each event an option of its own",
		key);
}

static void split_prefix(struct pmc_spec *spec)
{
	spec->name = spec->label;
	for (size_t i = 0; i < PMC_ARRAY_SIZE(prefixes); i++) {
		const char *rest =
			pmc_name_after(spec->label, prefixes[i].name);

		if (rest) {
			spec->name = rest;
			spec->class_id = prefixes[i].class_id;
		}
	}
}

int pmc_spec_parse(const char *text, struct pmc_spec *spec)
{
	char *rest = spec->text;
	char *first;

	memset(spec, 0, sizeof(*spec));
	spec->class_id = -1;
	if (pmc_event_clean("event", text ?: "", spec->text,
			    sizeof(spec->text)))
		return -1;
	first = trim(strsep(&rest, ","));
	if (!*first)
		return pmc_fail(
			EINVAL,
			"the event has no name; try instructions, or list the names with pmcstat -L");
	spec->label = first;
	split_prefix(spec);
	if (strchr(first, '=')) {
		if (parse_qualifier(spec, first + (spec->name - first)))
			return -1;
		spec->name = NULL;
		spec->label = "the raw event";
	}
	while (rest)
		if (parse_qualifier(spec, strsep(&rest, ",")))
			return -1;

	if (!!spec->name + !!spec->given[PMC_FIELD_EVENT] +
		    !!spec->given[PMC_FIELD_CONFIG] !=
	    1)
		return pmc_fail(
			EINVAL,
			"an event is given by exactly one of a name, event=N and config=N: see pmc.events(7)");
	return 0;
}
