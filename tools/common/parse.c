// SPDX-License-Identifier: BSD-2-Clause
/* Parses the numbers, sizes, times and lists in the tools' options. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "parse.h"

#define BLANKS	    " \t\r\n"
#define SECONDS_MAX 1e9

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, BLANKS);
}

/* Reads a number at *text and steps over it. */
static bool take_number(const char **text, uint64_t *value)
{
	const char *start = skip_blanks(*text);
	char *end;

	if (!isdigit((unsigned char)*start))
		return false;
	errno = 0;
	*value = strtoull(start, &end, strncasecmp(start, "0x", 2) ? 10 : 16);
	*text = end;
	return !errno;
}

bool scan_number(const char *text, uint64_t *value)
{
	return take_number(&text, value) && !*skip_blanks(text);
}

static bool scan_real(const char *text, double *value)
{
	char *end;

	*value = strtod(text, &end);
	return end != text && !*skip_blanks(end) && isfinite(*value);
}

uint64_t parse_number(const char *option, const char *text, uint64_t least,
		      uint64_t most)
{
	uint64_t value;

	if (!scan_number(text, &value) || value < least || value > most)
		refuse("%s takes a whole number from %" PRIu64 " to %" PRIu64
		       ", not \"%s\"",
		       option, least, most, text);
	return value;
}

static bool scan_bytes(const char *text, uint64_t *value)
{
	static const char units[] = "kmg";
	const char *unit;

	if (!take_number(&text, value) || *value > UINT32_MAX)
		return false;
	text = skip_blanks(text);
	unit = *text ? strchr(units, tolower((unsigned char)*text)) : NULL;
	if (unit) {
		*value <<= 10 * (unit - units + 1);
		text++;
		text += strspn(text, "iIbB");
	}
	return !*skip_blanks(text);
}

uint64_t parse_bytes(const char *option, const char *text, uint64_t least,
		     uint64_t most)
{
	uint64_t value;

	if (!scan_bytes(text, &value) || value < least || value > most)
		refuse("%s takes a size from %" PRIu64 "k to %" PRIu64
		       "M, not \"%s\"",
		       option, least >> 10, most >> 20, text);
	return value;
}

double parse_percent(const char *option, const char *text)
{
	double value;

	if (!scan_real(text, &value) || value < 0 || value > 100)
		refuse("%s takes a percentage from 0 to 100, not \"%s\"",
		       option, text);
	return value;
}

uint64_t parse_seconds(const char *option, const char *text)
{
	double seconds;

	if (!scan_real(text, &seconds) || seconds < 0 || seconds > SECONDS_MAX)
		refuse("%s takes seconds, such as 5 or 0.25, not \"%s\"",
		       option, text);
	return (uint64_t)(seconds * NSEC_PER_SEC + 0.5);
}

uint64_t parse_duration(const char *option, const char *text)
{
	uint64_t duration_ns = parse_seconds(option, text);

	if (!duration_ns)
		refuse("%s takes a time above zero, not \"%s\"", option, text);
	return duration_ns;
}

static bool take_cpu_range(const char **text, struct cpu_list *cpus)
{
	uint64_t first, last;

	if (!take_number(text, &first))
		return false;
	last = first;
	if (*skip_blanks(*text) == '-') {
		*text = skip_blanks(*text) + 1;
		if (!take_number(text, &last))
			return false;
	}
	if (first > last || last >= CPUS_MAX)
		return false;
	for (uint64_t cpu = first; cpu <= last; cpu++)
		cpus->bits[cpu / 8] |= 1U << cpu % 8;
	*text += strspn(*text, "," BLANKS);
	return true;
}

void parse_cpus(const char *option, const char *text, struct cpu_list *cpus)
{
	const char *rest = skip_blanks(text);

	*cpus = (struct cpu_list){ .all = *rest == '*' &&
					  !*skip_blanks(rest + 1) };
	if (cpus->all)
		return;
	do {
		if (!take_cpu_range(&rest, cpus))
			refuse("%s takes CPU numbers below %d, such as 0,2,4-7, or *, not \"%s\"",
			       option, CPUS_MAX, text);
	} while (*rest);
}

bool cpu_list_has(const struct cpu_list *cpus, unsigned int cpu)
{
	return cpus->all ||
	       (cpu < CPUS_MAX && cpus->bits[cpu / 8] & 1U << cpu % 8);
}

void parse_list(const char *option, const char *text, char ***items,
		size_t *count)
{
	size_t before = *count;

	for (text += strspn(text, "," BLANKS); *text;
	     text += strspn(text, "," BLANKS)) {
		size_t span = strcspn(text, ","), length = span;

		while (strchr(BLANKS, text[length - 1]))
			length--;
		*APPEND(*items, *count) = must(strndup(text, length));
		text += span;
	}
	if (*count == before)
		refuse("%s takes a list split by commas, and it is empty",
		       option);
}
