// SPDX-License-Identifier: BSD-2-Clause
/*
 * The log's thread. It takes records from the rings, passes the module's
 * through the caller's filter if there is one, encodes them and writes them.
 * The backlog is what has been encoded and not yet written.
 */
#include "log/logfile.h"
#include "rings.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define INTERVAL_MS 90

/*
 * With a backlog this large the thread stops draining. The rings then fill, and
 * the module counts what they lose.
 */
#define BACKLOG_BYTES_MAX (4 << 20)

/*
 * A record is assumed to reach its ring within this time of its timestamp. One
 * that takes longer may have its time changed by the encoder.
 */
#define PUBLISH_NS 20000000

struct pmc_drain {
	struct pmclog_encoder encoder;
	int error;
	uint32_t opened_image; /* what the filter opened for this record */

	uint64_t latest_ns; /* the latest time of any record so far */
	uint64_t sync_ns; /* latest_ns as it was at sync_seen_ns */
	uint64_t sync_seen_ns;

	uint64_t drained; /* the latest request whose records are encoded */
	uint64_t drained_end; /* bytes_written when those are all written */

	struct pmclog_symbols symbols;
};

static __thread bool is_drain_thread;

bool pmc_drain_is_self(void)
{
	return is_drain_thread;
}

/*
 * Records the log's first error. FreeBSD reports one by SIGIO. On Linux that
 * kills by default, so it is sent only if the program has a handler.
 */
static void fail(struct pmc_log *log, int error)
{
	struct sigaction action;

	if (log->drain->error)
		return;
	log->drain->error = error;
	pmc_lock();
	log->error = error;
	pmc_unlock(0);
	if (!sigaction(SIGIO, NULL, &action) && action.sa_handler != SIG_DFL &&
	    action.sa_handler != SIG_IGN)
		kill(getpid(), SIGIO);
}

/*
 * Encodes a record, after the names of any new kernel functions in it. A
 * failure is left in drain->error.
 */
static inline void put(struct pmc_log *log, const struct hwpmc_record *record)
{
	const struct hwpmc_record_sample *sample = (const void *)record;
	struct pmc_drain *drain = log->drain;
	unsigned int type = pmclog_type_of(record);

	if (drain->error)
		return;
	if (type == HWPMC_RECORD_MODULE)
		pmclog_symbols_forget(&drain->symbols);
	if ((type == HWPMC_RECORD_SAMPLE && sample->nr_kernel &&
	     pmclog_symbols_encode_new(&drain->symbols, log->device, sample,
				       &drain->encoder)) ||
	    pmclog_encode(&drain->encoder, record))
		fail(log, ENOMEM);
}

static void put_bare_record(struct pmc_log *log, unsigned int type,
			    uint64_t time_ns)
{
	struct hwpmc_record record = {
		.header = HWPMC_RECORD_HEADER(type, sizeof(record)),
		.time_ns = time_ns,
	};

	put(log, &record);
}

int pmc_log_write(struct pmc_log *log, const struct hwpmc_record *record)
{
	if (pmclog_record_check(record))
		return -1;
	put(log, record);
	return log->drain->error ? pmclog_output_fail(log->drain->error) : 0;
}

int pmc_log_open_image(struct pmc_log *log, const struct hwpmc_record_map *map)
{
	int fd = pmc_rings_open_image(log->rings, map->image);

	if (fd >= 0)
		log->drain->opened_image = map->image;
	else
		pmc_fail(
			errno,
			"cannot open the image of %s: %m; open it at its first mapping, with the right to read it",
			pmclog_text_of(map, map->path_offset));
	return fd;
}

const struct pmc_rings *pmc_log_rings(const struct pmc_log *log)
{
	return log->rings;
}

static void filter(struct pmc_log *log, const struct hwpmc_record *record)
{
	const struct hwpmc_record_map *map = (const void *)record;

	log->drain->opened_image = 0;
	log->filter.record(log->filter.context, log, record);
	/* Unless it is dropped, the module keeps the file's filesystem busy. */
	if (pmclog_type_of(record) == HWPMC_RECORD_MAP && map->image &&
	    map->image != log->drain->opened_image)
		pmc_rings_drop_image(log->rings, map->image);
}

static void drain_batch(struct pmc_log *log)
{
	struct pmc_drain *drain = log->drain;
	const struct hwpmc_record *record;

	pmc_rings_start_batch(log->rings);
	while ((record = pmc_rings_take(log->rings))) {
		if (drain->latest_ns < record->time_ns)
			drain->latest_ns = record->time_ns;
		if (log->filter.record &&
		    pmclog_type_of(record) < PMCLOG_RECORD_ALLOCATE)
			filter(log, record);
		else
			put(log, record);
	}
}

/*
 * Drains the rings, and writes a SYNC record when it can.
 *
 * A SYNC promises that no later record has an earlier time. Once a record with
 * some time has been seen, every earlier one reaches its ring within
 * PUBLISH_NS. So a drain that starts that much later takes them all, and the
 * time can then be promised. The encoder keeps the promise for any record that
 * is slower still.
 */
static void drain_rings(struct pmc_log *log)
{
	struct pmc_drain *drain = log->drain;
	uint64_t started_ns = pmc_now_ns();

	drain_batch(log);
	pmc_rings_flush(log->rings);
	drain_batch(log);
	if (started_ns < drain->sync_seen_ns + PUBLISH_NS)
		return;
	if (drain->sync_ns > drain->encoder.synced_ns)
		put_bare_record(log, PMCLOG_RECORD_SYNC, drain->sync_ns);
	drain->sync_ns = drain->latest_ns;
	drain->sync_seen_ns = pmc_now_ns();
}

