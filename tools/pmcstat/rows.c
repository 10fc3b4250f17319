// SPDX-License-Identifier: BSD-2-Clause
/* Formats one row of counts for each interval of pmcstat -p and -s. */
#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>

#include <pmc_event.h>

#include "base/json.h"
#include "common/text.h"
#include "rows.h"

#define ROWS_PER_HEADER 256
#define BITS_PER_DIGIT	3.32193
#define LABEL_MAX	(PMC_EVENT_SPEC_MAX + 16)

static bool is_column(const struct counter *counter)
{
	return PMC_IS_COUNTING_MODE(counter->event->mode);
}

static uint64_t value_of(const struct counter *counter)
{
	return counter->count -
	       (counter->event->cumulative ? 0 : counter->previous);
}

/*
 * Makes a column's label, and returns its length. The event's spec is cut at
 * the first character that is in ends.
 */
static int make_label(char *label, const struct counter *counter,
		      const char *ends)
{
	const char *spec = counter->event->spec;
	int length = (int)strcspn(spec, ends);

	if (PMC_IS_VIRTUAL_MODE(counter->event->mode))
		snprintf(label, LABEL_MAX, "p/%.*s", length, spec);
	else
		snprintf(label, LABEL_MAX, "s/%02d/%.*s", counter->cpu, length,
			 spec);
	text_clean(label);
	return (int)strlen(label);
}

static int column_width(const struct counter *counter, char *label)
{
	int length = make_label(label, counter, ", \t\r\n"), digits;
	uint32_t bits = 64;

	pmc_width(counter->id, &bits);
	digits = (int)(bits / BITS_PER_DIGIT) + 1;
	return length > digits ? length : digits;
}

static unsigned int rows_per_header(FILE *out)
{
	struct winsize window;

	if (ioctl(fileno(out), TIOCGWINSZ, &window) || window.ws_row < 2)
		return ROWS_PER_HEADER;
	return window.ws_row - 1;
}

static void print_header(const struct rows *rows)
{
	char label[LABEL_MAX];

	fputs("# ", rows->out);
	for_each_counter(counter, rows->counters)
		if (is_column(counter))
			fprintf(rows->out, "%*s ", column_width(counter, label),
				label);
	putc('\n', rows->out);
}

static void print_columns(struct rows *rows)
{
	char label[LABEL_MAX];
	int indent = 2;

	if (!rows->printed ||
	    rows->since_header >= rows_per_header(rows->out)) {
		print_header(rows);
		rows->since_header = 0;
	}
	rows->since_header++;
	for_each_counter(counter, rows->counters) {
		if (!is_column(counter))
			continue;
		fprintf(rows->out, "%*" PRIu64 " ",
			column_width(counter, label) + indent,
			value_of(counter));
		indent = 0;
	}
}

static void print_csv(const struct rows *rows, double seconds)
{
	char label[LABEL_MAX];

	if (!rows->printed) {
		fputs("time", rows->out);
		for_each_counter(counter, rows->counters) {
			if (!is_column(counter))
				continue;
			make_label(label, counter, "\r\n");
			putc(',', rows->out);
			text_put_csv(rows->out, label);
		}
		putc('\n', rows->out);
	}
	fprintf(rows->out, "%.6f", seconds);
	for_each_counter(counter, rows->counters)
		if (is_column(counter))
			fprintf(rows->out, ",%" PRIu64, value_of(counter));
}

static void print_json_count(struct stat_json *json,
			     const struct counter *counter)
{
	stat_json_begin_object(json, NULL);
	stat_json_string(json, "event", counter->event->spec);
	if (PMC_IS_VIRTUAL_MODE(counter->event->mode))
		stat_json_null(json, "cpu");
	else
		stat_json_int(json, "cpu", counter->cpu);
	stat_json_uint(json, "value", value_of(counter));
	stat_json_uint(json, "total", counter->count);
	stat_json_bool(json, "complete", !counter->incomplete);
	stat_json_bool(json, "user_only", counter->user_only);
	stat_json_end_object(json);
}

static void print_json(const struct rows *rows, double seconds, bool last)
{
	struct stat_json json = { .out = rows->out };

	stat_json_begin_object(&json, NULL);
	stat_json_format(&json, "time", "%.6f", seconds);
	stat_json_bool(&json, "last", last);
	stat_json_begin_array(&json, "counts");
	for_each_counter(counter, rows->counters)
		if (is_column(counter))
			print_json_count(&json, counter);
	stat_json_end_array(&json);
	stat_json_end_object(&json);
}

bool rows_print(struct rows *rows, uint64_t elapsed_ns, bool last)
{
	double seconds = (double)elapsed_ns / NSEC_PER_SEC;

	/* The live dump of -E and -W writes here too, from its own thread. */
	flockfile(rows->out);
	if (rows->options->given[OPT_JSON])
		print_json(rows, seconds, last);
	else if (rows->options->given[OPT_CSV])
		print_csv(rows, seconds);
	else
		print_columns(rows);
	putc('\n', rows->out);
	funlockfile(rows->out);
	rows->printed++;
	return !fflush(rows->out);
}
