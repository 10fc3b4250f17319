/* SPDX-License-Identifier: BSD-2-Clause */
/* Names from the programs being measured, and warnings that contain them. */
#ifndef STAT_TEXT_H
#define STAT_TEXT_H

#include <libpmcstat.h>

/* Longer names are cut when they are written, and are not demangled. */
#define STAT_NAME_BYTES 8192

/* Writes text after passing it through pmcstat_safe_text(). */
void stat_put_text(FILE *out, const char *text);

/* The callback of the library's user that receives warnings, and its context. */
struct stat_warning_sink {
	pmcstat_limit_fn *warning_fn;
	void *context;
};

/* Passes one warning to sink. Its problem is formatted, and then made safe. */
__attribute__((format(printf, 5, 6))) void
stat_warn(const struct stat_warning_sink *sink, enum pmcstat_limit_kind kind,
	  uint64_t count, const char *remedy, const char *format, ...);

/* Demangles a C++ or Rust symbol into buffer and returns that; else symbol. */
const char *stat_demangle(const char *symbol, char buffer[STAT_NAME_BYTES]);

/*
 * Whether the frame at index in a sample is a return address, as all are but
 * the first kernel frame and the first user frame. A return address may lie
 * past the end of its function, so the byte before it is the one to look up.
 */
static inline bool stat_frame_is_return(size_t index, size_t nr_kernel)
{
	return index && index != nr_kernel;
}

#endif /* STAT_TEXT_H */
