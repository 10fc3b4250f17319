// SPDX-License-Identifier: BSD-2-Clause
/* pmc filter: its options, and the three formats in which it writes a log. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/overwrite.h"
#include "common/parse.h"
#include "common/plugin.h"
#include "common/progress.h"
#include "common/stream.h"
#include "json.h"
#include "pmc/subcommand.h"
#include "resample.h"
#include "sample_filter.h"

static const char help[] =
	"usage: pmc filter [OPTION]... IN OUT\n"
	"Copy a log, keeping the samples that match every list given, and all other\n"
	"records. Lists are split by commas; - is standard input or output.\n"
	"\n"
	"  -e, --events LIST     samples of these events\n"
	"  -p, --pids LIST       of these processes\n"
	"  -t, --lwps LIST       of these threads\n"
	"  -P, --processes LIST  of processes whose name contains one of these\n"
	"  -T, --threads LIST    of threads whose name does\n"
	"  -x, --exclude         drop those samples, and keep the others\n"
	"  -j, --json            write one JSON object for each record\n"
	"  --format FORMAT       write a linux log (the default) or a freebsd one\n"
	"\n"
	"Examples:\n"
	"  pmc filter -P cc1,ld build.log compiler.log\n"
	"  pmc filter -x -p 0 system.log busy.log\n"
	"  pmc filter --format freebsd system.log for-freebsd.log\n";

struct filter {
	struct sample_filter samples;
	enum pmclog_format format;
	bool json, has_format;
	const char *in, *out;
	struct output output;
};

static void parse_ids(const char *option, const char *text, struct ids *ids)
{
	struct words words = { 0 };

	parse_list(option, text, &words.list, &words.count);
	for (size_t i = 0; i < words.count; i++) {
		*APPEND(ids->list, ids->count) = (int32_t)parse_number(
			option, words.list[i], 0, INT32_MAX);
		free(words.list[i]);
	}
	free(words.list);
}

static void parse_words(const char *option, const char *text,
			struct words *words)
{
	parse_list(option, text, &words->list, &words->count);
}

static enum pmclog_format parse_format(const char *text)
{
	if (!strcasecmp(text, "freebsd"))
		return PMCLOG_FORMAT_FREEBSD;
	if (strcasecmp(text, "linux"))
		refuse("--format takes linux or freebsd, not \"%s\"", text);
	return PMCLOG_FORMAT_LINUX;
}

static void take_option(struct filter *filter, int option, const char *value)
{
	struct sample_filter *samples = &filter->samples;

	if (option == 'e') {
		parse_words("-e", value, &samples->events);
	} else if (option == 'P') {
		parse_words("-P", value, &samples->processes);
	} else if (option == 'T') {
		parse_words("-T", value, &samples->threads);
	} else if (option == 'p') {
		parse_ids("-p", value, &samples->pids);
	} else if (option == 't') {
		parse_ids("-t", value, &samples->tids);
	} else if (option == 'x') {
		samples->invert = true;
	} else if (option == 'j') {
		filter->json = true;
	} else {
		filter->format = parse_format(value);
		filter->has_format = true;
	}
}

static void parse_options(struct filter *filter, int argc, char **argv)
{
	static const struct option names[] = {
		{ "events", required_argument, NULL, 'e' },
		{ "pids", required_argument, NULL, 'p' },
		{ "lwps", required_argument, NULL, 't' },
		{ "processes", required_argument, NULL, 'P' },
		{ "threads", required_argument, NULL, 'T' },
		{ "exclude", no_argument, NULL, 'x' },
		{ "json", no_argument, NULL, 'j' },
		{ "format", required_argument, NULL, OPT_FIRST_OWN },
		STANDARD_OPTIONS,
	};
	int option;

	while ((option = next_option(argc, argv, ":e:jp:t:xP:T:", names,
				     help)) != -1)
		take_option(filter, option, optarg);
	if (argc - optind != 2)
		refuse("filter takes a log to read and a file to write; see --help");
	filter->in = argv[optind];
	filter->out = output_normalize_stdout(argv[optind + 1]);
	if (filter->json && filter->has_format)
		refuse("-j and --format exclude each other");
	if (filter->samples.invert &&
	    !sample_filter_has_conditions(&filter->samples))
		refuse("-x needs something to exclude: -e, -p, -t, -P or -T");
	overwrite_check_log(filter->out, filter->in);
	overwrite_check_output(filter->out);
}

/*
 * Writes the filtered log to fd, closes both, and returns the exit status.
 * record is the log's first, which the caller has read already.
 */
