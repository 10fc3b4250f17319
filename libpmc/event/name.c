// SPDX-License-Identifier: BSD-2-Clause
/* Compares event names, ignoring case and the kind of separator. */
#include "name.h"

#include <string.h>
#include <sys/param.h>

#define SEPARATOR  '_'
#define FOLDED_MAX 128

static bool is_separator(char c)
{
	return c == '_' || c == '.' || c == '-' || c == ' ' || c == ':';
}

/*
 * Consumes the next character, and returns it in lower case. A run of
 * separators gives SEPARATOR, and the end gives 0.
 */
static unsigned char next(const char **cursor)
{
	unsigned char c = **cursor;

	if (is_separator(c)) {
		while (is_separator(**cursor))
			++*cursor;
		return SEPARATOR;
	}
	if (c)
		++*cursor;
	return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

int pmc_name_compare(const char *a, const char *b)
{
	for (;;) {
		int x = next(&a);
		int y = next(&b);

		if (x != y || !x)
			return x - y;
	}
}

static const char *skip_prefix(const char *name, const char *prefix)
{
	while (*prefix)
		if (next(&prefix) != next(&name))
			return NULL;
	return name;
}

bool pmc_name_contains(const char *name, const char *text)
{
	while (!skip_prefix(name, text))
		if (!next(&name))
			return false;
	return true;
}

const char *pmc_name_after(const char *name, const char *prefix)
{
	name = skip_prefix(name, prefix);
	return name && next(&name) == SEPARATOR && *name ? name : NULL;
}

static size_t fold(const char *name, unsigned char folded[FOLDED_MAX])
{
	size_t length = 0;

	while (*name && length < FOLDED_MAX)
		folded[length++] = next(&name);
	return length;
}

unsigned int pmc_name_distance(const char *a, const char *b)
{
	unsigned char x[FOLDED_MAX], y[FOLDED_MAX];
	unsigned int rows[3][FOLDED_MAX + 1] = { 0 };
	size_t nx = fold(a, x), ny = fold(b, y);

	for (size_t j = 0; j <= ny; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= nx; i++) {
		unsigned int *row = rows[i % 3];
		const unsigned int *up = rows[(i + 2) % 3];
		const unsigned int *up2 = rows[(i + 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= ny; j++) {
			row[j] = MIN(MIN(up[j], row[j - 1]) + 1,
				     up[j - 1] + (x[i - 1] != y[j - 1]));
			if (i > 1 && j > 1 && x[i - 1] == y[j - 2] &&
			    x[i - 2] == y[j - 1])
				row[j] = MIN(row[j], up2[j - 2] + 1);
		}
	}
	return rows[nx % 3][ny];
}