static size_t backlog_bytes(const struct pmc_log *log)
{
	return pmc_buffer_bytes(&log->drain->encoder.out);
}

static void write_backlog(struct pmc_log *log)
{
	struct pmc_buffer *out = &log->drain->encoder.out;
	size_t before = backlog_bytes(log);
	int error = pmclog_output_write(log->fd, out, log->mode);

	if (error) {
		pmc_buffer_free(out);
		fail(log, error);
	}
	log->bytes_written += before - backlog_bytes(log);
}

static void note_drained(struct pmc_log *log, uint64_t request)
{
	if (log->drain->drained == request)
		return;
	log->drain->drained = request;
	log->drain->drained_end = log->bytes_written + backlog_bytes(log);
}

/*
 * Writes what the descriptor takes, and wakes the callers whose requests are
 * done. Only this thread changes log->answered and log->written, so it reads
 * them without the lock.
 */
static void answer(struct pmc_log *log, uint64_t request)
{
	uint64_t written = log->written;

	write_backlog(log);
	if (log->bytes_written >= log->drain->drained_end)
		written = log->drain->drained;
	if (log->answered == request && log->written == written)
		return;
	pmc_lock();
	log->answered = request;
	log->written = written;
	pmc_wake();
	pmc_unlock(0);
}

static void sleep_until_work(struct pmc_log *log)
{
	bool is_busy = log->filter.work &&
		       log->filter.work(log->filter.context, log);
	bool has_room = backlog_bytes(log) < BACKLOG_BYTES_MAX;
	struct pollfd fds[] = {
		{ .fd = log->wake_fd, .events = POLLIN },
		{ .fd = has_room ? log->device : -1, .events = POLLIN },
		{ .fd = backlog_bytes(log) ? log->fd : -1, .events = POLLOUT },
	};
	eventfd_t count;

	if (poll(fds, PMC_ARRAY_SIZE(fds), is_busy ? 0 : INTERVAL_MS) > 0 &&
	    fds[0].revents)
		eventfd_read(log->wake_fd, &count);
}

static void record_until_close(struct pmc_log *log)
{
	for (;; sleep_until_work(log)) {
		uint64_t request = log->requested;

		if (log->close_request)
			return;
		if (backlog_bytes(log) < BACKLOG_BYTES_MAX) {
			drain_rings(log);
			note_drained(log, request);
		}
		answer(log, request);
	}
}

/*
 * Drains for the last time, and writes the CLOSE record and the backlog. Once
 * the close request is answered, the caller may destroy the rings. So from the
 * first answer on, this function uses only the log's descriptor.
 */
static void finish(struct pmc_log *log)
{
	struct pollfd room = { .fd = log->fd, .events = POLLOUT };

	drain_rings(log);
	if (log->filter.finish)
		log->filter.finish(log->filter.context, log);
	put_bare_record(log, PMCLOG_RECORD_CLOSE, pmc_now_ns());
	write_backlog(log);
	while (backlog_bytes(log)) {
		answer(log, log->close_request);
		if (backlog_bytes(log))
			poll(&room, 1, -1);
	}
}

void *pmc_drain_run(void *argument)
{
	struct hwpmc_plain plain = { .size = sizeof(plain) };
	struct pmc_log *log = argument;

	is_drain_thread = true;
	if (ioctl(log->device, HWPMC_IOC_EXCLUDE_THREAD, &plain))
		fail(log, errno);
	pthread_setname_np(pthread_self(), "pmc-log");
	record_until_close(log);
	finish(log);

	/*
	 * A fork takes the lock too. So a child sees has_ended set exactly when
	 * the descriptors are closed, and never closes a reused number.
	 */
	pmc_lock();
	pmc_drain_exit(log);
	log->answered = log->written = log->close_request;
	log->has_ended = true;
	pmc_wake();
	pmc_unlock(0);
	return NULL;
}

int pmc_drain_init(struct pmc_log *log)
{
	struct pmclog_record_initialize first = {
		.record.header = HWPMC_RECORD_HEADER(PMCLOG_RECORD_INITIALIZE,
						     sizeof(first)),
		.record.time_ns = pmc_now_ns(),
		.cputype = pmc_owner.cpuinfo.pm_cputype,
		.clock_hz = PMCLOG_NS_PER_SECOND,
	};
	struct timespec wall;

	clock_gettime(CLOCK_REALTIME, &wall);
	first.seconds = wall.tv_sec;
	first.nanoseconds = wall.tv_nsec;
	pmclog_copy_text(first.cpuid, sizeof(first.cpuid), pmc_host_cpuid(),
			 SIZE_MAX);
	log->drain = calloc(1, sizeof(*log->drain));
	if (!log->drain)
		return pmc_fail_memory();
	return pmclog_encode(&log->drain->encoder, &first.record);
}

void pmc_drain_exit(struct pmc_log *log)
{
	/* A network filesystem may report a full disk only now. */
	if (close(log->fd) && !log->error)
		log->error = errno;
	close(log->wake_fd);
	if (!log->drain)
		return;
	pmclog_symbols_forget(&log->drain->symbols);
	pmclog_encoder_free(&log->drain->encoder);
	free(log->drain);
	log->drain = NULL;
}
