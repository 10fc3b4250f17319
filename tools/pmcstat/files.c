// SPDX-License-Identifier: BSD-2-Clause
/* Checks, opens and commits all the outputs that pmcstat's options name. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/overwrite.h"
#include "common/stream.h"
#include "files.h"

#define NR_OUTPUTS (NR_REPORTS + 2)

static const char *path_of(const struct options *options, size_t output)
{
	if (output < NR_REPORTS)
		return options->reports[output];
	return output == NR_REPORTS ? options->text_path : options->log_out;
}

void files_normalize_stdout(struct options *options)
{
	for (size_t i = 0; i < NR_REPORTS; i++)
		options->reports[i] =
			output_normalize_stdout(options->reports[i]);
	options->text_path = output_normalize_stdout(options->text_path);
	options->log_out = output_normalize_stdout(options->log_out);
}

/* The standard streams may go to one file: with 2>&1 they share an offset. */
static bool is_standard_stream(const char *path)
{
	return stream_is_standard(path) || !strcmp(path, "/dev/stderr");
}

static void check_pair(const char *a, const char *b)
{
	if (a && b && !(is_standard_stream(a) && is_standard_stream(b)) &&
	    outputs_are_same_file(a, b))
		refuse("two outputs go to \"%s\": give each its own file",
		       stream_is_standard(a) ? b : a);
}

/* Returns the path of the folder that -g makes for an event. */
static char *gmon_folder_of(const struct options *options, const char *spec)
{
	char *path = format_text("%s/%.*s", options->gmon_folder,
				 (int)strcspn(spec, ", \t"), spec);
	char *slash = path + strlen(options->gmon_folder);

	while ((slash = strchr(slash + 1, '/')))
		*slash = '_';
	return path;
}

static void check_gmon_folder(const struct options *options, const char *spec)
{
	char *path = gmon_folder_of(options, spec);
	struct stat status;

	for (size_t i = 0; i < NR_OUTPUTS; i++)
		check_pair(path, path_of(options, i));
	if (!stat(path, &status) && !S_ISDIR(status.st_mode))
		refuse("-g needs \"%s\" for a folder: move that file, or use -D",
		       path);
	free(path);
}

void files_check(const struct options *options)
{
	for (size_t i = 0; i < NR_OUTPUTS; i++) {
		const char *path = path_of(options, i);

		overwrite_check_log(path, options->log_in);
		for (size_t j = 0; j < i; j++)
			check_pair(path, path_of(options, j));
		overwrite_check_output(path);
	}
	if (options->log_out && stream_is_standard(options->log_out) &&
	    outputs_are_same_file("-", "/dev/stderr"))
		refuse("standard error goes into the log's file: send it elsewhere");
	for (size_t i = 0; options->given['g'] && i < options->nr_events; i++)
		if (PMC_IS_SAMPLING_MODE(options->events[i].mode))
			check_gmon_folder(options, options->events[i].spec);
}

/* Whether the text shows samples or images, and not just numbers. */
static bool text_is_private(const struct options *options)
{
	if (options_analyse(options))
		return options->given['T'] ||
		       (options->given['g'] && options->verbosity > 1);
	return options_any(options, "RPSEW") && !options->log_out;
}

static void open_report(struct files *files, const struct options *options,
			enum report report)
{
	const char *path = options->reports[report];
	bool lists_samples = report == REPORT_LEAVES || report == REPORT_FRAMES;
	/*
	 * The log's contents can still make the report private later. With -S,
	 * or in a live run as root, that is certain from the start.
	 */
	bool is_private = options->given['S'] ||
			  (!options->log_in && !geteuid());

	if (report == REPORT_PPROF && stream_is_standard(path) &&
	    isatty(STDOUT_FILENO))
		refuse("--pprof is binary: send it to a file or a pipe");
	output_must(output_open(&files->reports[report], path,
				lists_samples ? OUTPUT_TEXT : OUTPUT_REPORT,
				lists_samples || is_private));
}

/*
 * Checks that a folder can take -g's files. Their names are known only at the
 * end, so a made-up name is tried.
 */
static void try_folder(const char *folder)
{
	static struct output trial;
	char *path = format_text("%s/.gmon", folder);

	output_must(output_open(&trial, path, OUTPUT_REPORT, false));
	output_abandon(&trial);
	free(path);
}

static void try_gmon_folders(const struct options *options)
{
	try_folder(options->gmon_folder);
	for (size_t i = 0; i < options->nr_events; i++) {
		char *path = gmon_folder_of(options, options->events[i].spec);

		if (PMC_IS_SAMPLING_MODE(options->events[i].mode) &&
		    !access(path, F_OK))
			try_folder(path);
		free(path);
	}
}

void files_open(struct files *files, const struct options *options,
		const char *program)
{
	for (size_t i = 0; program && i < NR_OUTPUTS; i++)
		overwrite_check_command(path_of(options, i), program,
					options->command);
	for (enum report i = 0; i < NR_REPORTS; i++)
		if (options->reports[i])
			open_report(files, options, i);
	if (options->given['g'])
		try_gmon_folders(options);
	if (options->log_out)
		output_must(output_open(&files->log, options->log_out,
					OUTPUT_LOG, true));
	if (options->text_path) {
		output_must(output_open(&files->text_output, options->text_path,
					OUTPUT_TEXT, text_is_private(options)));
		output_must(output_create(&files->text_output));
		files->text = files->text_output.stream;
	} else if (options_any(options, "RT")) {
		files->text = stdout;
	} else {
		files->text = stream_buffered_stderr();
	}
	if (options->log_out)
		output_must(output_create(&files->log));
}

void files_commit(struct files *files)
{
	output_must(output_commit(&files->log));
	output_must(output_commit(&files->text_output));
}

int files_close(struct files *files, int status)
{
	struct output *output = &files->text_output;
	FILE *text = files->text;

	/* A report that failed on standard output has said so already. */
	if (status == EX_IOERR && text == stdout && ferror(text))
		return status;
	if (!output->path)
		return stream_close(text, text == stdout ? "-" : "standard error") ?:
			       status;
	if (status && !output->is_committed) {
		output_abandon(output);
		return status;
	}
	return output_close(output) ?: status;
}
