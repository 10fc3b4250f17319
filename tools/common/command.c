// SPDX-License-Identifier: BSD-2-Clause
/* Finds, forks, executes and waits for the command that a tool measures. */
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command.h"

static noreturn void cannot_execute(const struct command *command, int error)
{
	const char *remedy = "";
	int status = EX_OSERR;

	if (command->shell_status)
		status = error == ENOENT ? 127 : 126;
	if (error == ENOENT)
		remedy = command->path ? "; its interpreter is missing" :
					 "; check the name and PATH";
	die(status, "cannot execute \"%s\": %s%s", command->argv[0],
	    strerror(error), remedy);
}

static int check_executable(const char *path)
{
	struct stat file;

	if (stat(path, &file))
		return errno;
	if (S_ISDIR(file.st_mode))
		return EISDIR;
	return faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) ? errno : 0;
}

/* execvp() would search PATH while the PMCs run, and that would be counted. */
void command_find(struct command *command)
{
	const char *name = command->argv[0];
	const char *folders = getenv("PATH") ?: _PATH_DEFPATH;
	bool search = *name && !strchr(name, '/');
	int error = ENOENT;

	if (!search)
		folders = "";
	do {
		int length = (int)strcspn(folders, ":");
		char *path = format_text("%.*s%s%s", length, folders,
					 length ? "/" : "", name);
		int result = check_executable(path);

		if (!result) {
			command->path = path;
			return;
		}
		if (!search || (result == EACCES && !access(path, F_OK)))
			error = result;
		free(path);
		folders += length;
	} while (*folders++);
	cannot_execute(command, error);
}

/* Returns the arguments with which the shell runs a script that has no #! line. */
static char **shell_arguments(const struct command *command)
{
	size_t count = 0;
	char **argv;

	while (command->argv[count])
		count++;
	argv = must(calloc(count + 2, sizeof(*argv)));
	argv[0] = _PATH_BSHELL;
	argv[1] = command->path;
	memcpy(argv + 2, command->argv + 1, (count - 1) * sizeof(*argv));
	return argv;
}

/* A binary for another machine must not be read as a script. */
static bool is_text(const char *path)
{
	char start[128];
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, start, sizeof(start));

	return length >= 0 && !memchr(start, '\0', length);
}

/*
 * The child tells the parent that it is ready, waits for one byte, and executes
 * the command. If that fails, it sends the errno back.
 *
 * Once the parent has read the first byte it may start the PMCs, and then every
 * instruction here is counted. The tools are linked with -z now, so that these
 * calls do not go through the dynamic linker.
 */
static noreturn void wait_and_execute(const struct command *command, int socket)
{
	char token = 0;
	int error;

	if (write(socket, &token, 1) != 1 || read(socket, &token, 1) != 1)
		_exit(EX_OSERR);
	execv(command->path, command->argv);
	error = errno;
	if (error == ENOEXEC && is_text(command->path))
		execv(_PATH_BSHELL, shell_arguments(command));
	send(socket, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(EX_OSERR);
}

void command_prepare(struct command *command, const sigset_t *mask)
{
	int ends[2];
	char token;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		cannot_execute(command, errno);
	command->pid = fork();
	if (command->pid < 0)
		cannot_execute(command, errno);
	if (!command->pid) {
		close(ends[0]);
		if (command->stdout_taken)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		sigprocmask(SIG_SETMASK, mask, NULL);
		wait_and_execute(command, ends[1]);
	}
	close(ends[1]);
	command->socket = ends[0];
	if (read(command->socket, &token, 1) != 1)
		cannot_execute(command, EINTR);
}

void command_start(struct command *command)
{
	int error;

	/* A successful exec closes the other end. */
	if (send(command->socket, "", 1, MSG_NOSIGNAL) == 1 &&
	    read(command->socket, &error, sizeof(error)) == sizeof(error))
		cannot_execute(command, error);
	close(command->socket);
}

bool command_reap(struct command *command, bool block)
{
	if (command->pid && wait4(command->pid, &command->wait_status,
				  block ? 0 : WNOHANG, &command->usage) > 0)
		command->pid = 0;
	return !command->pid;
}

int command_status(const struct command *command)
{
	if (WIFSIGNALED(command->wait_status))
		return 128 + WTERMSIG(command->wait_status);
	return WEXITSTATUS(command->wait_status);
}
