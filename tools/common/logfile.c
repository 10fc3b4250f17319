// SPDX-License-Identifier: BSD-2-Clause
/*
 * Drives libpmc's log parser over a file or a stream. It waits for input, shows
 * progress, and explains a log that is cut short or damaged.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "overwrite.h"
#include "logfile.h"
#include "progress.h"
#include "stream.h"
#include "sudo.h"

#define RECORDS_PER_CALLBACK 4096

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number)
{
	(void)number;
	interrupted = true;
}

void logfile_open_fd(struct logfile *log, int fd, const char *name)
{
	struct stat file;

	if (fstat(fd, &file) || S_ISDIR(file.st_mode))
		die(EX_DATAERR, "%s is a directory, not a log", name);
	*log = (struct logfile){
		.name = name,
		.fd = fd,
		.fd_flags = fcntl(fd, F_GETFL),
		.is_stream = !S_ISREG(file.st_mode),
		.is_private = S_ISREG(file.st_mode) &&
			      file.st_uid != invoking_uid(),
		.file_bytes = file.st_size,
	};
	if (log->is_stream)
		fcntl(fd, F_SETFL, log->fd_flags | O_NONBLOCK);
	log->parser = must(pmclog_open(fd));
}

void logfile_open(struct logfile *log, const char *path)
{
	const struct sigaction once = { .sa_handler = on_interrupt,
					.sa_flags = SA_RESETHAND | SA_RESTART };
	int fd;

	overwrite_check_log("-", path);
	fd = stream_open_log(path);
	if (isatty(fd))
		refuse("a log cannot be typed: name a file, or pipe one in");
	logfile_open_fd(log, fd,
			stream_is_standard(path) ? "standard input" : path);
	if (log->is_stream)
		sigaction(SIGINT, &once, NULL);
}

void logfile_wait(int fd)
{
	/* Without a timeout, a SIGINT just before the call would be missed. */
	if (fd >= 0)
		poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 1000);
}

static void show_progress(const struct logfile *log)
{
	if (log->is_stream || !log->file_bytes)
		progress_show("%" PRIu64 " records read", log->records);
	else
		progress_show("%3.0f%% of %s read",
			      100.0 * (double)lseek(log->fd, 0, SEEK_CUR) /
				      (double)log->file_bytes,
			      basename(log->name));
}

static void wait_for_input(struct logfile *log, int fd)
{
	if (log->wait_fn) {
		log->stopped = !log->wait_fn(log->context, fd);
	} else {
		show_progress(log);
		logfile_wait(fd);
	}
	log->stopped |= interrupted;
}

static bool should_retry(struct logfile *log)
{
	/* An input with no bytes counts as an empty log, not as a wrong file. */
	if (log->state == PMCLOG_ERROR && errno == EBADMSG && !log->records &&
	    !log->file_bytes && !pmclog_unread_bytes(log->parser))
		log->state = PMCLOG_EOF;
	if (log->state != PMCLOG_REQUIRE_DATA)
		return false;
	wait_for_input(log, log->fd);
	return true;
}

static void count_record(struct logfile *log)
{
	if (!log->records && log->output)
		output_must(output_commit(log->output));
	if (!(++log->records % RECORDS_PER_CALLBACK))
		wait_for_input(log, -1);
}

/* Whether a record shows the kernel, or a process that may be another user's. */
static bool is_private(const struct hwpmc_record *record)
{
	const struct hwpmc_record_sample *sample = (const void *)record;
	const struct hwpmc_record_map *map = (const void *)record;
	const struct pmclog_record_allocate *pmc = (const void *)record;
	const struct pmclog_record_attach *target = (const void *)record;

	switch (HWPMC_RECORD_TYPE(record->header)) {
	case HWPMC_RECORD_SAMPLE:
		return sample->nr_kernel;
	case HWPMC_RECORD_MAP:
		return map->pid == PMCLOG_PID_KERNEL;
	case PMCLOG_RECORD_ALLOCATE:
		return PMC_ID_TO_MODE(pmc->pmcid) == PMC_MODE_SS;
	case PMCLOG_RECORD_ATTACH:
		return !(target->flags & PMCLOG_ATTACH_OWN);
	default:
		return false;
	}
}

const struct hwpmc_record *logfile_next(struct logfile *log)
{
	const struct hwpmc_record *record;

	do {
		if (log->stopped)
			return NULL;
		record = pmclog_next(log->parser, &log->state);
	} while (!record && should_retry(log));
	if (!record)
		return NULL;
	count_record(log);
	log->is_private = log->is_private || is_private(record);
	if (HWPMC_RECORD_TYPE(record->header) == PMCLOG_RECORD_CLOSE)
		log->closed = true;
	return record;
}

bool logfile_read(struct logfile *log, struct pmclog_ev *event)
{
	while (!log->stopped) {
		if (!pmclog_read(log->parser, event)) {
			count_record(log);
			return true;
		}
		log->state = event->pl_state;
		/* FreeBSD's samples can follow its close record. */
		if (event->pl_type == PMCLOG_TYPE_CLOSELOG)
			log->closed = true;
		else if (!should_retry(log))
			break;
	}
	return false;
}

void logfile_require_log(struct logfile *log)
{
	if (log->state == PMCLOG_ERROR && !log->records)
		exit(logfile_close(log));
}

void logfile_keep_old_output(struct logfile *log, const struct output *output)
{
	if (log->records || !output_replaces_data(output))
		return;
	logfile_require_log(log);
	fcntl(log->fd, F_SETFL, log->fd_flags);
	die(EX_DATAERR,
	    "%s holds no record, so \"%s\" is left as it was; check that the recording ran",
	    log->name, output->path);
}

static void warn_if_truncated(const struct logfile *log)
{
	size_t unread = pmclog_unread_bytes(log->parser);

	if (unread)
		warning("%s is cut short in a record; all but its last %zu bytes were read",
			log->name, unread);
	else if (!log->records && !log->closed)
		warning("%s is empty; check that the recording ran", log->name);
	else if (!log->closed)
		warning("%s has no close record: it is cut short, or still being written; all of it was read",
			log->name);
}

int logfile_close(struct logfile *log)
{
	progress_clear();
	if (log->state == PMCLOG_ERROR)
		error_line("%s: %s", log->name, pmclog_error(log->parser));
	else if (log->state == PMCLOG_EOF)
		warn_if_truncated(log);
	else if (interrupted)
		warning("interrupted: the rest of %s was not read", log->name);
	pmclog_close(log->parser);
	/* Whoever gave us standard input may share it. */
	fcntl(log->fd, F_SETFL, log->fd_flags);
	close(log->fd);
	return log->state == PMCLOG_ERROR ? EX_DATAERR : 0;
}
