// SPDX-License-Identifier: BSD-2-Clause
/*
 * The calls that start, flush and end a log, by making requests of its thread.
 * The static functions that use a log run under the owner's lock.
 *
 * Closing a log writes its last records. Ending it also destroys its rings. Its
 * thread may outlive both while a slow reader takes the backlog, so the struct
 * is freed only later, once the thread has ended and no caller waits for it.
 */
#include "log/logfile.h"
#include "rings.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

/* At exit, a log is abandoned if its reader takes nothing for this long. */
#define EXIT_TIMEOUT_SECONDS 5

/*
 * The logs, latest first. An older one may still be writing to a slow reader.
 */
static LIST_HEAD(, pmc_log) logs = LIST_HEAD_INITIALIZER(logs);

/*
 * The process that started the logs. _Fork runs no handlers, so its child has
 * the list of logs but not their threads, and must not wait for them at exit.
 */
static _Atomic pid_t logging_pid;

static int fail_no_log(void)
{
	return pmc_fail(
		EINVAL,
		"this process has no open log; call pmc_configure_logfile first");
}

static int report(struct pmc_log *log)
{
	if (!log->error)
		return 0;
	log->is_error_reported = true;
	return pmclog_output_fail(log->error);
}

/*
 * Waits until the thread has brought *progress up to a request. The lock is
 * released meanwhile, so other calls can run; nr_waiters keeps them from
 * freeing the log.
 */
static void wait_for(struct pmc_log *log, const uint64_t *progress,
		     uint64_t request)
{
	log->nr_waiters++;
	while (*progress < request)
		pmc_wait(NULL);
	log->nr_waiters--;
	if (log->has_ended && !log->is_joined) {
		pthread_join(log->thread, NULL);
		log->is_joined = true;
	}
}

static void flush(struct pmc_log *log)
{
	uint64_t request = log->close_request;

	if (!request) {
		request = ++log->requested;
		eventfd_write(log->wake_fd, 1);
	}
	wait_for(log, &log->answered, request);
}

/* Sampling stops first, so that the totals match the samples. */
static int stop_and_enqueue_status(void)
{
	struct pmc_counter *counter;
	int result = pmc_enqueue_allocations();

	TAILQ_FOREACH(counter, &pmc_owner.counters, link)
		if (!counter->is_inherited && pmc_counter_samples(counter))
			pmc_counter_command(counter, HWPMC_IOC_STOP);
	TAILQ_FOREACH(counter, &pmc_owner.counters, link)
		if (counter->is_in_log && !counter->is_inherited)
			result |= pmc_enqueue_status(counter);
	return result;
}

static int close_log(struct pmc_log *log)
{
	int result = 0;

	if (!log->close_request) {
		result = stop_and_enqueue_status();
		pmc_owner.is_logging = false;
		log->close_request = log->requested + 1;
		eventfd_write(log->wake_fd, 1);
	}
	flush(log);
	return result;
}

static int end_log(struct pmc_log *log)
{
	int result = close_log(log);

	if (pmc_owner.log == log) {
		pmc_rings_destroy(log->rings);
		pmc_owner.log = NULL;
	}
	return result;
}

static void free_ended_logs(void)
{
	struct pmc_log *log, *next;

	for (log = LIST_FIRST(&logs); log; log = next) {
		next = LIST_NEXT(log, link);
		if (!log->has_ended || log->nr_waiters)
			continue;
		if (!log->is_joined)
			pthread_join(log->thread, NULL);
		LIST_REMOVE(log, link);
		free(log);
	}
}

static int open_descriptors(struct pmc_log *log, int fd)
{
	struct stat status;

	log->fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	log->wake_fd = eventfd(0, EFD_CLOEXEC);
	if (log->fd < 0 || log->wake_fd < 0 || fstat(fd, &status))
		return pmc_fail(
			errno,
			"cannot keep the log open: %m; close some files, or raise the limit");
	log->mode = S_ISREG(status.st_mode) ? PMCLOG_OUTPUT_WAIT :
					      PMCLOG_OUTPUT_NO_WAIT;
	return 0;
}

/*
 * The thread blocks every signal. So it runs none of the program's handlers,
 * and a SIGPIPE or SIGXFSZ from its writes stays pending until it ends.
 */
static int start_thread(struct pmc_log *log)
{
	sigset_t all, old;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	error = pthread_create(&log->thread, NULL, pmc_drain_run, log);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (error)
		return pmc_fail(
			error,
			"cannot start the log's thread: %m; raise the limit on processes");
	return 0;
}

static int start_log(struct pmc_log *log, int fd,
		     const struct pmc_log_options *options)
{
	struct hwpmc_rings request = { .size = sizeof(request),
				       .data_bytes = options->ring_bytes,
				       .depth = options->depth };
	int error;

	if (pmc_copy_options(&log->filter, sizeof(log->filter),
			     options->filter) ||
	    pmc_rings_add_flags(&request, log->filter.rings_flags))
		return -1;
	if (log->filter.reserved)
		return pmc_fail(EINVAL,
				"the filter's reserved field is set; zero it");
	if (log->filter.record)
		request.flags |= HWPMC_RINGS_F_IMAGES;
	log->rings = pmc_rings_create(&request);
	if (!log->rings)
		return -1;
	log->device = pmc_owner.fd;
	logging_pid = getpid();
	pmc_owner.is_logging = true;
	if (!open_descriptors(log, fd) && !pmc_drain_init(log) &&
	    !pmc_enqueue_allocations() && !start_thread(log))
		return 0;
	error = errno;
	pmc_owner.is_logging = false;
	pmc_drain_exit(log);
	pmc_rings_destroy(log->rings);
	errno = error;
	return -1;
}

