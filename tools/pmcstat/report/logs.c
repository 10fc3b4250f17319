// SPDX-License-Identifier: BSD-2-Clause
/*
 * Decides where a live log goes and who reads it, and replays a log for -R.
 *
 * The reports of a live run are made after it, from a file, so that reading
 * symbols neither disturbs the workload nor holds up the rings. A thread reads
 * the log from a pipe only for what cannot wait: the text dump, the top screen,
 * and reports beside a log that cannot be read back.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis.h"
#include "common/driver.h"
#include "common/plugin.h"
#include "common/progress.h"
#include "common/signals.h"
#include "common/stream.h"
#include "dump.h"
#include "log_copy.h"
#include "pmcstat/logs.h"

#define PIPE_BYTES (1 << 20)

struct recording {
	const struct options *options;
	FILE *text;
	struct pmcstat_recorder *recorder; /* NULL if no PMC samples. */
	/*
	 * The descriptor that libpmc writes to, its name, and a write's errno.
	 */
	int fd;
	const char *name;
	int error;
	bool piped;
	bool has_copy; /* libpmc writes to a pipe, and -O gets a copy. */
	struct log_copy copy;
	pthread_t reader;
	struct logfile log;
	struct analysis analysis;
};

static int replay(const struct options *options, struct files *files)
{
	FILE *text = files->text;
	struct analysis analysis;
	struct logfile log;
	struct pmclog_ev_dropnotify lost;

	logfile_open(&log, options->log_in);
	log.output = &files->text_output;
	if (options_analyse(options)) {
		analysis_open(&analysis, options, files);
		analysis_read(&analysis, &log);
		return analysis_finish(&analysis, &log);
	}
	if (!isatty(fileno(text)) && !log.is_stream)
		progress_enable();
	lost = dump_log(options, &log, text);
	progress_clear();
	logfile_keep_old_output(&log, &files->text_output);
	if (options->verbosity && lost.pl_samples)
		warning("%" PRIu64
			" samples were lost; record with a larger --ring-size or -n",
			lost.pl_samples);
	if (options->verbosity && lost.pl_others)
		warning("%" PRIu64
			" other records were lost; record with a larger --ring-size",
			lost.pl_others);
	return logfile_close(&log);
}

static void *read_live(void *context)
{
	struct recording *recording = context;
	struct pmclog_ev event;

	if (options_analyse(recording->options)) {
		analysis_read(&recording->analysis, &recording->log);
		return NULL;
	}
	dump_log(recording->options, &recording->log, recording->text);
	if (ferror(recording->text)) {
		signals_request_end();
		while (logfile_read(&recording->log, &event))
			continue;
	}
	return NULL;
}

static void make_pipe(int ends[2])
{
	if (pipe2(ends, O_CLOEXEC))
		die(EX_OSERR, "cannot make a pipe: %m");
	fcntl(ends[1], F_SETPIPE_SZ, PIPE_BYTES);
}

static void use_pipe(struct recording *recording)
{
	int ends[2], to_reader[2];

	make_pipe(ends);
	recording->has_copy = recording->fd >= 0;
	if (recording->has_copy) {
		make_pipe(to_reader);
		recording->copy = (struct log_copy){ .input = ends[0],
						     .file = recording->fd,
						     .reader = to_reader[1] };
		ends[0] = to_reader[0];
	}
	recording->fd = ends[1];
	recording->name = "the live log";
	recording->piped = true;
	logfile_open_fd(&recording->log, ends[0], recording->name);
}

static void stop_logging(void)
{
	pmc_configure_logfile(-1);
}

static void choose_destination(struct recording *recording,
			       const struct output *log)
{
	const struct options *options = recording->options;
	const char *path = options->log_out;

	recording->name = path;
	recording->fd = path ? log->fd : -1;
	if (!options_analyse(options)) {
		if (!path)
			use_pipe(recording);
	} else if (options->given['T'] ||
		   (path && log->way != OUTPUT_NEW_FILE)) {
		use_pipe(recording);
	} else if (!path) {
		recording->fd = stream_create_scratch(&recording->name);
	}
	/*
	 * A failed run empties such a file at exit, so libpmc must stop writing
	 * first.
	 */
	if (log->way == OUTPUT_IN_PLACE && !recording->piped)
		atexit(stop_logging);
}

