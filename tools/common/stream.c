// SPDX-License-Identifier: BSD-2-Clause
/* Opens logs and sockets, and reports failures to write. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "stream.h"
#include "tool.h"

static void do_nothing(int number)
{
	(void)number;
}

/* A handler, unlike SIG_IGN, is not inherited by the command across its exec. */
void stream_catch_write_signals(void)
{
	static const int numbers[] = { SIGPIPE, SIGXFSZ };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (signal(numbers[i], do_nothing) == SIG_IGN)
			signal(numbers[i], SIG_IGN);
}

bool stream_is_standard(const char *path)
{
	return !strcmp(path, "-");
}

FILE *stream_buffered_stderr(void)
{
	FILE *out = fdopen(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), "w");

	if (!out)
		die(EX_OSERR, "cannot use standard error: %m");
	return out;
}

bool stream_is_address(const char *path)
{
	return path[0] != '.' && !strchr(path, '/') && strchr(path, ':');
}

static struct addrinfo *resolve(const char *path)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	char *copy = must(strdup(path)), *host = copy;
	char *port = strrchr(copy, ':');
	struct addrinfo *list;
	int error;

	*port++ = '\0';
	if (host[0] == '[' && port[-2] == ']') {
		port[-2] = '\0';
		host++;
	}
	/* getaddrinfo would wrap a larger number round to another port. */
	if (!*port || strtoul(port, NULL, 10) > UINT16_MAX)
		error = EAI_SERVICE;
	else
		error = getaddrinfo(*host ? host : NULL, port, &hints, &list);
	if (error)
		die(EX_OSERR,
		    "cannot use \"%s\" as host:port: %s; for a file, write ./%s",
		    path, gai_strerror(error), path);
	free(copy);
	return list;
}

static int listen_at(int fd, const struct addrinfo *address)
{
	const int on = 1;

	return setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	       bind(fd, address->ai_addr, address->ai_addrlen) || listen(fd, 1);
}

static int open_socket(const char *path, bool listening)
{
	struct addrinfo *list = resolve(path);
	int fd = -1, error = 0;

	for (struct addrinfo *at = list; at && fd < 0; at = at->ai_next) {
		fd = socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
		if (fd < 0) {
			error = errno;
		} else if (listening ?
				   listen_at(fd, at) :
				   connect(fd, at->ai_addr, at->ai_addrlen)) {
			error = errno;
			close(fd);
			fd = -1;
		}
	}
	freeaddrinfo(list);
	if (fd < 0 && listening)
		die(EX_OSERR, "cannot listen on %s: %s", path, strerror(error));
	if (fd < 0)
		die(EX_OSERR,
		    "cannot connect to %s: %s; start the listener first, or write ./%s for a file",
		    path, strerror(error), path);
	return fd;
}

int stream_connect(const char *address)
{
	return open_socket(address, false);
}

int stream_open_log(const char *path)
{
	int fd;

	if (stream_is_address(path) && access(path, F_OK)) {
		int listener = open_socket(path, true);

		fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
		close(listener);
	} else if (stream_is_standard(path)) {
		fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	} else {
		fd = open(path, O_RDONLY | O_CLOEXEC);
	}
	if (fd < 0)
		die(EX_OSERR, "cannot open \"%s\": %m", path);
	return fd;
}

int stream_create_scratch(const char **folder)
{
	char path[PATH_MAX];
	int fd;

	*folder = getenv("TMPDIR");
	if (!*folder || !**folder)
		*folder = P_tmpdir;
	snprintf(path, sizeof(path), "%s/hwpmc.XXXXXX", *folder);
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		die(EX_OSERR,
		    "cannot make a temporary file in %s: %m; set TMPDIR to another folder",
		    *folder);
	unlink(path);
	return fd;
}

int stream_write_failed(const char *path, int error)
{
	const char *remedy = "";

	if (error == ENOSPC || error == EDQUOT || error == EFBIG)
		remedy = "; free some space or write elsewhere";
	else if (error == EPIPE || error == ECONNRESET)
		remedy = "; the reader went away";
	if (stream_is_standard(path))
		error_line("cannot write to standard output: %s%s",
			   strerror(error), remedy);
	else
		error_line("cannot write \"%s\": %s%s", path, strerror(error),
			   remedy);
	return EX_IOERR;
}

int stream_close(FILE *out, const char *path)
{
	int error = 0;

	/*
	 * stdio remembers that a write failed but not why, so provoke the error
	 * again.
	 */
	if (ferror(out)) {
		error = EIO;
		putc('\n', out);
	}
	if (out == stdout || out == stderr ? fflush(out) : fclose(out))
		error = errno;
	return error ? stream_write_failed(path, error) : 0;
}
