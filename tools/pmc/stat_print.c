// SPDX-License-Identifier: BSD-2-Clause
/* Works out pmc stat's means and ratios, and prints them as text, CSV or JSON. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "common/text.h"
#include "stat.h"

#define TAB_COLUMNS  8
#define RATIO_COLUMN 40

struct row {
	const char *label;
	const struct series *series;
	bool is_time, incomplete;
	const char *unit; /* of the ratio; NULL if there is none */
	double ratio;
};

struct table {
	struct row *rows;
	size_t count;
};

/* The event that each default event is divided by, to give its ratio. */
static const struct {
	enum stat_role base;
	double scale;
	const char *unit;
} ratios[ROLE_NAMED + 1] = {
	[ROLE_INSTRUCTIONS] = { ROLE_CYCLES, 1, " inst/cycle" },
	[ROLE_BRANCH_MISSES] = { ROLE_BRANCHES, 100, "%" },
	[ROLE_CACHE_REFERENCES] = { ROLE_INSTRUCTIONS, 1, " refs/inst" },
	[ROLE_CACHE_MISSES] = { ROLE_CACHE_REFERENCES, 100, "%" },
};

void series_add(struct series *series, uint64_t value)
{
	double deviation = (double)value - series->mean;

	series->runs++;
	series->sum += value;
	series->mean += deviation / (double)series->runs;
	series->squares += deviation * ((double)value - series->mean);
}

static uint64_t series_mean(const struct series *series)
{
	return (series->sum + series->runs / 2) / series->runs;
}

static double series_deviation(const struct series *series)
{
	if (series->runs < 2)
		return 0;
	return sqrt(series->squares / (double)(series->runs - 1));
}

static void set_ratio(struct row *row, const struct series *base, double scale,
		      const char *unit)
{
	if (!base->sum)
		return;
	row->ratio = scale * row->series->mean / base->mean;
	row->unit = unit;
}

static void add_usage(struct table *table, const struct stat_results *results,
		      enum stat_usage usage)
{
	static const char *const labels[NR_USAGES] = {
		"page faults", "voluntary csw", "involuntary csw",
		"real",	       "user",		"sys",
	};
	const struct series *real = &results->usage[USAGE_REAL_NS];
	struct row *row;

	if (!results->usage[usage].runs)
		return;
	row = APPEND(table->rows, table->count);
	row->label = labels[usage];
	row->series = &results->usage[usage];
	row->is_time = usage >= USAGE_REAL_NS;
	if (usage < USAGE_REAL_NS)
		set_ratio(row, real, NSEC_PER_SEC / 1e6, " M/sec");
	else if (usage > USAGE_REAL_NS)
		set_ratio(row, real, 100, "% cpu");
}

static void add_event(struct table *table, const struct stat_results *results,
		      const struct counted_event *event)
{
	struct row *row = APPEND(table->rows, table->count);

	row->label = event->label;
	row->series = &event->series;
	row->incomplete = event->incomplete;
	if (!ratios[event->role].unit || event->incomplete)
		return;
	for_each_stat_event(base, results)
		if (base->role == ratios[event->role].base && !base->left_out &&
		    !base->incomplete)
			set_ratio(row, &base->series, ratios[event->role].scale,
				  ratios[event->role].unit);
}

static void print_text_row(FILE *out, const struct row *row)
{
	uint64_t value = series_mean(row->series);
	uint64_t hundredths =
		(value + NSEC_PER_SEC / 200) / (NSEC_PER_SEC / 100);
	size_t column = 18 + strlen(row->label);

	if (row->is_time)
		fprintf(out, "%13" PRIu64 ".%02" PRIu64 "  ", hundredths / 100,
			hundredths % 100);
	else
		fprintf(out, "%16" PRIu64 "  ", value);
	text_put(out, row->label);
	if (row->unit || row->series->runs > 1) {
		do {
			putc('\t', out);
			column += TAB_COLUMNS - column % TAB_COLUMNS;
		} while (column < RATIO_COLUMN);
		fputs("#\t", out);
	}
	if (row->unit)
		fprintf(out, "%.*f%s%s", row->is_time ? 2 : 3, row->ratio,
			row->unit, row->series->runs > 1 ? " " : "");
	if (row->series->runs > 1)
		fprintf(out, "(+- %.2f%%)",
			row->series->sum ? 100 * series_deviation(row->series) /
						   row->series->mean :
					   0);
	putc('\n', out);
}

