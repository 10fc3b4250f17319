// SPDX-License-Identifier: BSD-2-Clause
/*
 * Turns pmcstat's options into a profile's, feeds the profile a log, and writes
 * each report through its libpmcstat writer.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "analysis.h"
#include "common/progress.h"
#include "common/stream.h"
#include "gmon.h"
#include "resolve.h"
#include "top.h"

static int (*const writers[NR_REPORTS])(struct pmcstat_profile *, FILE *) = {
	[REPORT_CALLGRAPH] = pmcstat_write_callgraph,
	[REPORT_CALLTREE] = pmcstat_write_callgrind,
	[REPORT_FOLDED] = pmcstat_write_folded,
	[REPORT_PPROF] = pmcstat_write_pprof,
	[REPORT_FLAMEGRAPH] = pmcstat_write_flamegraph,
	[REPORT_GMON_MAP] = pmcstat_write_gmon_map,
};

static int on_sample(void *context, const struct pmcstat_stack *sample)
{
	struct analysis *analysis = context;

	if (analysis->leaves)
		resolve_leaf(analysis->leaves, sample);
	if (analysis->frames)
		resolve_frames(analysis->frames, sample);
	if (analysis->top)
		top_note_sample(analysis->top, sample);
	return 0;
}

static bool wants_only_callgraph(const struct options *options)
{
	for (size_t i = 0; i < NR_REPORTS; i++)
		if (options->reports[i] && i != REPORT_CALLGRAPH)
			return false;
	return !options_any(options, "gT");
}

static uint32_t profile_flags(const struct options *options)
{
	const unsigned int *given = options->given;

	return PMCSTAT_F_AS_ASKED | (given['a'] ? PMCSTAT_F_LINES : 0) |
	       (given[OPT_INLINE] ? PMCSTAT_F_INLINE : 0) |
	       (given['A'] ? PMCSTAT_F_ADDRESSES : 0) |
	       (given['I'] ? PMCSTAT_F_OFFSETS : 0) |
	       (given['e'] ? PMCSTAT_F_WIDE_GMON : 0) |
	       (given[OPT_WEIGHTS] ? PMCSTAT_F_WEIGHTS : 0) |
	       (wants_only_callgraph(options) ? PMCSTAT_F_SHALLOW : 0) |
	       (options->thread ? PMCSTAT_F_TID : 0);
}

void analysis_open(struct analysis *analysis, const struct options *options,
		   struct files *files)
{
	const struct cpu_list *filter = &options->sticky.cpus;
	struct pmcstat_options wanted = {
		.flags = profile_flags(options),
		.depth = options->depth,
		.root = options->root,
		.tid = options->thread,
		.from_ns = options->from_ns,
		.to_ns = options->to_ns,
		.sample = options_any(options, "maT") ? on_sample : NULL,
		.context = analysis,
	};
	uint32_t *cpus = NULL;

	if (options->log_in && !filter->all)
		for (uint32_t cpu = 0; cpu < CPUS_MAX; cpu++)
			if (cpu_list_has(filter, cpu))
				*APPEND(cpus, wanted.nr_cpus) = cpu;
	wanted.cpus = cpus;
	*analysis = (struct analysis){
		.options = options,
		.text = files->text,
		.reports = files->reports,
		.profile = profile_open(&wanted),
	};
	free(cpus);
	if (options->given['T'])
		analysis->top =
			top_open(options, analysis->profile, files->text);
}

static FILE *open_sample_list(struct output *output)
{
	if (!output->path)
		return NULL;
	output_must(output_create(output));
	output_must(output_commit(output));
	return output->stream;
}

/*
 * The reports of -m and -a list each sample, so they are written while the log
 * is read.
 */
static void open_sample_lists(struct analysis *analysis)
{
	analysis->leaves = open_sample_list(&analysis->reports[REPORT_LEAVES]);
	analysis->frames = open_sample_list(&analysis->reports[REPORT_FRAMES]);
}

/*
 * The outputs are committed at the first record, so a log without records needs
 * that done at its end. Only a log that -R reads has an output of its own to
 * commit.
 */
static void start_without_records(struct analysis *analysis,
				  struct logfile *log)
{
	if (log->output) {
		for (size_t i = 0; i < NR_REPORTS; i++)
			logfile_keep_old_output(log, &analysis->reports[i]);
		logfile_keep_old_output(log, log->output);
		output_must(output_commit(log->output));
	}
	open_sample_lists(analysis);
}

static bool has_failed(FILE *file)
{
	return file && ferror(file);
}

