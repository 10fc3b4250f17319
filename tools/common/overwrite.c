// SPDX-License-Identifier: BSD-2-Clause
/* Compares an output with the other files of a run, by device and inode. */
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "overwrite.h"
#include "dir_entry.h"
#include "stream.h"
#include "tool.h"

/*
 * Fills in the entry for an output, and leaves it closed. Returns false for an
 * output that overwrites nothing, such as a device.
 */
static bool identify(struct dir_entry *entry, const char *output)
{
	if (!output)
		return false;
	if (stream_is_standard(output)) {
		*entry = (struct dir_entry){ .exists = true,
					     .is_descriptor = true };
		if (fstat(STDOUT_FILENO, &entry->status))
			return false;
	} else {
		if (dir_entry_find(entry, output))
			return false;
		dir_entry_close(entry);
	}
	/* Several outputs may share a pipe that the tool inherited. */
	return !entry->exists || S_ISREG(entry->status.st_mode) ||
	       (S_ISFIFO(entry->status.st_mode) && !entry->is_descriptor);
}

bool outputs_are_same_file(const char *a, const char *b)
{
	struct dir_entry first, second;

	if (!identify(&first, a) || !identify(&second, b))
		return false;
	if (first.exists || second.exists)
		return first.exists && second.exists &&
		       same_file(&first.status, &second.status);
	return same_file(&first.folder_status, &second.folder_status) &&
	       !strcmp(first.name, second.name);
}

static bool is_at(const struct dir_entry *entry, const char *path)
{
	struct stat status;

	return entry->exists && !stat(path, &status) &&
	       same_file(&status, &entry->status);
}

static bool is_open_as(const struct dir_entry *entry, int fd)
{
	struct stat status;

	return entry->exists && !fstat(fd, &status) &&
	       same_file(&status, &entry->status);
}

bool output_is_input(const char *output, const char *input)
{
	struct dir_entry entry;

	if (!input || !identify(&entry, output))
		return false;
	return stream_is_standard(input) ? is_open_as(&entry, STDIN_FILENO) :
					   is_at(&entry, input);
}

static noreturn void refuse_output(const char *output, const char *what)
{
	if (stream_is_standard(output))
		refuse("standard output is %s: write to another file", what);
	refuse("\"%s\" is %s: write to another file", output, what);
}

/*
 * Whether the file is an ELF image or an executable script. A run also depends
 * on files that its command line does not name: interpreters, libraries, and
 * the images in a log. No output of the tools looks like one of those.
 */
static bool is_program(const struct dir_entry *entry)
{
	int fd = dir_entry_open(entry, O_RDONLY | O_NONBLOCK);
	char start[SELFMAG];
	bool has_start;

	if (fd < 0)
		return false;
	has_start = read(fd, start, sizeof(start)) == sizeof(start);
	close(fd);
	return has_start &&
	       (!memcmp(start, ELFMAG, SELFMAG) ||
		(!memcmp(start, "#!", 2) && (entry->status.st_mode & S_IXUSR)));
}

static void check_file(const struct dir_entry *entry, const char *output)
{
	if (is_open_as(entry, STDIN_FILENO))
		refuse_output(output, "also standard input");
	if (is_open_as(entry, STDOUT_FILENO))
		refuse_output(output, "also standard output");
	if (is_open_as(entry, STDERR_FILENO))
		refuse_output(output, "also standard error");
	if (is_program(entry))
		refuse_output(output, "a program or a library");
}

void overwrite_check_output(const char *output)
{
	struct dir_entry entry;

	if (!output || stream_is_standard(output) ||
	    dir_entry_find(&entry, output))
		return;
	if (entry.exists && S_ISREG(entry.status.st_mode) &&
	    !dir_entry_is_descriptor(&entry, STDOUT_FILENO) &&
	    !dir_entry_is_descriptor(&entry, STDERR_FILENO))
		check_file(&entry, output);
	dir_entry_close(&entry);
}

void overwrite_check_log(const char *output, const char *log)
{
	if (output_is_input(output, log))
		refuse_output(output, "the log being read");
}

void overwrite_check_command(const char *output, const char *program,
			     char *const *argv)
{
	struct dir_entry entry;

	if (!identify(&entry, output) || !entry.exists ||
	    !S_ISREG(entry.status.st_mode))
		return;
	if (is_at(&entry, program))
		refuse_output(output, "the command");
	/*
	 * An argument may name an input, as in "sh script". For "-" the check
	 * would come too late, since the shell has opened the file.
	 */
	while (!stream_is_standard(output) && *++argv)
		if (is_at(&entry, *argv))
			refuse_output(output, "an argument of the command");
}