/* A row's numbers as CSV and JSON show them. Times are in seconds. */
struct numbers {
	char value[32], deviation[32];
};

static struct numbers format_numbers(const struct row *row)
{
	double deviation = series_deviation(row->series);
	struct numbers text;

	if (row->is_time) {
		snprintf(text.value, sizeof(text.value), "%.6f",
			 row->series->mean / NSEC_PER_SEC);
		snprintf(text.deviation, sizeof(text.deviation), "%.6f",
			 deviation / NSEC_PER_SEC);
	} else {
		snprintf(text.value, sizeof(text.value), "%" PRIu64,
			 series_mean(row->series));
		snprintf(text.deviation, sizeof(text.deviation), "%.1f",
			 deviation);
	}
	return text;
}

static const char *bare_unit(const struct row *row)
{
	return row->unit + (row->unit[0] == ' ');
}

static void print_csv_row(FILE *out, const struct row *row)
{
	struct numbers numbers = format_numbers(row);

	text_put_csv(out, row->label);
	fprintf(out, ",%s,%s", numbers.value, numbers.deviation);
	if (row->unit)
		fprintf(out, ",%.6g,%s", row->ratio, bare_unit(row));
	else
		fputs(",,", out);
	fprintf(out, ",%s\n", row->incomplete ? "false" : "true");
}

static void print_json_row(struct stat_json *json, const struct row *row)
{
	struct numbers numbers = format_numbers(row);

	stat_json_begin_object(json, NULL);
	stat_json_string(json, "event", row->label);
	stat_json_format(json, "value", "%s", numbers.value);
	stat_json_format(json, "stddev", "%s", numbers.deviation);
	if (row->unit) {
		stat_json_format(json, "ratio", "%.6g", row->ratio);
		stat_json_string(json, "ratio_unit", bare_unit(row));
	}
	stat_json_bool(json, "complete", !row->incomplete);
	stat_json_end_object(json);
}

static void print_json(FILE *out, const struct table *table,
		       const struct stat_results *results)
{
	struct stat_json json = { .out = out };

	stat_json_begin_object(&json, NULL);
	stat_json_uint(&json, "runs", results->usage[USAGE_REAL_NS].runs);
	stat_json_bool(&json, "user_only", results->user_only);
	stat_json_begin_array(&json, "counts");
	for (size_t i = 0; i < table->count; i++)
		print_json_row(&json, &table->rows[i]);
	stat_json_end_array(&json);
	stat_json_begin_array(&json, "left_out");
	for_each_stat_event(event, results)
		if (event->left_out)
			stat_json_string(&json, NULL, event->label);
	stat_json_end_array(&json);
	stat_json_end_object(&json);
	putc('\n', out);
}

void stat_print(FILE *out, enum stat_format format,
		const struct stat_results *results)
{
	uint64_t runs = results->usage[USAGE_REAL_NS].runs;
	struct table table = { 0 };

	for (enum stat_usage i = 0; i < USAGE_REAL_NS; i++)
		add_usage(&table, results, i);
	for_each_stat_event(event, results)
		if (!event->left_out)
			add_event(&table, results, event);
	for (enum stat_usage i = USAGE_REAL_NS; i < NR_USAGES; i++)
		add_usage(&table, results, i);

	if (format == STAT_JSON)
		print_json(out, &table, results);
	if (format == STAT_CSV)
		fputs("event,value,stddev,ratio,ratio_unit,complete\n", out);
	for (size_t i = 0; format != STAT_JSON && i < table.count; i++)
		(format == STAT_CSV ? print_csv_row :
				      print_text_row)(out, &table.rows[i]);
	if (format == STAT_TEXT && runs > 1)
		fprintf(out,
			"# the mean of %" PRIu64
			" runs; +- is their standard deviation\n",
			runs);
	fflush(out);
	free(table.rows);
}