void analysis_read(struct analysis *analysis, struct logfile *log)
{
	struct pmcstat_profile *profile = analysis->profile;

	if (analysis->top)
		top_watch_log(analysis->top, log);
	else if (!log->is_stream || analysis->options->log_in)
		progress_enable();
	for_each_record(record, log) {
		if (log->records == 1)
			open_sample_lists(analysis);
		profile_check(profile, pmcstat_profile_add(profile, record));
		if (has_failed(analysis->leaves) ||
		    has_failed(analysis->frames))
			break;
	}
	if (!log->records && analysis->top)
		top_hide(analysis->top);
	logfile_require_log(log);
	if (!log->records)
		start_without_records(analysis, log);
	profile_check(profile, pmcstat_profile_flush(profile));
	if (analysis->top)
		top_finish(analysis->top);
}

static int write_report(struct analysis *analysis, enum report report,
			bool is_private)
{
	struct output *output = &analysis->reports[report];
	int status, error = 0;

	progress_clear();
	output->is_private |= is_private;
	status = output_create(output);
	if (status)
		return status;
	if (writers[report] &&
	    writers[report](analysis->profile, output->stream))
		error = errno;
	progress_clear();
	if (!error)
		return output_close(output);
	if (ferror(output->stream)) {
		status = stream_write_failed(output->path, error);
	} else {
		error_line("%s", pmcstat_profile_error(analysis->profile));
		status = EX_SOFTWARE;
	}
	output_abandon(output);
	return status;
}

/*
 * Chooses where the statistics go. They may follow a call graph or a gmon map
 * on standard output, but would corrupt any other format there, or the rows of
 * counters.
 */
static FILE *statistics_stream(const struct analysis *analysis)
{
	for (size_t i = 0; i < NR_REPORTS; i++)
		if (analysis->text == stdout && analysis->reports[i].path &&
		    analysis->reports[i].way == OUTPUT_STANDARD &&
		    i != REPORT_CALLGRAPH && i != REPORT_GMON_MAP)
			return stderr;
	if (!analysis->options->log_in && options_any(analysis->options, "ps"))
		return stderr;
	return analysis->text;
}

static void print_statistics(const struct analysis *analysis, FILE *out)
{
	struct pmcstat_statistics all = { .size = sizeof(all) };
	const struct {
		const char *name;
		const uint64_t *value;
	} rows[] = {
		{ "#exec/a.out", &all.exec_aout },
		{ "#exec/elf", &all.exec_elf },
		{ "#exec/unknown", &all.exec_unknown },
		{ "#exec handling errors", &all.exec_errors },
		{ "#samples/total", &all.samples_total },
		{ "#samples/unclaimed", &all.samples_unclaimed },
		{ "#samples/unknown-object", &all.samples_unknown_object },
		{ "#samples/unknown-function", &all.samples_unknown_function },
		{ "#callchain/dubious-frames", &all.dubious_frames },
	};

	profile_check(analysis->profile,
		      pmcstat_profile_statistics(analysis->profile, &all));
	progress_clear();
	fputs("CONVERSION STATISTICS:\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		if (*rows[i].value || analysis->options->verbosity > 1)
			fprintf(out, " %-40s %" PRIu64 "\n", rows[i].name,
				*rows[i].value);
	fflush(out);
	if (!all.samples_total)
		warning("there are no samples to report; run for longer, sample more often with -n, or check the filters");
}

static int write_reports(struct analysis *analysis, bool is_private)
{
	const struct options *options = analysis->options;
	FILE *statistics = statistics_stream(analysis);
	int status =
		options->given['g'] ?
			gmon_write(options, analysis->profile, is_private) :
			0;

	if (options->given['g'] && !options->given['M'] &&
	    options->verbosity > 1)
		pmcstat_write_gmon_map(analysis->profile, statistics);
	for (enum report i = 0; i < NR_REPORTS; i++)
		if (analysis->reports[i].path)
			status = write_report(analysis, i, is_private) ?:
									 status;
	if (options->verbosity && !status)
		print_statistics(analysis, statistics);
	return status;
}

int analysis_finish(struct analysis *analysis, struct logfile *log)
{
	int status = write_reports(analysis, log->is_private);

	if (analysis->options->verbosity && !status)
		profile_print_warnings(analysis->profile, NULL);
	status = logfile_close(log) ?: status;
	if (analysis->top)
		top_close(analysis->top);
	pmcstat_profile_close(analysis->profile);
	return status;
}
