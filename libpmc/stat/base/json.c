// SPDX-License-Identifier: BSD-2-Clause
/* Writes JSON's punctuation, numbers and escaped strings to a stream. */
#include "json.h"

#include <stdarg.h>

#include "utf8.h"

/* Writes what comes before a value, and returns the stream for the value. */
static FILE *begin_value(struct stat_json *json, const char *key)
{
	if (json->needs_comma) {
		putc(',', json->out);
		if (json->is_spaced)
			putc(' ', json->out);
	}
	json->needs_comma = true;
	if (key) {
		putc('"', json->out);
		fputs(key, json->out);
		fputs(json->is_spaced ? "\": " : "\":", json->out);
	}
	return json->out;
}

void stat_json_begin_object(struct stat_json *json, const char *key)
{
	putc('{', begin_value(json, key));
	json->needs_comma = false;
}

void stat_json_end_object(struct stat_json *json)
{
	putc('}', json->out);
	json->needs_comma = true;
}

void stat_json_begin_array(struct stat_json *json, const char *key)
{
	putc('[', begin_value(json, key));
	json->needs_comma = false;
}

void stat_json_end_array(struct stat_json *json)
{
	putc(']', json->out);
	json->needs_comma = true;
}

static void put_escape(FILE *out, unsigned char byte)
{
	if (byte == '"' || byte == '\\')
		fprintf(out, "\\%c", byte);
	else
		fprintf(out, "\\u%04x", byte < 0x80 ? byte : 0xfffd);
}

void stat_json_string(struct stat_json *json, const char *key, const char *text)
{
	const char *special = json->is_in_html ? "\"\\<>&" : "\"\\";
	FILE *out = begin_value(json, key);

	putc('"', out);
	while (*text) {
		size_t span = stat_utf8_safe_span(text, special);

		fwrite(text, 1, span, out);
		text += span;
		if (*text)
			put_escape(out, (unsigned char)*text++);
	}
	putc('"', out);
}

/* A flame graph holds millions of numbers, for which fprintf() is too slow. */
static void put_digits(FILE *out, uint64_t value)
{
	char digits[20], *end = digits + sizeof(digits), *first = end;

	do {
		*--first = (char)('0' + value % 10);
		value /= 10;
	} while (value);
	fwrite(first, 1, end - first, out);
}

void stat_json_uint(struct stat_json *json, const char *key, uint64_t value)
{
	put_digits(begin_value(json, key), value);
}

void stat_json_int(struct stat_json *json, const char *key, int64_t value)
{
	FILE *out = begin_value(json, key);

	if (value < 0)
		putc('-', out);
	put_digits(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void stat_json_bool(struct stat_json *json, const char *key, bool value)
{
	fputs(value ? "true" : "false", begin_value(json, key));
}

void stat_json_null(struct stat_json *json, const char *key)
{
	fputs("null", begin_value(json, key));
}

void stat_json_format(struct stat_json *json, const char *key,
		      const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vfprintf(begin_value(json, key), format, arguments);
	va_end(arguments);
}
