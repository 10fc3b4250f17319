// SPDX-License-Identifier: BSD-2-Clause
/* Writes a log's bytes to its descriptor, waiting for room or not. */
#include "log/output.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>

int pmclog_output_check(int fd)
{
	int flags = fcntl(fd, F_GETFL);

	if (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY)
		return 0;
	return pmc_fail(
		EBADF,
		"descriptor %d is not open for writing; pass a file, pipe or socket that is",
		fd);
}

int pmclog_output_write(int fd, struct pmc_buffer *buffer,
			enum pmclog_output_mode mode)
{
	struct pollfd room = { .fd = fd, .events = POLLOUT };

	while (pmc_buffer_bytes(buffer)) {
		size_t bytes = pmc_buffer_bytes(buffer);
		ssize_t written;

		/*
		 * O_NONBLOCK would change the descriptor for its other holders
		 * too. After POLLOUT, PIPE_BUF bytes fit without it.
		 */
		if (mode == PMCLOG_OUTPUT_NO_WAIT) {
			if (poll(&room, 1, 0) <= 0)
				break;
			if (bytes > PIPE_BUF)
				bytes = PIPE_BUF;
		}
		written = write(fd, pmc_buffer_front(buffer), bytes);
		if (written > 0)
			buffer->start += written;
		else if (!written)
			return EIO;
		else if (errno != EAGAIN && errno != EINTR)
			return errno;
		else if (mode == PMCLOG_OUTPUT_NO_WAIT)
			break;
		else
			poll(&room, 1, -1);
	}
	return 0;
}

int pmclog_output_fail(int error)
{
	const char *remedy = "check where it goes";

	if (error == ENOSPC || error == EDQUOT || error == EFBIG)
		remedy = "make room, or record less";
	else if (error == EPIPE || error == ECONNRESET)
		remedy = "keep its reader running";
	return pmc_fail(
		error,
		"cannot write the log: %m; what was written is readable, and to get the rest, %s",
		remedy);
}
