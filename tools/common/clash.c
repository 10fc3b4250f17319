// SPDX-License-Identifier: BSD-2-Clause
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "clash.h"
#include "place.h"
#include "stream.h"
#include "tool.h"

/* False for what cannot clash, such as a device. The place is left closed. */
static bool identify(struct place *place, const char *output)
{
	if (!output)
		return false;
	if (stream_is_standard(output)) {
		*place =
			(struct place){ .exists = true, .is_descriptor = true };
		if (fstat(STDOUT_FILENO, &place->status))
			return false;
	} else {
		if (place_find(place, output))
			return false;
		place_close(place);
	}
	/* Text can follow text down a pipe that we were given. */
	return !place->exists || S_ISREG(place->status.st_mode) ||
	       (S_ISFIFO(place->status.st_mode) && !place->is_descriptor);
}

bool clash_outputs(const char *a, const char *b)
{
	struct place first, second;

	if (!identify(&first, a) || !identify(&second, b))
		return false;
	if (first.exists || second.exists)
		return first.exists && second.exists &&
		       same_file(&first.status, &second.status);
	return same_file(&first.folder_status, &second.folder_status) &&
	       !strcmp(first.name, second.name);
}

static bool is_at(const struct place *place, const char *path)
{
	struct stat status;

	return place->exists && !stat(path, &status) &&
	       same_file(&status, &place->status);
}

static bool is_open_as(const struct place *place, int fd)
{
	struct stat status;

	return place->exists && !fstat(fd, &status) &&
	       same_file(&status, &place->status);
}

bool clash_input(const char *output, const char *input)
{
	struct place place;

	if (!input || !identify(&place, output))
		return false;
	return stream_is_standard(input) ? is_open_as(&place, STDIN_FILENO) :
					   is_at(&place, input);
}

static noreturn void refuse_output(const char *output, const char *what)
{
	if (stream_is_standard(output))
		refuse("standard output is %s: write to another file", what);
	refuse("\"%s\" is %s: write to another file", output, what);
}

/*
 * A run also depends on files that its command line does not name: interpreters,
 * libraries, and the images in a log. No output of ours looks like one of them.
 */
static bool is_program(const struct place *place)
{
	int fd = place_open(place, O_RDONLY | O_NONBLOCK);
	char start[SELFMAG];
	bool has_start;

	if (fd < 0)
		return false;
	has_start = read(fd, start, sizeof(start)) == sizeof(start);
	close(fd);
	return has_start &&
	       (!memcmp(start, ELFMAG, SELFMAG) ||
		(!memcmp(start, "#!", 2) && (place->status.st_mode & S_IXUSR)));
}

static void check_file(const struct place *place, const char *output)
{
	if (is_open_as(place, STDIN_FILENO))
		refuse_output(output, "also standard input");
	if (is_open_as(place, STDOUT_FILENO))
		refuse_output(output, "also standard output");
	if (is_open_as(place, STDERR_FILENO))
		refuse_output(output, "also standard error");
	if (is_program(place))
		refuse_output(output, "a program or a library");
}

void clash_check_output(const char *output)
{
	struct place place;

	if (!output || stream_is_standard(output) || place_find(&place, output))
		return;
	if (place.exists && S_ISREG(place.status.st_mode) &&
	    !place_is_descriptor(&place, STDOUT_FILENO) &&
	    !place_is_descriptor(&place, STDERR_FILENO))
		check_file(&place, output);
	place_close(&place);
}

void clash_check_log(const char *output, const char *log)
{
	if (clash_input(output, log))
		refuse_output(output, "the log being read");
}

void clash_check_command(const char *output, const char *program,
			 char *const *argv)
{
	struct place place;

	if (!identify(&place, output) || !place.exists ||
	    !S_ISREG(place.status.st_mode))
		return;
	if (is_at(&place, program))
		refuse_output(output, "the command");
	/* Such as the script in "sh script". The shell has opened "-" already. */
	while (!stream_is_standard(output) && *++argv)
		if (is_at(&place, *argv))
			refuse_output(output, "an argument of the command");
}
