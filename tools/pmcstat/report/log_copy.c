// SPDX-License-Identifier: BSD-2-Clause
/* The thread that gives one live log to two destinations, as tee(1) does. */
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "common/signals.h"
#include "common/tool.h"
#include "log_copy.h"

#define BUFFER_BYTES (64 << 10)

/* Returns 0 or an errno. An inherited descriptor may be non-blocking. */
static int write_all(int fd, const char *data, size_t bytes)
{
	while (bytes) {
		ssize_t written = write(fd, data, bytes);

		if (written >= 0) {
			data += written;
			bytes -= written;
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, -1);
		} else if (errno != EINTR) {
			return errno;
		}
	}
	return 0;
}

/*
 * A failure to write the file ends the run. The reader still gets the whole
 * log, so that libpmc can finish writing and the reports are complete.
 */
static void *run(void *context)
{
	struct log_copy *copy = context;
	char buffer[BUFFER_BYTES];
	ssize_t bytes;

	while ((bytes = TEMP_FAILURE_RETRY(
			read(copy->input, buffer, sizeof(buffer)))) > 0) {
		if (!copy->error &&
		    (copy->error = write_all(copy->file, buffer, bytes)))
			signals_request_end();
		write_all(copy->reader, buffer, bytes);
	}
	close(copy->input);
	close(copy->reader);
	return NULL;
}

void log_copy_start(struct log_copy *copy)
{
	errno = pthread_create(&copy->thread, NULL, run, copy);
	if (errno)
		die(EX_OSERR, "cannot start a thread: %m");
}

int log_copy_finish(struct log_copy *copy)
{
	pthread_join(copy->thread, NULL);
	if (close(copy->file) && !copy->error)
		copy->error = errno;
	return copy->error;
}
