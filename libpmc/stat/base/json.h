/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A streaming JSON writer. Each call writes one value, or the start or end of
 * one, and the writer supplies the commas. Errors are left in the stream, for
 * ferror(). The tools link json.c too, so it may use only utf8.c and the C
 * library.
 *
 * key is the member's name inside an object, and NULL anywhere else. It is not
 * escaped, so it must be a constant of the program.
 */
#ifndef STAT_JSON_H
#define STAT_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Set out and any options, and leave the rest zero. It writes one document. */
struct stat_json {
	FILE *out;
	bool is_spaced; /* Put a space after each comma and colon. */
	bool is_in_html; /* Escape what could end a <script> element. */
	bool needs_comma;
};

#pragma GCC visibility push(hidden)

void stat_json_begin_object(struct stat_json *json, const char *key);
void stat_json_end_object(struct stat_json *json);
void stat_json_begin_array(struct stat_json *json, const char *key);
void stat_json_end_array(struct stat_json *json);

/*
 * text may be untrusted. An unsafe ASCII character is escaped, and each byte of
 * any other unsafe character becomes U+FFFD.
 */
void stat_json_string(struct stat_json *json, const char *key,
		      const char *text);
void stat_json_uint(struct stat_json *json, const char *key, uint64_t value);
void stat_json_int(struct stat_json *json, const char *key, int64_t value);
void stat_json_bool(struct stat_json *json, const char *key, bool value);
void stat_json_null(struct stat_json *json, const char *key);

/*
 * Writes a number in a notation of the caller's choice. The result is not
 * escaped, so it must be a valid value.
 */
__attribute__((format(printf, 3, 4))) void stat_json_format(
	struct stat_json *json, const char *key, const char *format, ...);

#pragma GCC visibility pop

#endif /* STAT_JSON_H */
