// SPDX-License-Identifier: BSD-2-Clause
/* Makes untrusted text safe to print, formats warnings, and demangles symbols. */
#include "text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

/* Without this, libiberty declares a basename() of its own. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "utf8.h"

char *pmcstat_safe_text(char *buffer, size_t size, const char *text)
{
	size_t used = 0;

	while (*text) {
		size_t length;
		bool safe;

		if (*text >= ' ' && *text <= '~' && used + 1 < size) {
			buffer[used++] = *text++;
			continue;
		}
		length = stat_utf8_next(text, &safe);
		if (used + (safe ? length : 1) >= size)
			break;
		for (size_t i = 0; i < (safe ? length : 1); i++)
			buffer[used++] = safe ? text[i] : '?';
		text += length;
	}
	buffer[used] = '\0';
	return buffer;
}

void stat_put_text(FILE *out, const char *text)
{
	char safe[STAT_NAME_BYTES];

	fputs(pmcstat_safe_text(safe, sizeof(safe), text), out);
}

void stat_warn(const struct stat_warning_sink *sink,
	       enum pmcstat_limit_kind kind, uint64_t count, const char *remedy,
	       const char *format, ...)
{
	char problem[STAT_NAME_BYTES];
	struct pmcstat_limit limit = { kind, count, problem, remedy };
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(problem, sizeof(problem), format, arguments);
	va_end(arguments);
	pmcstat_safe_text(problem, sizeof(problem), problem);
	sink->warning_fn(sink->context, &limit);
}

struct demangling {
	char *buffer;
	size_t used;
	jmp_buf too_long;
};

/*
 * Appends a piece of the demangler's output. A short symbol can expand
 * exponentially, and a longjmp() is the only way to stop the demangler.
 */
static void collect(const char *text, size_t length, void *context)
{
	struct demangling *out = context;

	if (length >= STAT_NAME_BYTES - out->used)
		longjmp(out->too_long, 1);
	memcpy(out->buffer + out->used, text, length);
	out->used += length;
	out->buffer[out->used] = '\0';
}

static bool demangle(const char *symbol, struct demangling *out)
{
	if (setjmp(out->too_long))
		return false;
	/* Rust's older symbols are valid C++ ones, so Rust goes first. */
	if (rust_demangle_callback(symbol, 0, collect, out))
		return true;
	out->used = 0;
	/* Leave out return types, which would push the name out of a column. */
	return cplus_demangle_v3_callback(
		symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP, collect, out);
}

const char *stat_demangle(const char *symbol, char buffer[STAT_NAME_BYTES])
{
	struct demangling out = { .buffer = buffer };

	if (symbol[0] != '_' || (symbol[1] != 'Z' && symbol[1] != 'R'))
		return symbol;
	return demangle(symbol, &out) && out.used ? buffer : symbol;
}