static struct recording *record(const struct options *options,
				struct files *files)
{
	struct recording *recording = must(malloc(sizeof(*recording)));
	struct pmc_log_options wanted = {
		.size = sizeof(wanted),
		.ring_bytes = options->ring_bytes,
		.depth = options->stack_depth,
	};

	*recording = (struct recording){
		.options = options,
		.text = files->text,
	};
	if (options_analyse(options))
		analysis_open(&recording->analysis, options, files);
	choose_destination(recording, &files->log);
	if (options_any(options, "PS")) {
		recording->recorder = pmcstat_recorder_open(NULL);
		if (!recording->recorder && errno == EINVAL)
			die(EX_USAGE,
			    "HWPMC_CACHE_MB is not a whole number of MiB; give one such as 2048, or unset it");
		must(recording->recorder);
		wanted.filter = pmcstat_recorder_filter(recording->recorder);
	}
	if (!pmc_configure_log(recording->fd, &wanted))
		return recording;
	if (errno == ENOSPC || errno == EPIPE || errno == EFBIG)
		exit(stream_write_failed(recording->name, errno));
	driver_die();
}

static bool is_live(const struct recording *recording)
{
	return recording->piped;
}

static void running(struct recording *recording)
{
	sigset_t for_screen;

	if (!recording->piped)
		return;
	errno = pthread_create(&recording->reader, NULL, read_live, recording);
	if (errno)
		die(EX_OSERR, "cannot start a thread: %m");

	/* The handlers of ncurses must run on the thread that draws. */
	sigemptyset(&for_screen);
	sigaddset(&for_screen, SIGWINCH);
	sigaddset(&for_screen, SIGTSTP);
	pthread_sigmask(SIG_BLOCK, &for_screen, NULL);
	if (recording->has_copy)
		log_copy_start(&recording->copy);
}

static void end_log(struct recording *recording)
{
	if (pmc_close_logfile())
		recording->error = errno;
}

static int close_log(struct recording *recording)
{
	int error = recording->error, copy_error = 0;

	if (!error && pmc_wait_logfile())
		error = errno;
	pmc_configure_logfile(-1);
	if (recording->piped || !options_analyse(recording->options)) {
		if (close(recording->fd) && !error)
			error = errno;
	}
	if (recording->has_copy)
		copy_error = log_copy_finish(&recording->copy);
	if (recording->piped)
		pthread_join(recording->reader, NULL);
	if (error)
		return stream_write_failed(recording->name, error);
	return copy_error ? stream_write_failed(recording->options->log_out,
						copy_error) :
			    0;
}

static void read_back(struct recording *recording)
{
	lseek(recording->fd, 0, SEEK_SET);
	logfile_open_fd(&recording->log, recording->fd,
			recording->options->log_out ?: "the log");
	analysis_read(&recording->analysis, &recording->log);
}

static int report(struct recording *recording)
{
	const struct options *options = recording->options;
	int status = 0;

	if (options_analyse(options)) {
		if (!recording->piped)
			read_back(recording);
		status = analysis_finish(&recording->analysis, &recording->log);
	} else if (recording->piped) {
		status = logfile_close(&recording->log);
	}
	if (recording->recorder) {
		if (options->verbosity)
			pmcstat_recorder_limits(recording->recorder,
						profile_print_warning, NULL);
		pmcstat_recorder_close(recording->recorder);
	}
	free(recording);
	return status;
}

PLUGIN_EXPORT const struct log_calls pmcstat_log_calls = {
	.replay = replay,
	.record = record,
	.is_live = is_live,
	.running = running,
	.end = end_log,
	.close = close_log,
	.report = report,
};