static int write_filtered(struct filter *filter, struct logfile *log,
			  const struct hwpmc_record *record, int fd,
			  const char *name)
{
	struct sample_filter *samples = &filter->samples;
	int status;

	sample_filter_start(samples, fd);
	for (; record && !samples->error; record = logfile_next(log))
		sample_filter_add(samples, record);
	sample_filter_finish(samples);
	if (close(fd) && !samples->error)
		samples->error = errno;
	status = logfile_close(log);
	if (samples->error)
		return stream_write_failed(name, samples->error);
	if (samples->nr_samples && !samples->nr_matches)
		warning("none of the %" PRIu64
			" samples matches; pmc summary -f lists the events and processes",
			samples->nr_samples);
	return status;
}

/*
 * The output replaces an old file only when its first record is about to be
 * written.
 */
static int copy(struct filter *filter, struct logfile *log,
		const struct hwpmc_record *first)
{
	struct output *output = &filter->output;
	const char *folder;
	int scratch, status, error;

	output_must(output_create(output));
	if (filter->format == PMCLOG_FORMAT_LINUX) {
		output_must(output_commit(output));
		return write_filtered(filter, log, first, output->fd,
				      output->path);
	}
	/*
	 * FreeBSD's format needs the sums of the weights before its first
	 * sample.
	 */
	scratch = stream_create_scratch(&folder);
	status = write_filtered(filter, log, first, dup(scratch), folder);
	if (filter->samples.error)
		return status;
	output_must(output_commit(output));
	error = resample_log(scratch, output->fd);
	close(scratch);
	if (close(output->fd) && !error)
		error = errno;
	return error ? stream_write_failed(output->path, error) : status;
}

static int print_json(struct logfile *log, struct output *output)
{
	struct pmclog_ev event;
	bool more = logfile_read(log, &event);
	FILE *out;

	logfile_require_log(log);
	logfile_keep_old_output(log, output);
	output_must(output_create(output));
	output_must(output_commit(output));
	out = output->stream;
	for (; more && !ferror(out); more = logfile_read(log, &event))
		json_print_event(out, &event);
	progress_clear();
	return output_close(output);
}

/*
 * JSON shows the events of pmclog_read(), so the filtered log is written and
 * read back.
 */
static int copy_as_json(struct filter *filter, struct logfile *log,
			const struct hwpmc_record *first)
{
	const char *folder;
	int fd = stream_create_scratch(&folder);
	int status = write_filtered(filter, log, first, dup(fd), folder);

	if (filter->samples.error)
		return status;
	lseek(fd, 0, SEEK_SET);
	logfile_open_fd(log, fd, folder);
	return print_json(log, &filter->output) ?: status;
}

static int run(int argc, char **argv)
{
	static struct filter filter;
	static struct logfile log;
	const struct hwpmc_record *first;
	int status;

	parse_options(&filter, argc, argv);
	output_must(output_open(&filter.output, filter.out,
				filter.json ? OUTPUT_TEXT : OUTPUT_LOG, true));
	logfile_open(&log, filter.in);
	if (!stream_is_standard(filter.out))
		progress_enable();
	if (filter.json && !sample_filter_has_conditions(&filter.samples)) {
		status = print_json(&log, &filter.output);
		return logfile_close(&log) ?: status;
	}
	first = logfile_next(&log);
	logfile_require_log(&log);
	logfile_keep_old_output(&log, &filter.output);
	if (filter.json)
		return copy_as_json(&filter, &log, first);
	return copy(&filter, &log, first);
}

PLUGIN_EXPORT const struct subcommand pmc_filter = { run };
