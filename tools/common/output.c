// SPDX-License-Identifier: BSD-2-Clause
/*
 * Opens, creates and commits output files.
 *
 * Where possible, an old file is replaced by a new one and not written over. So
 * whoever has the old file open, or has another name for it, never sees the new
 * contents, and root only ever gives away a file that it has just made.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "output.h"
#include "stream.h"
#include "sudo.h"
#include "tool.h"

#define PRIVATE_MODE 0600
#define OTHERS_BITS  (S_IRWXG | S_IRWXO)

void output_must(int status)
{
	if (status)
		exit(status);
}

static int cannot_create(const char *path, const char *reason)
{
	error_line("cannot create \"%s\": %s", path, reason);
	return EX_OSERR;
}

static int failed(const char *path, int error)
{
	return cannot_create(
		path,
		error == DIR_ENTRY_FORBIDDEN_LINK ?
			"a symbolic link on the way is not safe to follow for its owner; give the real path" :
			strerror(error));
}

const char *output_normalize_stdout(const char *path)
{
	struct dir_entry entry;
	bool is_standard;

	if (!path || stream_is_standard(path) || dir_entry_find(&entry, path))
		return path;
	is_standard = dir_entry_is_descriptor(&entry, STDOUT_FILENO);
	dir_entry_close(&entry);
	return is_standard ? "-" : path;
}

/* Runs at exit, and removes what an uncommitted output has left behind. */
static void undo(int status, void *context)
{
	struct output *output = context;

	(void)status;
	tempfile_discard(&output->tempfile, &output->entry);
	if (output->way == OUTPUT_IN_PLACE && output->kind == OUTPUT_LOG &&
	    output->fd >= 0 && !output->is_committed &&
	    ftruncate(output->fd, 0))
		stream_write_failed(output->path, errno);
}