static int configure(int fd, const struct pmc_log_options *options)
{
	struct pmc_log *log;

	if (pmclog_output_check(fd))
		return -1;
	if (pmc_owner.log && !pmc_owner.is_logging)
		end_log(pmc_owner.log);
	log = calloc(1, sizeof(*log));
	if (!log)
		return pmc_fail_memory();
	if (start_log(log, fd, options)) {
		free(log);
		return -1;
	}
	free_ended_logs();
	LIST_INSERT_HEAD(&logs, log, link);
	pmc_owner.log = log;
	/* Wait until the thread has excluded itself from the PMCs' counts. */
	flush(log);
	return 0;
}

static int deconfigure(void)
{
	struct pmc_log *log = pmc_owner.log;

	if (!log)
		return fail_no_log();
	if (end_log(log))
		return -1;
	return log->is_error_reported ? 0 : report(log);
}

/* Takes the lock, except on a log's own thread, which would wait for itself. */
static int lock_unless_filter(void)
{
	if (pmc_drain_is_self())
		return pmc_fail(
			EDEADLK,
			"a filter cannot flush or end its log; do that on another thread");
	pmc_lock();
	return 0;
}

int pmc_configure_log(int fd, const struct pmc_log_options *options)
{
	struct pmc_log_options given;

	if (pmc_copy_options(&given, sizeof(given), options) ||
	    lock_unless_filter())
		return -1;
	return pmc_unlock(fd < 0 ? deconfigure() : configure(fd, &given));
}

int pmc_configure_logfile(int fd)
{
	return pmc_configure_log(fd, NULL);
}

int pmc_flush_logfile(void)
{
	struct pmc_log *log;

	if (lock_unless_filter())
		return -1;
	log = pmc_owner.log;
	if (!log)
		return pmc_unlock(fail_no_log());
	if (pmc_enqueue_allocations())
		return pmc_unlock(-1);
	flush(log);
	return pmc_unlock(report(log));
}

int pmc_close_logfile(void)
{
	struct pmc_log *log;

	if (lock_unless_filter())
		return -1;
	log = pmc_owner.log;
	if (!log)
		return pmc_unlock(
			TAILQ_EMPTY(&pmc_owner.counters) ? fail_no_log() : 0);
	return pmc_unlock(close_log(log) ? -1 : report(log));
}

int pmc_wait_logfile(void)
{
	struct pmc_log *log;

	if (lock_unless_filter())
		return -1;
	log = LIST_FIRST(&logs);
	if (!log)
		return pmc_unlock(fail_no_log());
	wait_for(log, &log->written, log->close_request ?: log->requested);
	return pmc_unlock(report(log));
}

int pmc_writelog(uint32_t value)
{
	pmc_lock();
	if (!pmc_owner.is_logging)
		return pmc_unlock(fail_no_log());
	return pmc_unlock(
		pmc_enqueue_allocations() ? -1 : pmc_enqueue_userdata(value));
}

/* Returns once the log is written, or its reader has stopped taking any. */
static void linger(const struct pmc_log *log)
{
	struct timespec deadline;
	uint64_t bytes;

	do {
		bytes = log->bytes_written;
		clock_gettime(CLOCK_MONOTONIC, &deadline);
		deadline.tv_sec += EXIT_TIMEOUT_SECONDS;
		while (!log->has_ended && pmc_wait(&deadline))
			continue;
	} while (!log->has_ended && bytes != log->bytes_written);
}

/*
 * Closes the log at exit. A destructor runs after the program's own exit
 * handlers, which may still use the log.
 */
__attribute__((destructor)) static void close_at_exit(void)
{
	struct pmc_log *log;

	/*
	 * Waiting would deadlock if exit was called by a filter, or by a signal
	 * handler that interrupted the library.
	 */
	if (!logging_pid || logging_pid != getpid() || pmc_lock_is_mine() ||
	    lock_unless_filter())
		return;
	if (pmc_owner.log)
		close_log(pmc_owner.log);
	LIST_FOREACH(log, &logs, link) {
		log->nr_waiters++;
		linger(log);
		log->nr_waiters--;
	}
	pmc_unlock(0);
}

/*
 * Runs in a forked child. It closes the child's copies of the descriptors,
 * which would keep a pipe's reader from seeing the end. It frees no log,
 * because the thread may have been changing that memory at the fork.
 */
void pmc_logs_after_fork(void)
{
	struct pmc_log *log;

	LIST_FOREACH(log, &logs, link) {
		if (!log->has_ended) {
			close(log->fd);
			close(log->wake_fd);
		}
	}
	LIST_INIT(&logs);
	pmc_owner.log = NULL;
	pmc_owner.is_logging = false;
}
