// SPDX-License-Identifier: BSD-2-Clause
/* Writes a new log from records, in the Linux format or in FreeBSD's. */
#include "log/encoder.h"
#include "freebsd/log.h"
#include "log/output.h"

#include <signal.h>
#include <stdlib.h>

#define FLUSH_BYTES (64 << 10)

struct pmclog_writer {
	int fd;
	enum pmclog_format format;
	bool has_started;
	int error; /* of the first write that failed */
	struct pmclog_encoder encoder; /* its buffer serves both formats */
	struct pmclog_registry registry;
	struct pmclog_ev event;
};

struct pmclog_writer *pmclog_writer_open(int fd, enum pmclog_format format)
{
	struct pmclog_writer *writer;

	if (format != PMCLOG_FORMAT_LINUX && format != PMCLOG_FORMAT_FREEBSD) {
		pmc_fail(
			EINVAL,
			"no log format has the number %u; pass a PMCLOG_FORMAT_ value",
			format);
		return NULL;
	}
	if (pmclog_output_check(fd))
		return NULL;
	writer = calloc(1, sizeof(*writer));
	if (!writer) {
		pmc_fail_memory();
		return NULL;
	}
	writer->fd = fd;
	writer->format = format;
	return writer;
}

/*
 * Writes the buffer. SIGPIPE and SIGXFSZ are blocked and then discarded, so
 * that a closed pipe or a limit on file size gives an error and does not kill.
 */
static int flush(struct pmclog_writer *writer)
{
	sigset_t fatal, old;

	sigemptyset(&fatal);
	sigaddset(&fatal, SIGPIPE);
	sigaddset(&fatal, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &fatal, &old);
	writer->error = pmclog_output_write(writer->fd, &writer->encoder.out,
					    PMCLOG_OUTPUT_WAIT);
	if (writer->error == EPIPE || writer->error == EFBIG)
		sigtimedwait(&fatal, NULL, &(struct timespec){ 0 });
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return writer->error ? pmclog_output_fail(writer->error) : 0;
}

/* Changes what FreeBSD's reader would refuse or misread. */
static void make_strict(const struct hwpmc_record *record,
			struct pmclog_ev *event)
{
	const struct pmclog_record_allocate *allocate = (const void *)record;
	const struct hwpmc_record_task *task = (const void *)record;

	switch (event->pl_type) {
	case PMCLOG_TYPE_INITIALIZE:
		event->pl_u.pl_i.pl_version = PMC_VERSION;
		break;
	case PMCLOG_TYPE_PMCALLOCATE:
		/*
		 * FreeBSD stops at an event code that it cannot name, but
		 * accepts any name in a PMCALLOCATEDYN.
		 */
		event->pl_u.pl_a.pl_flags &= ~PMC_F_FREQUENCY;
		if (!(allocate->module_flags & PMCLOG_ALLOCATE_CODED))
			pmclog_make_dynamic(event);
		break;
	case PMCLOG_TYPE_PROCEXEC:
		/*
		 * FreeBSD would take the entry point for the interpreter's
		 * base.
		 */
		if (task->flags & PMCLOG_TASK_ENTRY)
			event->pl_u.pl_x.pl_baseaddr = 0;
		break;
	default:
		break;
	}
}

static int encode(struct pmclog_writer *writer,
		  const struct hwpmc_record *record)
{
	if (writer->format == PMCLOG_FORMAT_LINUX)
		return pmclog_encode(&writer->encoder, record);
	for (unsigned int step = 0;; step++) {
		int made = pmclog_export(&writer->registry, record, step,
					 &writer->event);

		if (made <= 0)
			return made;
		make_strict(record, &writer->event);
		if (pmclog_freebsd_encode(&writer->event, &writer->encoder.out))
			return -1;
	}
}

/* Writes an INITIALIZE record for records that came without one. */
static int start_unknown(struct pmclog_writer *writer)
{
	struct pmclog_record_initialize first = {
		.record.header = HWPMC_RECORD_HEADER(PMCLOG_RECORD_INITIALIZE,
						     sizeof(first)),
		.cputype = PMC_CPU_GENERIC,
		.clock_hz = PMCLOG_NS_PER_SECOND,
	};

	return encode(writer, &first.record);
}

int pmclog_writer_add(struct pmclog_writer *writer,
		      const struct hwpmc_record *record)
{
	if (writer->error)
		return pmclog_output_fail(writer->error);
	if (pmclog_record_check(record))
		return -1;
	if (!writer->has_started &&
	    pmclog_type_of(record) != PMCLOG_RECORD_INITIALIZE &&
	    start_unknown(writer))
		return -1;
	writer->has_started = true;
	if (encode(writer, record))
		return -1;
	if (pmc_buffer_bytes(&writer->encoder.out) < FLUSH_BYTES)
		return 0;
	return flush(writer);
}

int pmclog_writer_close(struct pmclog_writer *writer)
{
	int result;

	if (writer->error)
		result = pmclog_output_fail(writer->error);
	else if (!writer->has_started && start_unknown(writer))
		result = -1;
	else
		result = flush(writer);
	pmclog_encoder_free(&writer->encoder);
	pmclog_registry_free(&writer->registry);
	free(writer);
	return result;
}