static bool is_mount_point(const struct dir_entry *entry)
{
	struct statx status;

	return !statx(entry->folder, entry->name, AT_SYMLINK_NOFOLLOW, 0,
		      &status) &&
	       (status.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

/* Whether a rename could not replace the file that has this name. */
static bool cannot_be_replaced(const struct dir_entry *entry)
{
	const struct stat *folder = &entry->folder_status;
	uid_t user = geteuid();

	return entry->is_descriptor || is_mount_point(entry) ||
	       ((folder->st_mode & S_ISVTX) && user && user != folder->st_uid &&
		user != entry->status.st_uid);
}

/*
 * Checks that a file may be written in place. The mode of a file that is
 * reached through a descriptor does not matter, because the shell chose it.
 */
static int check_in_place(const struct output *output)
{
	const struct stat *file = &output->entry.status;

	if (output->kind == OUTPUT_LOG && file->st_size)
		return cannot_create(
			output->path,
			"it holds something and cannot be replaced; empty it, or write elsewhere");
	if (output->is_private && !output->entry.is_descriptor &&
	    ((file->st_mode & OTHERS_BITS) ||
	     (file->st_uid != geteuid() && file->st_uid != invoking_uid())))
		return cannot_create(
			output->path,
			"others can read it and it cannot be replaced; make it yours with mode 600, or write elsewhere");
	return 0;
}

/*
 * Checks that the old file may be replaced. A rename ignores the file's own
 * permissions, so open it for writing to have the kernel check them.
 */
static int check_old_file(const struct output *output)
{
	const struct dir_entry *entry = &output->entry;
	uid_t owner = entry->status.st_uid;
	int fd;

	if (is_under_sudo() && owner && owner != invoking_uid() &&
	    !entry->is_descriptor)
		return cannot_create(
			output->path,
			"it belongs to another user; remove it, or write elsewhere");
	fd = dir_entry_open(entry, O_WRONLY | O_NONBLOCK);
	if (fd >= 0)
		close(fd);
	/* On overlayfs, that open can copy the file up to another inode. */
	return fd >= 0 || errno == ESTALE ? 0 : failed(output->path, errno);
}

/* Returns 0 if a new file can be made in the output's folder, or else an errno. */
static int try_tempfile(struct output *output)
{
	int fd = tempfile_create(&output->tempfile, &output->entry,
				 PRIVATE_MODE);

	if (fd < 0)
		return errno;
	close(fd);
	tempfile_discard(&output->tempfile, &output->entry);
	return 0;
}

static int open_file(struct output *output)
{
	const struct dir_entry *entry = &output->entry;
	int status = entry->exists ? check_old_file(output) : 0, error;

	if (status)
		return status;
	error = entry->exists && cannot_be_replaced(entry) ?
			EPERM :
			try_tempfile(output);
	output->way = error ? OUTPUT_IN_PLACE : OUTPUT_NEW_FILE;
	if (!error)
		return 0;
	if (!entry->exists || error == ENOSPC || error == EDQUOT)
		return failed(output->path, error);
	if (dir_entry_is_untrusted(entry))
		return failed(output->path, EACCES);
	return check_in_place(output);
}

static int open_special(struct output *output)
{
	const struct dir_entry *entry = &output->entry;
	mode_t mode = entry->status.st_mode;

	output->way = OUTPUT_SPECIAL;
	if (S_ISDIR(mode) || S_ISSOCK(mode))
		return failed(output->path, S_ISDIR(mode) ? EISDIR : ENXIO);
	if (dir_entry_is_untrusted(entry))
		return failed(output->path, EACCES);
	if (faccessat(entry->folder, entry->name, W_OK, AT_EACCESS))
		return failed(output->path, errno);
	/* Open a device at once, since that can fail. A FIFO would block. */
	return S_ISFIFO(mode) ? 0 : output_create(output);
}

int output_open(struct output *output, const char *path, enum output_kind kind,
		bool is_private)
{
	struct dir_entry *entry = &output->entry;
	int error;

	if (!output->has_exit_handler)
		on_exit(undo, output);
	*output = (struct output){
		.path = output_normalize_stdout(path),
		.kind = kind,
		.is_private = is_private || kind == OUTPUT_LOG,
		.entry.folder = -1,
		.fd = -1,
		.has_exit_handler = true,
	};
	if (stream_is_standard(output->path)) {
		if (kind == OUTPUT_LOG && isatty(STDOUT_FILENO))
			refuse("a log is binary: send standard output to a file or a pipe");
		return 0;
	}
	if (kind == OUTPUT_LOG && stream_is_address(path)) {
		output->way = OUTPUT_SOCKET;
		return 0;
	}
	error = dir_entry_find(entry, path);
	if (error)
		return failed(path, error);
	if (dir_entry_is_descriptor(entry, STDERR_FILENO)) {
		output->way = OUTPUT_STANDARD_ERROR;
		return 0;
	}
	if (entry->exists && !S_ISREG(entry->status.st_mode))
		return open_special(output);
	return open_file(output);
}

bool output_replaces_data(const struct output *output)
{
	return (output->way == OUTPUT_NEW_FILE ||
		output->way == OUTPUT_IN_PLACE) &&
	       output->entry.exists && output->entry.status.st_size;
}

/*
 * Whether a new file is given to the user who ran sudo. It is, unless it
 * replaces a file of root's in a folder where that user could not have put one.
 */
static bool goes_to_invoking_user(const struct dir_entry *entry)
{
	const struct stat *folder = &entry->folder_status;

	return !entry->exists || entry->status.st_uid == invoking_uid() ||
	       folder->st_uid == invoking_uid() || (folder->st_mode & S_IWOTH);
}

static void give_to_invoking_user(int fd, const char *path)
{
	struct stat status;

	if (fchown(fd, invoking_uid(), invoking_gid()) && !fstat(fd, &status) &&
	    status.st_uid != invoking_uid())
		warning("cannot give \"%s\" to the user who called sudo: %m",
			path);
}

/*
 * Copies the old file's owner, group and mode as far as this user is allowed
 * to. If the group cannot be kept, the new group gets no access.
 */
static void inherit_access(int fd, const struct stat *old)
{
	bool has_group = !fchown(fd, old->st_uid, old->st_gid) ||
			 !fchown(fd, -1, old->st_gid);

	fchmod(fd, old->st_mode & (has_group ? 0777 : 0707));
}

static int create_new_file(struct output *output)
{
	const struct dir_entry *entry = &output->entry;
	bool inherits = entry->exists && !output->is_private;
	int fd = tempfile_create(&output->tempfile, entry,
				 output->is_private || inherits ? PRIVATE_MODE :
								  0666);

	if (fd >= 0 && inherits)
		inherit_access(fd, &entry->status);
	if (fd >= 0 && is_under_sudo() && goes_to_invoking_user(entry))
		give_to_invoking_user(fd, output->path);
	return fd;
}

static int create_descriptor(struct output *output)
{
	switch (output->way) {
	case OUTPUT_STANDARD:
		return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	case OUTPUT_STANDARD_ERROR:
		return fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	case OUTPUT_SOCKET:
		return stream_connect(output->path);
	case OUTPUT_NEW_FILE:
		return create_new_file(output);
	default:
		return dir_entry_open(&output->entry, O_WRONLY);
	}
}

int output_create(struct output *output)
{
	bool is_in_place = output->way == OUTPUT_IN_PLACE;

	if (output->fd >= 0 || output->stream)
		return 0;
	if (output->way == OUTPUT_STANDARD && output->kind != OUTPUT_LOG) {
		output->stream = stdout;
		return 0;
	}
	if (is_in_place && check_in_place(output))
		return EX_OSERR;
	output->fd = create_descriptor(output);
	if (output->fd < 0)
		return failed(output->path, errno);
	if (output->kind != OUTPUT_LOG)
		output->stream = must(fdopen(output->fd, "w"));
	return is_in_place && output->kind == OUTPUT_REPORT ?
		       output_commit(output) :
		       0;
}

/* Takes away the access of others to a file that the tool did not create. */
static void try_to_make_private(int fd)
{
	struct stat status;

	if (!fstat(fd, &status) && S_ISREG(status.st_mode))
		fchmod(fd, status.st_mode & S_IRWXU);
}

int output_commit(struct output *output)
{
	bool is_log = output->kind == OUTPUT_LOG;
	int result = 0;

	if (!output->path || output->is_committed)
		return 0;
	if (output->way == OUTPUT_NEW_FILE)
		result = tempfile_commit(&output->tempfile, &output->entry,
					 output->fd);
	else if (output->way == OUTPUT_IN_PLACE && !is_log)
		result = ftruncate(output->fd, 0);
	if (result)
		return failed(output->path, errno);
	if (output->way == OUTPUT_IN_PLACE ?
		    output->is_private :
		    output->way == OUTPUT_STANDARD && is_log)
		try_to_make_private(output->fd);
	output->is_committed = true;
	return 0;
}

static void forget(struct output *output)
{
	tempfile_discard(&output->tempfile, &output->entry);
	dir_entry_close(&output->entry);
	output->stream = NULL;
	output->fd = -1;
}

int output_close(struct output *output)
{
	FILE *stream = output->stream;
	int status = 0;

	if (output->way == OUTPUT_IN_PLACE ||
	    (!ferror(stream) && !fflush(stream)))
		status = output_commit(output);
	status = stream_close(stream, output->path) ?: status;
	forget(output);
	return status;
}

void output_abandon(struct output *output)
{
	if (output->stream && output->stream != stdout)
		fclose(output->stream);
	forget(output);
}

static bool is_empty(DIR *folder)
{
	const struct dirent *item;

	while ((item = readdir(folder)))
		if (strcmp(item->d_name, ".") && strcmp(item->d_name, ".."))
			return false;
	return true;
}

/*
 * Gives a folder that was just made to the user who ran sudo. Another folder
 * may have been moved to that name since the mkdir, so only an empty one is
 * given away.
 */
static void give_folder_to_invoking_user(const struct dir_entry *entry,
					 const char *path)
{
	int fd = openat(entry->folder, entry->name,
			O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *folder;

	if (fd < 0)
		return;
	folder = must(fdopendir(fd));
	if (is_empty(folder))
		give_to_invoking_user(fd, path);
	closedir(folder);
}

int output_make_folder(const char *path, bool is_private)
{
	struct dir_entry entry;
	int error = dir_entry_find(&entry, path);

	if (!error && !entry.exists) {
		if (mkdirat(entry.folder, entry.name, is_private ? 0700 : 0755))
			error = errno == EEXIST ? 0 : errno;
		else if (is_under_sudo())
			give_folder_to_invoking_user(&entry, path);
	}
	dir_entry_close(&entry);
	return error ? failed(path, error) : 0;
}
